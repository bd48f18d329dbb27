"""A ticket's states, and every move between them."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class State(models.TextChoices):
    PLANNING = "planning", _("Planning")
    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Working")  # exactly while it has a run that is not closed
    REVIEWING = "reviewing", _("Reviewing")
    DONE = "done", _("Done")
    INCOMPLETE = "incomplete", _("Incomplete")
    FAILED = "failed", _("Failed")
    STOPPED = "stopped", _("Stopped")


class WaitingFor(models.TextChoices):
    FOLDER = "folder", _("Waiting for the earlier task in this channel to finish")
    WORKER = "worker", _("Waiting for a free worker")
    PERSON = "person", _("Waiting for an answer")
    QUOTA = "quota", _("Waiting for the model service")
    DISK = "disk", _("Waiting for free disk space")


class Hold(models.TextChoices):
    """Why a ticket cannot go on, even with the folder and a worker free."""

    PAUSE = "pause"
    APPROVAL = "approval"
    ANSWER = "answer"
    MODEL = "model"
    OTHER_TICKET = "ticket"
    CHILDREN = "children"


_GIVING_UP = {State.FAILED, State.STOPPED}
_AGAIN = {State.PLANNING, State.WAITING}

MOVES: dict[str, set[State]] = {
    State.PLANNING: {State.WAITING, State.DONE, *_GIVING_UP},
    State.WAITING: {State.RUNNING, *_GIVING_UP},
    State.RUNNING: {State.WAITING, State.REVIEWING, State.DONE, *_GIVING_UP},
    State.REVIEWING: {State.WAITING, State.DONE, State.INCOMPLETE, *_GIVING_UP},
    State.DONE: {State.WAITING},
    State.INCOMPLETE: _AGAIN,
    State.FAILED: _AGAIN,
    State.STOPPED: _AGAIN,
}

OPEN = (State.PLANNING, State.WAITING, State.RUNNING, State.REVIEWING)
AT_WORK = (State.RUNNING, State.REVIEWING)
RETRIABLE = (State.INCOMPLETE, State.FAILED, State.STOPPED)
