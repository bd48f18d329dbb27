"""What others changed since a ticket last ran, and what they left unfinished."""

from typing import Any

from django.db.models import Q

from tickets.folders.models import Revision
from tickets.lifecycle.states import State
from tickets.runs.models import Run

MAX_REVISIONS = 10
MAX_PATHS = 20


def meanwhile(run: Run) -> list[dict[str, Any]]:
    ticket = run.ticket
    others = Revision.objects.filter(channel_id=run.channel_id).exclude(
        kind=Revision.Kind.RUN, ticket=ticket.root
    )
    last_run = ticket.runs.filter(id__lt=run.id, connected_at__isnull=False).order_by("id").last()
    latest = list(others.order_by("-id").values_list("id", flat=True)[:MAX_REVISIONS])
    unfinished = Q(kind=Revision.Kind.RUN) & ~Q(ticket__state=State.DONE)
    taken_back = Q(kind=Revision.Kind.UNDO, undone_by=None)
    news = Q(made_at__gt=last_run.created_at) if last_run else taken_back | unfinished
    return [_told(each) for each in others.filter(news, id__in=latest).order_by("id")]


def _told(revision: Revision) -> dict[str, Any]:
    told: dict[str, Any] = {"what": revision.kind}
    if revision.ticket:
        told |= {"of_task": revision.ticket.title, "that_task_is": revision.ticket.state}
    return told | {"files": list(revision.changes.values_list("path", flat=True)[:MAX_PATHS])}
