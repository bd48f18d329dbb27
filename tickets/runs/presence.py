"""What a live worker may do. Each write checks its epoch in the transaction that makes it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from channels_app.compiled import Select
from tickets.clock import from_now
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import Caller
from tickets.gateway.models import ModelCall
from tickets.lifecycle.context import caller_for
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.rows import change
from tickets.runs.briefing import follow_ups_for, start_for
from tickets.runs.events import Numbered, record_event
from tickets.runs.models import Run, digest, still_live
from tickets.runs.tools.table import look_up, needs_look_up
from workers.protocol import Answer, FollowUp, Start


class Revoked(Exception):
    pass


def live_run(token: str) -> Run | None:
    return _with_digest.first(token_digest=digest(token))


@Select
def _with_digest(*, token_digest: str) -> QuerySet[Run]:
    found = Run.objects.live().filter(token_digest=token_digest)
    return found.select_related("ticket__card", "ticket__channel", "round")


def caller_of(token: str) -> Caller | None:
    """The gateway serves a run only from its start until it is revoked."""
    run = live_run(token)
    if run is None or run.ticket.script:
        return None
    run.ticket.round = run.round
    try:
        return caller_for(run.ticket, ModelCall.Role.EXECUTOR, run.id)
    except ModelError:
        return None


def confirm(run: Run, epoch: int) -> Start | None:
    """Let a worker that holds the folder's lock begin. None until the opening checkpoint stands."""
    with _while_live(run) as (_, run):
        if epoch != (run.epoch or 0):
            raise Revoked
        if run.opening_id is None:
            return None
        change(
            run,
            connected_at=run.connected_at or Now(),
            expires_at=from_now(settings.LEASE_SECONDS),
            check_due_at=from_now(settings.SILENCE_SECONDS),
        )
        return start_for(run)


def renew(run: Run) -> str:
    """Return what the agent is in the middle of."""
    with _while_live(run) as (_, run):
        change(run, expires_at=from_now(settings.LEASE_SECONDS))
        return run.activity


def report(run: Run, numbered: Numbered) -> Answer | None:
    found = None
    if needs_look_up(run.ticket, numbered.event):
        unanswered = Run.objects.live().filter(id=run.id, last_seq__lt=numbered.seq)
        found = look_up(run.ticket, numbered.event) if unanswered.exists() else None
    with _while_live(run) as (ticket, run):
        return record_event(ticket, run, numbered, found)


def news(run: Run, after: int) -> list[FollowUp]:
    """The follow-ups beyond that id."""
    if not still_live(run_id=run.id):
        raise Revoked
    return follow_ups_for(run, after)


@transaction.atomic
def note_activity(run_id: int, **fields: str) -> None:
    Run.objects.filter(id=run_id).update(check_due_at=from_now(settings.SILENCE_SECONDS), **fields)


@contextmanager
def _while_live(known: Run) -> Iterator[tuple[Ticket, Run]]:
    with ticket_locked(known.ticket_id, known.channel_id) as ticket:
        run = still_live.first(run_id=known.id)
        if run is None:
            raise Revoked
        run.ticket, run.round = ticket, ticket.round
        yield ticket, run
