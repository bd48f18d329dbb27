"""The one timer. Every second it finds what is due, so no lost message can strand a ticket."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.db.models.functions import Now

from channels_app.push import outbox
from tickets import retention
from tickets.automation import firing, mandates
from tickets.intake.github.fetching import due_fetches
from tickets.intake.github.polling import due_repositories
from tickets.judges import supervisor
from tickets.lifecycle.jobs import due_tickets
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.moves import JOBS, ticket_locked
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import park, reconsider
from tickets.proposals.gate import due_proposals
from tickets.rows import change
from tickets.runs import expiry
from tickets.steering.pausing import follow_pause, out_of_step_with_pause
from tickets.wakeups import wake_job

logger = logging.getLogger(__name__)

Row = TypeVar("Row")


def sweep() -> None:
    expiry.forgive_outage()
    _for_each(expiry.overdue_runs(), expiry.revoke_if_overdue)
    _for_each(expiry.unconfirmed_runs(), expiry.show_unconfirmed)
    _for_each(out_of_step_with_pause(), follow_pause)
    supervisor.drop_dead_checks()
    for run in supervisor.silent_runs():
        wake_job("supervise", run.id)
    for ticket_id, state in due_tickets().filter(state__in=JOBS).values_list("id", "state"):
        wake_job(JOBS[state], ticket_id)
    outbox.wake_due()
    _for_each(firing.due_automations(), firing.keep_schedule)
    _for_each(firing.automations_with_events(), firing.start_waiting)
    _for_each(mandates.lapsed_automations(), mandates.pause_if_lapsed)
    for proposal_id in due_proposals().order_by("id").values_list("id", flat=True):
        wake_job("propose", proposal_id)
    for repository_id in due_repositories().values_list("id", flat=True):
        wake_job("poll_github", repository_id)
    for fetch_id in due_fetches().values_list("id", flat=True):
        wake_job("bring_in", fetch_id)
    _for_each(due_tickets().filter(state=State.WAITING), _try_model_again)
    _for_each(Ticket.objects.filter(state__in=OPEN, park_at__lte=Now()), _park)
    for reply in Reply.objects.filter(state=Reply.State.RETURNED).only("id").order_by("id"):
        wake_job("readmit", reply.id)
    retention.forget_when_due()


def take_over_jobs() -> None:
    """For a process that alone runs jobs: any claim that it finds at its start is a dead one's."""
    Ticket.objects.filter(state__in=JOBS).update(due_at=Now())


def _try_model_again(known: Ticket) -> None:
    with ticket_locked(known.id, known.channel_id) as ticket:
        if (ticket.state, ticket.due_at) == (known.state, known.due_at):
            change(ticket, due_at=None)
            reconsider(ticket)


def _park(known: Ticket) -> None:
    with ticket_locked(known.id, known.channel_id) as ticket:
        if ticket.park_at == known.park_at:
            park(ticket)


def _for_each(rows: Iterable[Row], act: Callable[[Row], None]) -> None:
    for row in rows:
        try:
            act(row)
        except Exception:
            logger.exception("The sweep passes over %r", row)
