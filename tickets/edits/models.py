import uuid
from pathlib import Path

from django.db import models
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member
from channels_app.rooms.models import Channel
from tickets.folders.models import Checkpoint, Revision
from tickets.folders.places import Places
from tickets.leases.models import Claim
from tickets.lifecycle.models import Ticket


class Problem(models.TextChoices):
    CONFLICT = "conflict", _("Later work changed the same places, so nothing was touched.")
    IN_THE_WAY = "in_the_way", _("Something else has that name, so nothing was touched.")
    MISSING = "missing", _("It is no longer there.")
    FORGOTTEN = "forgotten", _("This is older than the history that is kept.")
    DISK = "disk", _("The folder could not be written. Ask an admin to check the server's disk.")


class Refused(Exception):
    def __init__(self, problem: Problem, paths: list[str] | None = None) -> None:
        self.problem, self.paths = problem, paths or []


class Edit(models.Model):
    """A write to a folder that is no run. It waits its turn as a ticket does."""

    class Kind(models.TextChoices):
        UPLOAD = "upload", _("Upload")
        RENAME = "rename", _("Rename")
        DELETE = "delete", _("Delete")
        UNDO = "undo", _("Undo")
        REDO = "redo", _("Redo")
        LAY = "lay", _("Update")
        TRIM = "trim", _("Clear old history")

    class State(models.TextChoices):
        WAITING = "waiting"
        APPLIED = "applied"
        REFUSED = "refused"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    claim = models.OneToOneField(Claim, models.CASCADE, related_name="edit")
    key = models.UUIDField(default=uuid.uuid4)
    kind = models.CharField(max_length=8, choices=Kind)
    actor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    asked_at = models.DateTimeField(auto_now_add=True)

    path = models.TextField(blank=True)  # as it was asked for
    target = models.TextField(blank=True)  # a new name, or where an upload came to lie
    note = models.CharField(max_length=200, blank=True)
    files = models.JSONField(default=list)  # [path, mode], with no mode for a deletion
    reverts = models.JSONField(default=list)  # ids of revisions
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="edits")
    # An upload takes a numbered name, and an undo passes over conflicts, rather than replace.
    gives_way = models.BooleanField(default=False)

    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    # Set once its moves are written down. From then on it is only ever finished, never replanned.
    before = models.ForeignKey(Checkpoint, models.RESTRICT, null=True, related_name="+")
    revision = models.OneToOneField(Revision, models.SET_NULL, null=True, related_name="edit")
    problem = models.CharField(max_length=12, choices=Problem, blank=True)
    conflicts = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(
                fields=["channel"], condition=models.Q(state="waiting"), name="waiting_edits"
            )
        ]

    @property
    def staging(self) -> Path:
        return Places(self.channel_id).home / "edits" / self.key.hex

    def given(self, number: int) -> Path:
        """The content of that one of `files`."""
        return self.staging / f"given-{number}"
