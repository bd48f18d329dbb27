"""A free slot goes to a ticket that has its lease or needs none, the longest waiting first."""

import secrets

from django.conf import settings
from django.db.models import Max, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from channels_app import disk
from channels_app.compiled import Select
from tickets.clock import from_now
from tickets.edits.offering import offer_waiting
from tickets.failures import Failure
from tickets.gateway.errors import ModelError
from tickets.gateway.models import ModelCall
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.context import caller_for
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import move, ticket_locked
from tickets.lifecycle.rounds import fail
from tickets.lifecycle.states import State, WaitingFor
from tickets.lifecycle.waiting import reconsider
from tickets.rows import change
from tickets.runs.briefing import boot_for
from tickets.runs.models import Run, digest
from workers.protocol import Boot


@Select
def ready_tickets() -> QuerySet[Ticket]:
    """Whole tasks come before children, so that one fan-out cannot keep every other task
    waiting."""
    ready = Ticket.objects.filter(state=State.WAITING, ready_at__isnull=False)
    return ready.only("channel_id", "waiting_for", "urgent").order_by(
        "-urgent", "-listed", "ready_at"
    )


def what_is_lacking(ticket: Ticket, open_runs: int) -> WaitingFor | None:
    """One slot beyond the limit is kept for a ticket that a person's message has woken."""
    if disk.is_nearly_full():
        return WaitingFor.DISK
    return WaitingFor.WORKER if open_runs >= settings.MAX_RUNS + ticket.urgent else None


def keep_waiting(ready: Ticket, lacking: WaitingFor) -> None:
    if ready.waiting_for == lacking:
        return
    with ticket_locked(ready.id, ready.channel_id) as ticket:
        if ticket.ready_at:
            change(ticket, waiting_for=lacking)
            show_card(ticket)


def start_run(ready: Ticket, host: str) -> tuple[Run, Boot] | None:
    """None if another runner was quicker, or the ticket cannot run."""
    with ticket_locked(ready.id, ready.channel_id) as ticket:
        policy, round = ticket.rules.workspace, ticket.round
        if not ticket.ready_at or policy.paused:
            reconsider(ticket)
            return None
        seconds_left = policy.round_minutes * 60 - ticket.root.round.seconds_run
        try:
            caller = caller_for(ticket, ModelCall.Role.EXECUTOR)
            if seconds_left <= 0:
                raise ModelError(Failure.TIME_SPENT)
        except ModelError as error:
            fail(ticket, error.failure)
            return None
        offer_waiting(ticket)
        token = secrets.token_urlsafe(32)
        run = Run.objects.create(
            ticket=ticket,
            round=round,
            channel_id=ticket.channel_id,
            cause=round.next_cause,
            engine="workflow" if ticket.script else caller.engine.name,
            # A script only reads; its children write under its ticket's lease.
            epoch=leases.admit_writer(ticket.claim)
            if ticket.writes and not ticket.script
            else None,
            token_digest=digest(token),
            host=host,
            last_reply_at_start=ticket.replies.aggregate(last=Max("id", default=0))["last"],
            expires_at=from_now(settings.LEASE_SECONDS),
            deadline_at=from_now(seconds_left),
            check_due_at=from_now(settings.SILENCE_SECONDS),
            swept_at=Now(),
        )
        change(round, started_at=round.started_at or timezone.now())
        change(ticket, urgent=False)
        move(ticket, State.RUNNING, run=run.id, host=host)
        show_card(ticket)
        return run, boot_for(run, caller, token)
