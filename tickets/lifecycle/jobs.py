"""A job's claim on its ticket. However often a job is sent, one attempt works and one finishes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from channels_app.rooms.models import Channel
from tickets.clock import from_now, job_seconds
from tickets.gateway.asking import Abandoned
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.states import State
from tickets.policy.models import WorkspacePolicy


@dataclass(frozen=True)
class Attempt:
    ticket: Ticket  # as it was when claimed

    @transaction.atomic
    def renew(self) -> bool:
        return bool(self._mine().update(due_at=from_now(job_seconds())))

    @contextmanager
    def finishing(self) -> Iterator[Ticket]:
        """Raises Abandoned if the ticket was stopped, or another attempt took it over."""
        with ticket_locked(self.ticket.id, self.ticket.channel_id) as ticket:
            if not self._mine().exists():
                raise Abandoned
            yield ticket

    def _mine(self) -> QuerySet[Ticket]:
        return Ticket.objects.filter(id=self.ticket.id, attempt=self.ticket.attempt)


def due_tickets() -> QuerySet[Ticket]:
    paused = WorkspacePolicy.objects.filter(paused=True).values("workspace")
    channels = Channel.objects.filter(workspace__in=paused).values("id")
    return Ticket.objects.filter(due_at__lte=Now()).exclude(channel__in=channels)


@transaction.atomic
def claim(ticket_id: int, state: State) -> Attempt | None:
    due = due_tickets().filter(id=ticket_id, state=state)
    if not due.update(due_at=from_now(job_seconds()), attempt=F("attempt") + 1):
        return None
    tickets = Ticket.objects.select_related("channel", "thread", "message", "requester__user")
    return Attempt(tickets.prefetch_related("rounds").get(id=ticket_id))
