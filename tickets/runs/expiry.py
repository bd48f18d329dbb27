"""The sweep's part in a run's life. It only revokes: the run's own runner does the closing."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from tickets.clock import from_now
from tickets.failures import Failure
from tickets.lifecycle.card import show_card
from tickets.lifecycle.history import note
from tickets.lifecycle.moves import ticket_locked
from tickets.rows import change
from tickets.runs.aftermath import EXPIRED
from tickets.runs.events import end_run
from tickets.runs.models import Run, Runs

# The sweep comes every second. A longer gap means that the server was down or the host asleep.
OUTAGE_SECONDS = 5


def forgive_outage() -> None:
    """Nobody could renew a run, or hear from it, while the server was away."""
    live = Run.objects.live()
    if not live.exists():
        return
    with transaction.atomic():
        # A run that is being written is passed over, or this could deadlock with its writer.
        free = live.select_for_update(skip_locked=True, of=["self"])
        runs: list[Any] = list(free.annotate(now=Now()))
        for run in runs:
            if (gap := run.now - run.swept_at).total_seconds() > OUTAGE_SECONDS:
                change(
                    run,
                    expires_at=from_now(settings.LEASE_SECONDS),
                    check_due_at=from_now(settings.SILENCE_SECONDS),
                    deadline_at=run.deadline_at + gap,
                    away_seconds=run.away_seconds + gap.total_seconds(),
                )
        Run.objects.filter(id__in=[run.id for run in runs]).update(swept_at=Now())


def seconds_at_work(run: Run, now: datetime) -> float:
    """Time that no sweep saw was an outage, and is not the round's to pay for."""
    last_seen = min(now, run.swept_at + timedelta(seconds=OUTAGE_SECONDS))
    return max(0, (last_seen - run.created_at).total_seconds() - run.away_seconds)


def overdue_runs() -> Runs:
    return Run.objects.live().filter(Q(expires_at__lte=Now()) | Q(deadline_at__lte=Now()))


def revoke_if_overdue(known: Run) -> None:
    with ticket_locked(known.ticket_id, known.channel_id) as ticket:
        overdue = overdue_runs().filter(id=known.id)
        if run := overdue.first():
            out_of_time = overdue.filter(deadline_at__lte=Now()).exists()
            end_run(ticket, run, Failure.TIME_SPENT if out_of_time else EXPIRED)


def unconfirmed_runs() -> Runs:
    """Revoked for half a lease, and still not seen gone."""
    return Run.objects.revoked().filter(
        revoked_at__lt=from_now(-settings.LEASE_SECONDS / 2), round__unconfirmed=False
    )


def show_unconfirmed(known: Run) -> None:
    with ticket_locked(known.ticket_id, known.channel_id) as ticket:
        if unconfirmed_runs().filter(id=known.id).exists():
            change(ticket.round, unconfirmed=True)
            note(ticket, "unconfirmed", run=known.id, host=known.host)
            show_card(ticket)
