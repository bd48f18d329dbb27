"""A free slot goes to a ticket that already holds its lease, the longest holder first."""

import secrets
import shutil

from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tickets.clock import from_now
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import engine_of
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import change, move, ticket_locked
from tickets.lifecycle.rounds import fail
from tickets.lifecycle.states import State, WaitingFor
from tickets.runs.briefing import boot_for
from tickets.runs.models import Run, digest
from workers.protocol import Boot

MAX_ROUND_SECONDS = 90 * 60


def ready_tickets() -> QuerySet[Ticket]:
    return (
        Ticket.objects.filter(state=State.WAITING, rounds__claim__lease__isnull=False)
        .filter(Q(due_at=None) | Q(due_at__lte=Now()))
        .only("channel_id", "waiting_for")
        .order_by("rounds__claim__granted_at")
    )


def what_is_lacking(open_runs: int) -> WaitingFor | None:
    if shutil.disk_usage(settings.DATA_DIR).free < settings.MIN_FREE_DISK_BYTES:
        return WaitingFor.DISK
    return WaitingFor.WORKER if open_runs >= settings.MAX_RUNS else None


def keep_waiting(ready: Ticket, lacking: WaitingFor) -> None:
    if ready.waiting_for == lacking:
        return
    with ticket_locked(ready.id, ready.channel_id) as ticket:
        if ready_tickets().filter(id=ticket.id).exists():
            change(ticket, waiting_for=lacking)
            show_card(ticket)


def start_run(ready: Ticket, host: str) -> tuple[Run, Boot] | None:
    """None if another runner was quicker, or the ticket cannot run."""
    with ticket_locked(ready.id, ready.channel_id) as ticket:
        if not ready_tickets().filter(id=ticket.id).exists():
            return None
        try:
            engine = engine_of(ticket.channel.workspace_id)
        except ModelError as error:
            fail(ticket, error.failure)
            return None
        round = ticket.round
        token = secrets.token_urlsafe(32)
        run = Run.objects.create(
            ticket=ticket,
            round=round,
            channel_id=ticket.channel_id,
            cause=round.next_cause,
            engine=engine.name,
            epoch=leases.admit_writer(round.claim),
            token_digest=digest(token),
            host=host,
            expires_at=from_now(settings.LEASE_SECONDS),
            deadline_at=from_now(MAX_ROUND_SECONDS - round.seconds_run),
            check_due_at=from_now(settings.SILENCE_SECONDS),
            swept_at=Now(),
        )
        change(round, started_at=round.started_at or timezone.now())
        move(ticket, State.RUNNING, run=run.id, host=host)
        show_card(ticket)
        return run, boot_for(run, engine, token)
