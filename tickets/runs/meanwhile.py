"""What others changed since a ticket last ran, and what they left unfinished."""

from typing import Any

from django.db.models import QuerySet

from channels_app.compiled import Select
from tickets.folders.models import Revision
from tickets.lifecycle.states import State
from tickets.runs.models import Run

MAX_REVISIONS = 10
MAX_PATHS = 20


def meanwhile(run: Run) -> list[dict[str, Any]]:
    latest = _others(channel_id=run.channel_id, ticket_id=run.ticket.parent_id or run.ticket_id)
    if last_run := latest and _run_before.first(ticket_id=run.ticket_id, run_id=run.id):
        news = [each for each in latest if each.made_at > last_run.created_at]
    else:
        news = list(filter(_is_loose_end, latest))
    return [_told(each) for each in reversed(news)]


@Select
def _others(*, channel_id: int, ticket_id: int) -> QuerySet[Revision]:
    revisions = Revision.objects.filter(channel_id=channel_id).select_related("ticket")
    others = revisions.exclude(kind=Revision.Kind.RUN, ticket_id=ticket_id)
    return others.order_by("-id")[:MAX_REVISIONS]


@Select
def _run_before(*, ticket_id: int, run_id: int) -> QuerySet[Run]:
    begun = Run.objects.filter(ticket_id=ticket_id, id__lt=run_id, connected_at__isnull=False)
    return begun.order_by("-id")[:1]


def _is_loose_end(revision: Revision) -> bool:
    """Work that was left unfinished, or taken back."""
    if revision.kind == Revision.Kind.RUN:
        return revision.ticket is None or revision.ticket.state != State.DONE
    return revision.kind == Revision.Kind.UNDO and revision.undone_by_id is None


def _told(revision: Revision) -> dict[str, Any]:
    told: dict[str, Any] = {"what": revision.kind}
    if revision.ticket:
        told |= {"of_task": revision.ticket.title, "that_task_is": revision.ticket.state}
    return told | {"files": list(revision.changes.values_list("path", flat=True)[:MAX_PATHS])}
