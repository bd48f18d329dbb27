"""The one timer. Every second it finds what is due, so no lost message can strand a ticket."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.db.models.functions import Now

from channels_app.push import outbox
from tickets.judges import supervisor
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import JOBS
from tickets.runs import expiry
from tickets.wakeups import wake_job

logger = logging.getLogger(__name__)

Row = TypeVar("Row")


def sweep() -> None:
    expiry.forgive_outage()
    _for_each(expiry.overdue_runs(), expiry.revoke_if_overdue)
    _for_each(expiry.unconfirmed_runs(), expiry.show_unconfirmed)
    supervisor.drop_dead_checks()
    for run in supervisor.silent_runs():
        wake_job("supervise", run.id)
    due = Ticket.objects.filter(state__in=JOBS, due_at__lte=Now())
    for ticket_id, state in due.values_list("id", "state"):
        wake_job(JOBS[state], ticket_id)
    outbox.wake_due()


def take_over_jobs() -> None:
    """For a process that alone runs jobs: any claim that it finds at its start is a dead one's."""
    Ticket.objects.filter(state__in=JOBS).update(due_at=Now())


def _for_each(rows: Iterable[Row], act: Callable[[Row], None]) -> None:
    for row in rows:
        try:
            act(row)
        except Exception:
            logger.exception("The sweep passes over %r", row)
