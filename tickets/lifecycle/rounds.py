"""Opening and ending a round. Every ending passes here: one result, and the lease is freed."""

from django.db.models.functions import Now
from django.utils import timezone

from channels_app.accounts.models import Member
from channels_app.messages.actions import update_card
from tickets.decisions.models import Decision
from tickets.failures import Failure
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.children import report_to_parent
from tickets.lifecycle.deciding import (
    ask_to_approve_plan,
    close_decision,
    open_decisions,
)
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import loaded, move
from tickets.lifecycle.replies import is_called_back, return_to_gate, show_receipts, unused_replies
from tickets.lifecycle.result import post_result
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import reconsider, show_queue, wait_for_turn
from tickets.rows import change
from tickets.text import storable
from tickets.wakeups import wake_runners, wake_workers

MAX_DETAIL_CHARS = 4000


def open_round(ticket: Ticket, number: int, cause: Round.Cause) -> None:
    """Fixes the ticket's place in the queue."""
    ticket.round = Round.objects.create(ticket=ticket, number=number, next_cause=cause)
    if ticket.queues and not ticket.parent_id:
        leases.ask(ticket.channel_id, ticket.round.id)


def reopen(ticket: Ticket, cause: Round.Cause, actor: Member | None) -> None:
    """A new round at the back of the queue, under the same plan and conversation if it has them."""
    last = ticket.round
    if last.result:
        past = {"can_retry": False, "can_undo": False}
        update_card(last.result, text=last.result.text, data=last.result.data | past)
    has_run = ticket.rounds.exclude(started_at=None).exists()
    change(ticket, after=None, urgent=cause == Round.Cause.REPLY)
    open_round(ticket, last.number + 1, cause if has_run else Round.Cause.FIRST)
    note(ticket, "retried" if cause == Round.Cause.RETRY else "reopened", actor=actor)
    plan = ticket.decisions.filter(kind=Decision.Kind.PLAN).order_by("id").last()
    if plan and (plan.answer or {}).get("choice") != "approve":
        ask_to_approve_plan(ticket)
    if ticket.title:
        wait_for_turn(ticket)
    else:
        move(ticket, State.PLANNING, actor=actor)
        if ticket.card:
            show_card(ticket)
    show_receipts(ticket)


def go_on(ticket: Ticket) -> None:
    """Another run in the same round, for what has been said since the last."""
    change(ticket.round, next_cause=Round.Cause.REPLY)
    change(ticket, urgent=is_called_back(ticket))
    wait_for_turn(ticket)


def stop(ticket: Ticket, actor: Member | None) -> None:
    """A ticket with a run ends when the runner has confirmed the sandbox gone."""
    if ticket.state not in OPEN or ticket.round.stopping:
        return None
    change(ticket.round, stopping=True, stopped_by=actor)
    writer = loaded().filter(parent=ticket, state=State.RUNNING, writes=True).first()
    if ticket.state != State.RUNNING and not writer:
        return end(ticket, State.STOPPED)
    revoke_runs(ticket)
    if writer:
        revoke_runs(writer)
        change(writer.round, stopping=True)
    note(ticket, "stop_asked", actor=actor)
    show_card(ticket)


def revoke_runs(ticket: Ticket) -> None:
    """From this commit on, nothing from the ticket's worker is accepted."""
    live = ticket.runs.filter(closed_at=None, revoked_at=None)
    if live.exclude(epoch=None).exists():
        leases.revoke(ticket.claim)
    if live.update(revoked_at=Now()):
        wake_workers(ticket.channel_id)
        wake_runners()


def end(ticket: Ticket, state: State) -> None:
    """Only once neither the ticket nor a child that writes has an open run."""
    round = ticket.round
    move(ticket, state, actor=round.stopped_by)
    change(round, ended_at=timezone.now(), ended_as=state)
    for child in loaded().filter(parent=ticket, state__in=OPEN):
        stop(child, None)
    for decision in open_decisions(ticket):
        close_decision(decision)
    if ticket.card or ticket.title:
        show_card(ticket)
    if ticket.script and state == State.DONE:  # a script reads no replies, and will not run again
        for reply in unused_replies(ticket).filter(steers=True).exclude(message=None):
            return_to_gate(reply)
    show_receipts(ticket)
    if ticket.listed:
        change(round, result=post_result(ticket))
    if ticket.parent_id:
        return _after_child(loaded().get(id=ticket.parent_id))
    # Before the release, so that a ticket which waited for this one keeps its turn.
    for dependent in loaded().filter(after=ticket, state=State.WAITING):
        reconsider(dependent)
    if ticket.queues:
        leases.release(round.claim)
        show_queue(ticket.channel_id)


def fail(ticket: Ticket, failure: Failure, detail: str = "", fix: str = "") -> None:
    detail = storable(detail, MAX_DETAIL_CHARS)
    change(ticket.round, failure=failure, failure_detail=detail, failure_fix=fix)
    end(ticket, State.FAILED)


def release_children(parent: Ticket) -> None:
    for child in loaded().filter(parent=parent, state=State.WAITING, ready_at=None):
        reconsider(child)


def _after_child(parent: Ticket) -> None:
    if parent.state not in OPEN:
        return
    if parent.round.stopping:
        if parent.state != State.RUNNING and not parent.children.filter(
            state=State.RUNNING, writes=True
        ):
            end(parent, State.STOPPED)
        return
    release_children(parent)
    report_to_parent(parent)
    reconsider(parent)
