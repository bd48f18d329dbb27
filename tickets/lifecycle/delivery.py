"""Which files a round delivered, and which of them people came for."""

import posixpath
from typing import NamedTuple

from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from tickets.folders.kinds import Kind, deliverables_first, kind_of
from tickets.folders.models import Change, Revision
from tickets.folders.revisions import taken_together
from tickets.lifecycle.models import Round
from tickets.lifecycle.states import State

PARTS_OF_PAGES = (Kind.TEXT, Kind.PICTURE, Kind.DRAWING)


class Delivery(NamedTuple):
    changes: list[Change]  # the deliverable first
    paths: list[str]  # likewise, the files that can be opened
    version: str  # where they are kept as they were; empty if there are none
    checkpoint_id: int | None


def revisions_of(round: Round) -> QuerySet[Revision]:
    """Its ticket's runs since the ticket was last done, less those undone before this result."""
    done = round.ticket.rounds.filter(ended_as=State.DONE, number__lt=round.number)
    since = done.order_by("number").values_list("ended_at", flat=True).last()
    return _revisions_up_to(round).filter(made_at__gte=since or round.ticket.created_at)


def delivery_of(round: Round) -> Delivery:
    revisions = revisions_of(round)
    changes = {change.path: change for change in taken_together(revisions)}
    if not changes:
        paths = deliverables_first(list(round.handed_in), _said(round))
        return Delivery([], paths, f"r{round.id}" if paths else "", None)
    kept = [path for path, change in changes.items() if change.blob]
    paths = deliverables_first(kept, _said(round))
    gone = [change for _, change in sorted(changes.items()) if not change.blob]
    closing = revisions.values_list("after", flat=True).last()
    return Delivery([*(changes[path] for path in paths), *gone], paths, f"c{closing}", closing)


def paths_so_far(round: Round, delivery: Delivery) -> list[str]:
    """With those of the rounds before: a new style sheet means nothing without its page."""
    if round.number == 1 or not delivery.changes:
        return delivery.paths
    made = _still_its_own(round)
    earlier = deliverables_first(list(made - set(delivery.paths)), _said(round))
    restyled = [
        page
        for page in earlier
        for part in delivery.paths[:1]
        if kind_of(page) == Kind.PAGE
        and kind_of(part) in PARTS_OF_PAGES
        and part.startswith(posixpath.join(posixpath.dirname(page), ""))
    ]
    ranked = deliverables_first([*delivery.paths, *earlier], _said(round))
    return list(dict.fromkeys([*(restyled or delivery.paths)[:1], *ranked]))


def _still_its_own(round: Round) -> set[str]:
    """The files that its task has made, less those that others have changed since."""
    own = _revisions_up_to(round)
    made = {each.path: each.after for each in taken_together(own) if each.blob}
    span = own.aggregate(first=Min("id"), last=Max("id"))
    meanwhile = Change.objects.filter(
        revision__channel=round.ticket.channel_id, revision__id__range=(span["first"], span["last"])
    )
    latest = dict(meanwhile.order_by("id").values_list("path", "after"))
    return {path for path, after in made.items() if latest[path] == after}


def _revisions_up_to(round: Round) -> QuerySet[Revision]:
    ticket, until = round.ticket, round.ended_at or timezone.now()
    runs = ticket.revisions.filter(kind=Revision.Kind.RUN)
    if round.ended_at and ticket.rounds.filter(number__gt=round.number).exists():
        runs = runs.filter(made_at__lte=until)
    return runs.exclude(undone_by__made_at__lte=until).order_by("id")


def _said(round: Round) -> str:
    return f"{round.ticket.request}\n{round.report}"
