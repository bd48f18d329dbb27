"""Django finds an app's models here; each lives beside the code that owns it."""

from tickets.folders.models import Change, Checkpoint
from tickets.gateway.models import Engine, ModelCall
from tickets.intake.models import Trigger
from tickets.judges.models import Judgement
from tickets.leases.models import Claim, Lease
from tickets.lifecycle.models import History, Mandate, Round, Step, Ticket
from tickets.runs.models import Run, RunEvent, RunnerHost

__all__ = [
    "Change",
    "Checkpoint",
    "Claim",
    "Engine",
    "History",
    "Judgement",
    "Lease",
    "Mandate",
    "ModelCall",
    "Round",
    "Run",
    "RunEvent",
    "RunnerHost",
    "Step",
    "Ticket",
    "Trigger",
]
