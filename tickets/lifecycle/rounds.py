"""Opening and ending a round. Every ending passes here: one result, and the lease is freed."""

import logging

from django.utils import timezone

from channels_app.accounts.models import Member
from tickets.failures import Failure
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import change, move
from tickets.lifecycle.result import post_result
from tickets.lifecycle.states import State
from tickets.lifecycle.waiting import show_queue, wait_for_turn
from tickets.text import storable

logger = logging.getLogger(__name__)

MAX_DETAIL_CHARS = 4000


def open_round(ticket: Ticket, number: int, cause: Round.Cause) -> None:
    """Fixes the ticket's place in the queue."""
    ticket.round = Round.objects.create(ticket=ticket, number=number, next_cause=cause)
    leases.ask(ticket.channel_id, ticket.round.id)


def queue_for_run(ticket: Ticket) -> None:
    leases.make_ready(ticket.round.claim)
    wait_for_turn(ticket)


def end(ticket: Ticket, state: State, *, actor: Member | None = None) -> None:
    """Only once the ticket has no open run."""
    round = ticket.round
    move(ticket, state, actor=actor)
    change(
        round,
        ended_at=timezone.now(),
    )
    if ticket.card or ticket.title:
        show_card(ticket)
    if ticket.listed:
        change(round, result=post_result(ticket))
        logger.info("ticket=%s ended: %s", ticket.id, round.failure or state)
    leases.release(round.claim)
    show_queue(ticket.channel_id)


def fail(ticket: Ticket, failure: Failure, detail: str = "", fix: str = "") -> None:
    detail = storable(detail, MAX_DETAIL_CHARS)
    change(ticket.round, failure=failure, failure_detail=detail, failure_fix=fix)
    end(ticket, State.FAILED)
