"""A job's claim on its ticket. However often a job is sent, one attempt works and one finishes."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from channels_app.compiled import Update
from channels_app.rooms.models import Channel
from tickets.clock import from_now, job_seconds
from tickets.failures import Failure
from tickets.gateway.asking import Abandoned
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import load, ticket_locked
from tickets.lifecycle.rounds import fail
from tickets.lifecycle.states import State
from tickets.policy.rules import paused_workspaces

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    ticket: Ticket  # as it was when claimed

    @transaction.atomic
    def renew(self) -> bool:
        mine = Ticket.objects.filter(id=self.ticket.id, attempt=self.ticket.attempt)
        return bool(mine.update(due_at=from_now(job_seconds())))

    @contextmanager
    def finishing(self) -> Iterator[Ticket]:
        """Raises Abandoned if the ticket was stopped, or another attempt took it over."""
        with ticket_locked(self.ticket.id, self.ticket.channel_id) as ticket:
            if ticket.attempt != self.ticket.attempt:
                raise Abandoned
            yield ticket


def due_tickets() -> QuerySet[Ticket]:
    channels = Channel.objects.filter(workspace__in=paused_workspaces()).values("id")
    return Ticket.objects.filter(due_at__lte=Now()).exclude(channel__in=channels)


def do_job(ticket_id: int, state: State, work: Callable[[Attempt], None]) -> None:
    """A fault in AXIT itself ends the ticket, which would otherwise try again for ever."""
    attempt = _claim(ticket_id, state)
    if attempt is None:
        return
    with suppress(Abandoned):
        try:
            work(attempt)
        except (Abandoned, OperationalError, InterfaceError):
            raise
        except Exception as error:
            logger.exception("ticket=%s met a fault", ticket_id)
            with attempt.finishing() as ticket:
                fail(ticket, Failure.INTERNAL, type(error).__name__)


@transaction.atomic
def _claim(ticket_id: int, state: State) -> Attempt | None:
    claimed = _take(state, job_seconds(), ticket_id=ticket_id)
    return Attempt(load(ticket_id)) if claimed else None


@Update
def _take(
    state: State, seconds: float, *, ticket_id: int
) -> tuple[QuerySet[Ticket], dict[str, Any]]:
    due = due_tickets().filter(id=ticket_id, state=state)
    return due, {"due_at": from_now(seconds), "attempt": F("attempt") + 1}
