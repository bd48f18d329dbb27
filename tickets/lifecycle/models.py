from functools import cached_property

from django.db import models

from channels_app.accounts.models import Member
from channels_app.messages.models import Message
from channels_app.rooms.models import Channel
from tickets.failures import Failure
from tickets.lifecycle.states import OPEN, State, WaitingFor


class Ticket(models.Model):
    """One request, followed from plan to result."""

    trigger = models.OneToOneField("tickets.Trigger", models.CASCADE, related_name="ticket")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="tickets")
    message = models.ForeignKey(Message, models.RESTRICT, related_name="+")
    thread = models.ForeignKey(Message, models.RESTRICT, related_name="tickets")
    request = models.TextField()  # as it stood when it was asked
    language = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=12, choices=State, default=State.PLANNING)
    waiting_for = models.CharField(max_length=8, choices=WaitingFor, blank=True)
    place = models.PositiveIntegerField(null=True)
    listed = models.BooleanField(default=True)  # not when a plain answer settled it
    card = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="+")
    # When its next job is due; while a job works on it, when that job's claim ends.
    due_at = models.DateTimeField(null=True)
    attempt = models.PositiveIntegerField(default=0)  # rises with every move and every claim

    title = models.TextField(blank=True)  # blank until it has a plan
    criteria = models.JSONField(default=list)
    writes = models.BooleanField(default=True)

    # The engine's saved conversation.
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
    """From a ticket's opening, or a Retry, to its one result. Limits count per round."""

    class Cause(models.TextChoices):
        FIRST = "first"
        RETRY = "retry"
        RESUME = "resume"
        RERUN = "rerun"

    class Verdict(models.TextChoices):
        DONE = "done"
        INCOMPLETE = "incomplete"
        UNREVIEWED = "unreviewed"

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    opened_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)  # of its first run
    ended_at = models.DateTimeField(null=True)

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


class History(models.Model):
    """What happened to a ticket. Rows are only ever added."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="history")
    event = models.CharField(max_length=24)  # the state that it entered, or what a person did
    actor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    data = models.JSONField(default=dict)
    at = models.DateTimeField(auto_now_add=True)
