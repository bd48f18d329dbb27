import hashlib

from django.db import models

from channels_app.compiled import Select
from tickets.clock import from_now
from tickets.folders.models import Checkpoint
from tickets.lifecycle.models import Round, Ticket

ROUNDS_SECONDS = 20  # between a runner's signs of life, probes of a broken launcher, and reaping


class Runs(models.QuerySet["Run"]):
    def open(self) -> "Runs":
        return self.filter(closed_at=None)

    def live(self) -> "Runs":
        """Open and not revoked. A writer's epoch must still be its lease's."""
        current = models.Q(epoch=None) | models.Q(epoch=models.F("channel__lease__epoch"))
        return self.open().filter(current, revoked_at=None)

    def revoked(self) -> "Runs":
        return self.open().exclude(revoked_at=None)


class Run(models.Model):
    """One life of one worker on a ticket."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="runs")
    round = models.ForeignKey(Round, models.CASCADE, related_name="runs")
    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    cause = models.CharField(max_length=8, choices=Round.Cause)
    engine = models.CharField(max_length=12)
    epoch = models.BigIntegerField(null=True)  # null for a run that only reads
    token_digest = models.CharField(max_length=64, unique=True)

    host = models.CharField(max_length=200)  # the runner that alone can confirm its end
    handle = models.TextField(blank=True)  # the launcher's name for its sandbox
    # Its worker is let in only once the opening checkpoint stands.
    opening = models.ForeignKey(Checkpoint, models.RESTRICT, null=True, related_name="+")
    closing = models.ForeignKey(Checkpoint, models.RESTRICT, null=True, related_name="+")

    created_at = models.DateTimeField(auto_now_add=True)
    connected_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()
    deadline_at = models.DateTimeField()  # when its round's time is spent
    check_due_at = models.DateTimeField()  # when its silence is long enough to look into
    swept_at = models.DateTimeField()
    away_seconds = models.FloatField(default=0)  # while the server was down or the host asleep
    revoked_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    activity = models.TextField(blank=True)  # the tool call that has begun and not yet ended
    last_reply_at_start = models.BigIntegerField(default=0)  # later ones come as follow-ups
    last_seq = models.PositiveIntegerField(default=0)
    # The first word on how it ended: the worker's, or else the server's.
    ending = models.CharField(max_length=24, blank=True)
    ending_text = models.TextField(blank=True)
    exit_status = models.IntegerField(null=True)

    objects = Runs.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["channel"],
                condition=models.Q(closed_at=None, epoch__isnull=False),
                name="one_writer_a_channel",
            ),
            models.UniqueConstraint(
                fields=["ticket"], condition=models.Q(closed_at=None), name="one_run_a_ticket"
            ),
        ]


@Select
def still_live(*, run_id: int) -> Runs:
    return Run.objects.live().filter(id=run_id)


class RunEvent(models.Model):
    """A run's log: one message of the agent's, or one tool call."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        TOOL = "tool"  # one of the engine's own
        CALL = "call"  # one of AXIT's, with the answer as its text

    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()
    kind = models.CharField(max_length=8, choices=Kind)
    tool = models.CharField(max_length=100, blank=True)
    command = models.TextField(blank=True)
    text = models.TextField(blank=True)  # the message, or the end of the output
    failed = models.BooleanField(default=False)
    exit_code = models.IntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "seq"], name="one_event_a_number")]


class Memo(models.Model):
    """A workflow's finished step, so that a replay of its script does not do it again."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="memos")
    key = models.CharField(max_length=200)
    value = models.TextField()  # JSON

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "key"], name="one_memo_a_key")]


class RunnerHosts(models.QuerySet["RunnerHost"]):
    def alive(self) -> "RunnerHosts":
        return self.filter(seen_at__gt=from_now(-3 * ROUNDS_SECONDS))


class RunnerHost(models.Model):
    """A host with a runner, and why it cannot make sandboxes if it cannot."""

    name = models.CharField(max_length=200, primary_key=True)
    problem = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    seen_at = models.DateTimeField()

    objects = RunnerHosts.as_manager()


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
