"""How a ticket changes. Everything here runs inside `ticket_locked`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Now

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.rooms.actions import set_agent_working
from tickets.leases.rules import channel_locked
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.states import AT_WORK, MOVES, State
from tickets.wakeups import Job, wake_job

JOBS: dict[str, Job] = {State.PLANNING: "plan", State.REVIEWING: "review"}


class IllegalMove(Exception):
    pass


@contextmanager
def ticket_locked(ticket_id: int, channel_id: int) -> Iterator[Ticket]:
    """The ticket as it is now, in a transaction that nothing else in its channel runs beside."""
    with channel_locked(channel_id):
        yield load(ticket_id)


def loaded() -> QuerySet[Ticket]:
    """With what a change of its card needs."""
    return Ticket.objects.select_related("channel", "thread")


def load(ticket_id: int) -> Ticket:
    """With its round, and all else that most steps look at."""
    ticket = _ticket.one(ticket_id=ticket_id)
    ticket.round = _latest_round.one(ticket_id=ticket_id)
    ticket.round.ticket = ticket
    return ticket


@Select
def _ticket(*, ticket_id: int) -> QuerySet[Ticket]:
    more = loaded().select_related("message", "thread__author", "requester__user")
    return more.filter(id=ticket_id)


@Select
def _latest_round(*, ticket_id: int) -> QuerySet[Round]:
    return Round.objects.filter(ticket=ticket_id).select_related("claim").order_by("-number")[:1]


def move(ticket: Ticket, to: State, *, actor: Member | None = None, **data: Any) -> None:
    was = ticket.state
    fields: dict[str, Any] = {
        "state": to,
        "waiting_for": "",
        "hold": "",
    }
    fields |= dict.fromkeys(["place", "park_at", "ready_at"])
    job = {"attempt": F("attempt") + 1, "due_at": Now() if to in JOBS else None}
    unmoved = Ticket.objects.filter(id=ticket.id, state=was)
    if to not in MOVES[was] or not unmoved.update(**fields, **job):
        raise IllegalMove(f"Ticket {ticket.id} cannot go from {was} to {to}.")
    vars(ticket).update(fields, due_at=None)
    note(ticket, to, actor=actor, **data)
    if to in JOBS:
        wake_job(JOBS[to], ticket.id)
    if (was in AT_WORK) != (to in AT_WORK):
        working = Ticket.objects.filter(channel_id=ticket.channel_id, state__in=AT_WORK)
        set_agent_working(ticket.channel_id, to in AT_WORK or working.exists())
