import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from tickets.proposals.reasons import Reason


class Type(models.TextChoices):
    CREATE_ISSUE = "create_issue", _("Open an issue")
    ADD_COMMENT = "add_comment", _("Write a comment")
    CREATE_PULL_REQUEST = "create_pull_request", _("Open a draft pull request")
    PUSH_TO_PULL_REQUEST = "push_to_pull_request", _("Add to a pull request")
    ADD_LABELS = "add_labels", _("Add labels")
    MERGE_PULL_REQUEST = "merge_pull_request", _("Merge a pull request")
    POST_MESSAGE = "post_message", _("Post in another channel")
    CALL_WEBHOOK = "call_webhook", _("Call a webhook")


def new_name() -> str:
    return f"so_{secrets.token_hex(8)}"


class Proposal(models.Model):
    """An outside write that an agent asks for and the server carries out."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("Being checked")
        WAITING = "waiting", _("Needs a person")
        APPROVED = "approved", _("Being sent")  # by a person, or by the policy
        APPLIED = "applied", _("Sent")
        STAGED = "staged", _("Preview only")
        REFUSED = "refused", _("Refused")  # when it was made; the agent heard why
        REJECTED = "rejected", _("Rejected")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        BLOCKED = "blocked", _("Blocked")
        FAILED = "failed", _("Failed")

    class Own(models.TextChoices):
        """The server's own word to someone who asked on GitHub. It counts against no cap."""

        ACKNOWLEDGEMENT = "acknowledgement"
        BLOCK = "block"
        QUESTION = "question"
        RESULT = "result"

    name = models.CharField(max_length=24, unique=True, default=new_name)  # its id, to others
    # A child's proposal is its parent's, and so are the caps.
    ticket = models.ForeignKey("tickets.Ticket", models.CASCADE, related_name="proposals")
    round = models.ForeignKey("tickets.Round", models.CASCADE, related_name="proposals")
    child = models.ForeignKey("tickets.Ticket", models.CASCADE, null=True, related_name="+")
    key = models.CharField(max_length=200, blank=True)  # by which a script finds it again
    own = models.CharField(max_length=16, choices=Own, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    type = models.CharField(max_length=40)
    payload = models.JSONField()  # as the agent gave it
    depends_on = models.JSONField(default=list)
    target = models.CharField(max_length=700, blank=True)  # where it was meant to go, when made
    outgoing = models.JSONField(null=True)  # exactly what is sent, once it has been cleaned
    cautions = models.JSONField(default=list)  # what screening and its files gave as reasons
    decision = models.OneToOneField(
        "tickets.Decision", models.SET_NULL, null=True, related_name="proposal"
    )

    state = models.CharField(max_length=12, choices=State, default=State.PROPOSED)
    reason = models.CharField(max_length=24, choices=Reason, blank=True)
    detail = models.TextField(blank=True)
    url = models.TextField(blank=True)  # of what it made
    number = models.PositiveIntegerField(null=True)  # of the issue or pull request

    # When its job is due; while a job works on it, when that job's claim ends.
    due_at = models.DateTimeField(null=True)
    attempt = models.PositiveIntegerField(default=0)
    waits = models.PositiveSmallIntegerField(default=0)
    # Stored before it is sent. A later attempt then looks for it before sending anything.
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="due_proposals"
            )
        ]


UNSETTLED = (Proposal.State.PROPOSED, Proposal.State.WAITING, Proposal.State.APPROVED)


class WritePolicy(models.Model):
    """What admins allow a channel's agent to write outside. Without a row, the defaults hold."""

    channel = models.OneToOneField(
        "channels_app.Channel", models.CASCADE, primary_key=True, related_name="+"
    )
    # By type, where they differ from the defaults.
    rules = models.JSONField(_("Kind of write"), default=dict)
    staged = models.BooleanField(_("Preview only: show what would be sent"), default=False)
    public_without_asking = models.BooleanField(
        _("Write to a public repository without asking"), default=False
    )
    title_prefix = models.CharField(
        _("Start titles with"), max_length=40, blank=True, default="[AXIT]"
    )
    labels = models.CharField(
        _("Labels for everything that AXIT opens"),
        help_text=_("Separate them with commas."),
        max_length=500,
        blank=True,
    )
    allowed_labels = models.CharField(
        _("Labels that AXIT may add"),
        help_text=_("Separate them with commas."),
        max_length=2000,
        blank=True,
    )
    link_hosts = models.CharField(
        _("Sites that AXIT may link to"),
        help_text=_("Such as example.com, with commas. Other addresses cannot be clicked."),
        max_length=2000,
        blank=True,
    )


class Webhook(models.Model):
    """An address that an admin lets the agent call. Never edited, so its secret goes only there."""

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)
    purpose = models.CharField(max_length=500, blank=True)  # the agent reads it
    host = models.CharField(max_length=255)
    encrypted_url = models.TextField()  # many such addresses are secrets themselves
    encrypted_secret = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "name"], name="one_webhook")]
