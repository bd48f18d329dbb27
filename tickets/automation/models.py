import secrets
from datetime import time

from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from tickets.github.models import GitHubEvent

MAX_SCRIPT_CHARS = 50_000
MAX_REQUEST_CHARS = 20_000
LAST_DAY = 31


def new_salt() -> str:
    return secrets.token_hex(16)


class Workflow(models.Model):
    """A script that people wrote. The server only ever parses it; a sandbox runs it."""

    workspace = models.ForeignKey("channels_app.Workspace", models.CASCADE, related_name="+")
    # Null: it is in the workspace's catalogue.
    channel = models.ForeignKey(
        "channels_app.Channel", models.CASCADE, null=True, blank=True, related_name="+"
    )
    name = models.CharField(_("Name"), max_length=80)
    description = models.CharField(_("What it does"), max_length=300, blank=True)
    script = models.TextField(_("Script"), validators=[MaxLengthValidator(MAX_SCRIPT_CHARS)])
    writes = models.BooleanField(_("It changes the channel's folder"), default=False)
    needs_web = models.BooleanField(_("It works best with the web"), default=False)

    # A built-in one is never saved, and has this in place of an id.
    slug = ""

    @property
    def key(self) -> str:
        return self.slug or str(self.id)


class Automation(models.Model):
    """Starts a request or a workflow, under the mandate of whoever last saved or resumed it."""

    class Start(models.TextChoices):
        SCHEDULE = "schedule", _("On a schedule")
        HAND = "hand", _("By hand")
        WEBHOOK = "webhook", _("By a webhook")
        GITHUB = "github", _("On a GitHub event")

    class Repeat(models.TextChoices):
        HOUR = "hour", _("Every hour")
        DAY = "day", _("Every day")
        WEEKDAY = "weekday", _("Every weekday")
        WEEK = "week", _("Every week")
        MONTH = "month", _("Every month")
        CRON = "cron", _("By a cron expression")

    class Pause(models.TextChoices):
        PERSON = "person"
        MANDATE = "mandate"

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="automations")
    owner = models.ForeignKey("channels_app.Member", models.PROTECT, related_name="+")
    name = models.CharField(_("Name"), max_length=80)
    request = models.TextField(
        _("Request"), blank=True, validators=[MaxLengthValidator(MAX_REQUEST_CHARS)]
    )
    workflow = models.CharField(max_length=40, blank=True)  # a key; blank for a plain request
    # The script as its owner authorised it: nobody else's edit runs in their name.
    script = models.TextField(blank=True)
    files = models.JSONField(default=list, blank=True)  # ids of attachments that each run gets
    may_write = models.BooleanField(_("It may change the channel's folder"), default=False)
    web_open = models.BooleanField(_("It may use the web"), default=False)

    starts = models.CharField(_("It starts"), max_length=12, choices=Start, default=Start.SCHEDULE)
    repeat = models.CharField(_("Repeat"), max_length=8, choices=Repeat, default=Repeat.DAY)
    at = models.TimeField(_("Time"), default=time(9))
    weekday = models.PositiveSmallIntegerField(_("Day of the week"), choices=WEEKDAYS, default=0)
    day = models.PositiveSmallIntegerField(
        _("Day of the month"),
        choices=[*((n, str(n)) for n in range(1, 29)), (LAST_DAY, _("Last day"))],
        default=1,
    )
    cron = models.CharField(_("Cron expression"), max_length=100, blank=True)
    time_zone = models.CharField(_("Time zone"), max_length=64, blank=True)
    github_event = models.CharField(
        _("Event"), max_length=24, choices=GitHubEvent.Kind, default=GitHubEvent.Kind.ISSUE_OPENED
    )
    github_label = models.CharField(_("Only with this label"), max_length=50, blank=True)
    secret_salt = models.CharField(max_length=32, blank=True)

    paused = models.CharField(max_length=8, choices=Pause, blank=True)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)


class Occurrence(models.Model):
    """What became of one of an automation's triggers."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for the run before it to end
        STARTED = "started"
        SKIPPED = "skipped"

    automation = models.ForeignKey(Automation, models.CASCADE, related_name="occurrences")
    trigger = models.OneToOneField("tickets.Trigger", models.CASCADE, related_name="+")
    state = models.CharField(max_length=8, choices=State, db_index=True)
    outside_text = models.TextField(blank=True)  # while it waits
    ticket = models.ForeignKey(
        "tickets.Ticket", models.SET_NULL, null=True, related_name="occurrences"
    )
