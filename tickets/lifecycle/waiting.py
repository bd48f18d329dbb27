"""What a waiting ticket waits for is worked out here alone, whenever a fact changes."""

from django.db.models import QuerySet
from django.utils import timezone

from channels_app.compiled import Select
from tickets.clock import from_now
from tickets.decisions.models import Decision
from tickets.gateway.errors import ModelError
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.deciding import open_decisions
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import loaded, move
from tickets.lifecycle.replies import is_called_back
from tickets.lifecycle.states import OPEN, Hold, State, WaitingFor
from tickets.rows import change
from tickets.wakeups import wake_runners

PARK_SECONDS = 300
# Further back no place is shown, so that a handover rewrites few cards however long the queue is.
MAX_PLACE_SHOWN = 20
# Seconds before each new try at a model service that names no time: about three hours in all.
MODEL_WAITS = (2, 4, 8, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 3600)

_SHOWN_AS = {
    Hold.PAUSE: WaitingFor.PERSON,
    Hold.APPROVAL: WaitingFor.PERSON,
    Hold.ANSWER: WaitingFor.PERSON,
    Hold.MODEL: WaitingFor.QUOTA,
    Hold.OTHER_TICKET: WaitingFor.FOLDER,
    Hold.CHILDREN: WaitingFor.WORKER,
}
# A ticket held like this keeps the folder for a while, in case it can soon go on.
_PARKS = (Hold.PAUSE, Hold.ANSWER, Hold.MODEL)


def wait_for_turn(ticket: Ticket) -> None:
    move(ticket, State.WAITING)
    reconsider(ticket)


def reconsider(ticket: Ticket) -> None:
    if ticket.state != State.WAITING or ticket.round.stopping:
        return
    hold, round = _hold_on(ticket), ticket.round
    if ticket.queues and not ticket.parent_id:
        if hold in (Hold.APPROVAL, Hold.OTHER_TICKET):
            leases.set_aside(round.claim)
        elif hold is None:
            answered = round.parked and ticket.hold == Hold.ANSWER
            leases.make_ready(round.claim, at_front=answered)
    if hold:
        _show_hold(ticket, hold)
    else:
        change(round, parked=False, blocked=False)
        _show_place(ticket, *leases.line(ticket.channel_id, MAX_PLACE_SHOWN))
    show_queue(ticket.channel_id, but=ticket)


def show_queue(channel_id: int, but: Ticket | None = None) -> None:
    """Call after the channel's queue has moved."""
    others = {"channel_id": channel_id, "but_id": but.id if but else 0}
    if not _first_in_line(**others):
        return
    holder, front = leases.line(channel_id, MAX_PLACE_SHOWN)
    for ticket in _in_line(**others).filter(rounds__claim__in=[holder or 0, *front]):
        _show_place(ticket, holder, front)


def _in_line(channel_id: int, but_id: int) -> QuerySet[Ticket]:
    waiting = loaded().filter(state=State.WAITING, waiting_for=WaitingFor.FOLDER, hold="")
    return waiting.filter(channel_id=channel_id).exclude(id=but_id)


@Select
def _first_in_line(*, channel_id: int, but_id: int) -> QuerySet[Ticket, int]:
    return _in_line(channel_id, but_id).values_list("id", flat=True)[:1]


def may_wait_for_model(ticket: Ticket, error: ModelError) -> bool:
    return error.passing and ticket.round.model_waits < len(MODEL_WAITS)


def wait_for_model(ticket: Ticket, error: ModelError) -> None:
    """For a ticket that is planning or waiting."""
    waits = ticket.round.model_waits
    seconds = max(error.retry_after or MODEL_WAITS[waits], min(MODEL_WAITS[waits], 60))
    change(ticket.round, model_waits=waits + 1)
    change(ticket, due_at=from_now(seconds))
    ticket.refresh_from_db(fields=["due_at"])
    note(ticket, "model_wait", seconds=seconds, detail=error.detail)
    _show_hold(ticket, Hold.MODEL)


def show_pause(ticket: Ticket) -> None:
    """For a ticket whose job, planning or review, waits while all agents are paused."""
    if ticket.rules.workspace.paused:
        _show_hold(ticket, Hold.PAUSE)
    elif ticket.hold == Hold.PAUSE:
        change(ticket, hold="", waiting_for="", park_at=None)
        show_card(ticket)


def park(ticket: Ticket) -> None:
    """Let others have the folder. It keeps its rank, and an answer takes it to the front."""
    change(ticket, park_at=None)
    still_held = ticket.state == State.PLANNING or _hold_on(ticket) in _PARKS
    if not still_held or ticket.state == State.REVIEWING or _open_children(ticket):
        return reconsider(ticket)
    if ticket.queues and not ticket.parent_id:
        leases.set_aside(ticket.round.claim)
        change(ticket.round, parked=True)
        note(ticket, "parked")
        show_card(ticket)
        show_queue(ticket.channel_id, but=ticket)


def _hold_on(ticket: Ticket) -> Hold | None:
    if ticket.rules.workspace.paused:
        return Hold.PAUSE
    if ticket.due_at:
        return Hold.MODEL
    if ticket.parent_id:
        return _hold_on_child(ticket)
    asked = set(open_decisions(ticket).values_list("kind", flat=True))
    if Decision.Kind.PLAN in asked:
        return Hold.APPROVAL
    if ticket.after_id and Ticket.objects.filter(id=ticket.after_id, state__in=OPEN).exists():
        return Hold.OTHER_TICKET
    if not ticket.round.blocked or is_called_back(ticket):
        return None
    if _open_children(ticket):
        return Hold.CHILDREN
    return Hold.ANSWER if asked else None


def _hold_on_child(child: Ticket) -> Hold | None:
    """Children start once their parent's run has given up its slot, and write one at a time."""
    if not child.round.started_at and Ticket.objects.filter(
        id=child.parent_id or 0, state=State.RUNNING
    ):
        return Hold.OTHER_TICKET
    earlier = Ticket.objects.filter(parent_id=child.parent_id, state__in=OPEN, id__lt=child.id)
    return Hold.OTHER_TICKET if child.writes and earlier.filter(writes=True).exists() else None


def _open_children(ticket: Ticket) -> bool:
    return ticket.children.filter(state__in=OPEN).exists()


def _show_hold(ticket: Ticket, hold: Hold) -> None:
    if hold not in _PARKS or ticket.round.parked:
        change(ticket, park_at=None)
    elif not ticket.park_at:
        change(ticket, park_at=from_now(PARK_SECONDS))
    change(ticket, hold=hold, waiting_for=_SHOWN_AS[hold], place=None, ready_at=None)
    show_card(ticket)


def _show_place(ticket: Ticket, holder: int | None, front: list[int]) -> None:
    claim = ticket.claim.id if ticket.queues else None
    change(ticket, hold="", park_at=None)
    if claim and claim != holder:
        place = front.index(claim) + 1 if claim in front else None
        change(ticket, waiting_for=WaitingFor.FOLDER, place=place, ready_at=None)
    elif not ticket.ready_at:
        change(ticket, waiting_for=WaitingFor.WORKER, place=None, ready_at=timezone.now())
        wake_runners()
    show_card(ticket)
