"""A ticket that waits says what for."""

from tickets.clock import from_now
from tickets.gateway.errors import ModelError
from tickets.leases.models import Lease
from tickets.leases.rules import queue
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import change, move, note
from tickets.lifecycle.states import State, WaitingFor
from tickets.wakeups import wake_runners

# Further back no place is shown, so that a handover rewrites few cards however long the queue is.
MAX_PLACE_SHOWN = 20
# Seconds before each new try at a busy model service: about six minutes in all.
MODEL_WAITS = (2, 4, 8, 15, 30, 60, 60, 60, 60, 60)
MAX_MODEL_WAIT_SECONDS = 300


def wait_for_turn(ticket: Ticket) -> None:
    """The ticket's next run can start once it has the folder, and then a worker."""
    move(ticket, State.WAITING)
    _show_place(ticket, *_front(ticket.channel_id))
    wake_runners()


def show_queue(channel_id: int) -> None:
    """Call after the channel's queue has moved."""
    holder, front = _front(channel_id)
    behind = Ticket.objects.filter(
        channel_id=channel_id, waiting_for=WaitingFor.FOLDER, rounds__claim__in=front
    )
    for ticket in behind.select_related("channel", "thread", "card"):
        _show_place(ticket, holder, front)


def may_wait_for_model(ticket: Ticket, error: ModelError) -> bool:
    return error.passing and ticket.round.model_waits < len(MODEL_WAITS)


def wait_for_model(ticket: Ticket, error: ModelError) -> None:
    waits = ticket.round.model_waits
    seconds = min(max(MODEL_WAITS[waits], error.retry_after or 0), MAX_MODEL_WAIT_SECONDS)
    change(ticket.round, model_waits=waits + 1)
    change(ticket, waiting_for=WaitingFor.QUOTA, due_at=from_now(seconds))
    ticket.refresh_from_db(fields=["due_at"])
    note(ticket, "model_wait", seconds=seconds, detail=error.detail)
    show_card(ticket)


def _front(channel_id: int) -> tuple[int | None, list[int]]:
    holder = Lease.objects.values_list("holder", flat=True).get(channel_id=channel_id)
    return holder, list(queue(channel_id).values_list("id", flat=True)[: MAX_PLACE_SHOWN + 1])


def _show_place(ticket: Ticket, holder: int | None, front: list[int]) -> None:
    claim = ticket.round.claim.id
    if claim == holder:
        change(ticket, waiting_for=WaitingFor.WORKER, place=None)
    else:
        place = front.index(claim) if claim in front else None
        change(ticket, waiting_for=WaitingFor.FOLDER, place=place)
    show_card(ticket)
