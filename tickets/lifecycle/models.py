from functools import cached_property

from django.db import models

from channels_app.accounts.models import Member
from channels_app.messages.models import Message
from channels_app.rooms.models import Channel
from tickets.failures import Failure
from tickets.leases.models import Claim
from tickets.lifecycle.states import OPEN, Hold, State, WaitingFor
from tickets.policy.rules import Rules


class Ticket(models.Model):
    """One request, followed from plan to result."""

    trigger = models.OneToOneField(
        "tickets.Trigger", models.CASCADE, null=True, related_name="ticket"
    )
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="tickets")
    message = models.ForeignKey(Message, models.RESTRICT, related_name="+")
    thread = models.ForeignKey(Message, models.RESTRICT, related_name="tickets")
    request = models.TextField()  # as it stood when it was asked
    requester = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    language = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=12, choices=State, default=State.PLANNING)
    waiting_for = models.CharField(max_length=8, choices=WaitingFor, blank=True)
    hold = models.CharField(max_length=8, choices=Hold, blank=True)
    place = models.PositiveIntegerField(null=True)
    listed = models.BooleanField(default=True)  # not an answer, a child or merely overheard
    card = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="+")
    # When its next job is due; while a job works on it, when that job's claim ends.
    due_at = models.DateTimeField(null=True)
    park_at = models.DateTimeField(null=True)
    ready_at = models.DateTimeField(null=True)  # since when it lacks only a worker
    urgent = models.BooleanField(default=False)  # a person's message woke it
    attempt = models.PositiveIntegerField(default=0)  # rises with every move and every claim

    title = models.TextField(blank=True)  # blank until it has a plan
    criteria = models.JSONField(default=list)
    writes = models.BooleanField(default=True)
    may_write = models.BooleanField(default=True)
    queues = models.BooleanField(default=True)  # otherwise it reads beside whoever holds the folder
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    web_open = models.BooleanField(default=False)
    script = models.TextField(blank=True)  # a workflow's, which runs in place of an agent

    # A child does one part of its parent's work, on its budget and under its lease.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    key = models.CharField(max_length=200, blank=True)  # by which a script finds it again
    schema = models.JSONField(null=True)
    reported = models.BooleanField(default=False)

    # The engine's saved conversation.
    inherits = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    session = models.CharField(max_length=200, blank=True)
    session_engine = models.CharField(max_length=12, blank=True)
    # What the last checkpoint left out, and whether a large file among that was touched.
    left_out = models.JSONField(default=list)
    changed_large_files = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["state", "channel"], condition=models.Q(state__in=OPEN), name="open_tickets"
            ),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="due_tickets"
            ),
        ]

    @cached_property
    def round(self) -> "Round":
        return max(self.rounds.all(), key=lambda each: each.number)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.channel)

    @property
    def root(self) -> "Ticket":
        return self.parent or self

    @property
    def claim(self) -> Claim:
        return self.root.round.claim


class Mandate(models.Model):
    """Who authorised a ticket, and for what. Never edited."""

    class Basis(models.TextChoices):
        EXPLICIT = "explicit"
        INFERRED = "inferred"

    ticket = models.OneToOneField(Ticket, models.CASCADE, related_name="mandate")
    granted_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    basis = models.CharField(max_length=12, choices=Basis)
    request = models.TextField()
    title = models.TextField()
    granted_at = models.DateTimeField(auto_now_add=True)


class Step(models.Model):
    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="steps")
    number = models.PositiveSmallIntegerField()
    title = models.TextField()
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["ticket", "number"], name="one_step_each")]

    @property
    def state(self) -> str:
        if self.ended_at:
            return "done"
        return "doing" if self.started_at else "todo"


class Round(models.Model):
    """From a ticket's opening, Retry or reopening to its one result. Limits count per round."""

    class Cause(models.TextChoices):
        FIRST = "first"
        RETRY = "retry"
        RESUME = "resume"
        RERUN = "rerun"
        REPLY = "reply"
        WRITE = "write"

    class Verdict(models.TextChoices):
        DONE = "done"
        INCOMPLETE = "incomplete"
        UNREVIEWED = "unreviewed"

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    opened_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)  # of its first run
    ended_at = models.DateTimeField(null=True)
    ended_as = models.CharField(max_length=12, choices=State, blank=True)

    blocked = models.BooleanField(default=False)  # its last turn ended waiting for something
    parked = models.BooleanField(default=False)
    wants_to_write = models.BooleanField(default=False)
    stopping = models.BooleanField(default=False)
    next_cause = models.CharField(max_length=8, choices=Cause)  # why its next run starts
    seconds_run = models.FloatField(default=0)
    resumes = models.PositiveSmallIntegerField(default=0)
    reruns = models.PositiveSmallIntegerField(default=0)
    model_waits = models.PositiveSmallIntegerField(default=0)  # in a row
    stopped_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")

    supervisor_line = models.JSONField(null=True)  # the latest; "past" once the silence has ended
    loop = models.JSONField(null=True)
    rebuilt = models.BooleanField(default=False)
    unconfirmed = models.BooleanField(default=False)

    report = models.TextField(blank=True)
    value = models.JSONField(null=True)  # a child's result, checked against its schema
    handed_in = models.JSONField(default=dict)  # attachments' ids, by their path in the outbox
    verdict = models.CharField(max_length=12, choices=Verdict, blank=True)
    reason = models.TextField(blank=True)  # the reviewer's last
    failure = models.CharField(max_length=24, choices=Failure, blank=True)
    failure_detail = models.TextField(blank=True)
    failure_fix = models.TextField(blank=True)
    result = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ticket", "number"], name="one_round_each"),
            models.UniqueConstraint(
                fields=["ticket"], condition=models.Q(ended_at=None), name="one_open_round"
            ),
        ]


class Reply(models.Model):
    """Something for a ticket's agent to hear: a person's message, or with no author of either
    kind the server's."""

    class State(models.TextChoices):
        QUEUED = "queued"
        DELIVERED = "delivered"
        RETURNED = "returned"  # to the gate, which has not yet taken it
        READMITTED = "readmitted"

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="replies")
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    outside_author = models.CharField(max_length=100, blank=True)  # a login on GitHub
    text = models.TextField()
    steers = models.BooleanField()  # otherwise it is marked as context, and wakes nothing
    in_new_run = models.BooleanField(default=False)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED, db_index=True)
    # The one that used it.
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="replies")


class History(models.Model):
    """What happened to a ticket, or to the rules that tickets run under. Rows are only ever
    added."""

    workspace = models.ForeignKey("channels_app.Workspace", models.CASCADE, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="history")
    event = models.CharField(max_length=24)  # the state that it entered, or what a person did
    actor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    data = models.JSONField(default=dict)
    at = models.DateTimeField(auto_now_add=True)
