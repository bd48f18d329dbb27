from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_NOTES_CHARS = 20_000

_MONEY = [MinValueValidator(Decimal("0.01"))]


class Delegators(models.TextChoices):
    ADMINS = "admins", _("Admins only")
    MEMBERS = "members", _("Admins and members")
    EVERYONE = "everyone", _("Everyone, guests too")


class Reasoning(models.TextChoices):
    LOW = "low", _("Low: quick and cheap")
    MEDIUM = "medium", _("Medium")
    HIGH = "high", _("High: slow and thorough")


class Treatment(models.TextChoices):
    """What the gate does with a message that is not an explicit request."""

    REFUSED = "refused", _("Refuse, and say so")
    IGNORED = "ignored", _("Ignore")
    INFERRED = "inferred", _("Consider it as overheard work")


_UNADDRESSED = [each for each in Treatment.choices if each[0] != Treatment.REFUSED]


class WorkspacePolicy(models.Model):
    """What admins have decided about the agent. Without a row, the defaults hold."""

    class Web(models.TextChoices):
        ASK = "ask", _("Closed until a person opens it")
        HOSTS = "hosts", _("Only the listed sites")
        CLOSED = "closed", _("Closed for good")

    workspace = models.OneToOneField(
        "channels_app.Workspace", models.CASCADE, primary_key=True, related_name="policy"
    )
    paused = models.BooleanField(default=False)

    delegators = models.CharField(
        _("Who may give AXIT work"), max_length=12, choices=Delegators, default=Delegators.MEMBERS
    )
    delegator_unaddressed = models.CharField(
        _("When they talk in a channel where AXIT listens"),
        max_length=12,
        choices=_UNADDRESSED,
        default=Treatment.INFERRED,
    )
    other_addressed = models.CharField(
        _("When anyone else calls AXIT"),
        max_length=12,
        choices=Treatment,
        default=Treatment.REFUSED,
    )
    other_unaddressed = models.CharField(
        _("When anyone else talks in a channel where AXIT listens"),
        max_length=12,
        choices=_UNADDRESSED,
        default=Treatment.IGNORED,
    )

    reasoning = models.CharField(_("Reasoning"), max_length=8, choices=Reasoning, blank=True)

    round_minutes = models.PositiveIntegerField(
        _("Minutes for one task"),
        default=90,
        validators=[MinValueValidator(1), MaxValueValidator(10_080)],
    )
    round_cost = models.DecimalField(
        _("US dollars for one task"), max_digits=9, decimal_places=2, default=10, validators=_MONEY
    )
    month_cost = models.DecimalField(
        _("US dollars a month, for everyone together"),
        max_digits=9,
        decimal_places=2,
        default=500,
        validators=_MONEY,
    )
    person_month_cost = models.DecimalField(
        _("US dollars a month, for each person"),
        help_text=_("Leave it empty for no limit."),
        max_digits=9,
        decimal_places=2,
        null=True,
        blank=True,
        validators=_MONEY,
    )

    web = models.CharField(_("Web access"), max_length=8, choices=Web, default=Web.ASK)
    web_hosts = models.TextField(
        _("Listed sites"),
        help_text=_("One a line, such as example.com. Each includes its subdomains."),
        max_length=MAX_NOTES_CHARS,
        blank=True,
    )

    sharing = models.BooleanField(
        _("Results may be shared by link with people who have no account"),
        help_text=_("While this is off, links that were made earlier do not open either."),
        default=True,
    )


class ChannelPolicy(models.Model):
    """A channel's own rules and notes. A blank choice follows the workspace."""

    class Listening(models.TextChoices):
        OFF = "off", _("Off")
        OBSERVE = "observe", _("Observe: only list what it would have done")
        AUTO = "auto", _("Auto: start such work by itself")

    channel = models.OneToOneField(
        "channels_app.Channel", models.CASCADE, primary_key=True, related_name="policy"
    )
    instructions = models.TextField(
        _("Instructions"),
        help_text=_("What AXIT should always keep to in this channel: tone, formats, house rules."),
        max_length=MAX_NOTES_CHARS,
        blank=True,
    )
    memory = models.TextField(
        _("Memory"),
        help_text=_("What AXIT has noted for later tasks. Correct or remove anything."),
        max_length=MAX_NOTES_CHARS,
        blank=True,
    )

    delegators = models.CharField(
        _("Who may give AXIT work"), max_length=12, choices=Delegators, blank=True
    )
    approve_plans = models.BooleanField(_("Ask for approval before a plan runs"), default=False)
    parallel_reading = models.BooleanField(
        _("Start tasks that only read at once, beside other work"), default=True
    )
    web_open = models.BooleanField(_("The web is open in this channel"), default=False)
    model = models.CharField(
        _("Model"), help_text=_("Leave it empty for the workspace's."), max_length=200, blank=True
    )
    reasoning = models.CharField(_("Reasoning"), max_length=8, choices=Reasoning, blank=True)
    listening = models.CharField(
        _("Listen for work that nobody asked AXIT for"),
        help_text=_("Every message here then costs one model call."),
        max_length=8,
        choices=Listening,
        default=Listening.OFF,
    )
    listening_scope = models.CharField(
        _("Work to listen for"),
        help_text=_("If empty: only a change of wording, or a small change to a screen."),
        max_length=500,
        blank=True,
    )
