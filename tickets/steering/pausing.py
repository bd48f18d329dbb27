"""Bringing tickets in step with *Pause all agents*. The sweep does what a crash left undone."""

from django.db.models import Q, QuerySet

from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import JOBS, ticket_locked
from tickets.lifecycle.states import OPEN, Hold
from tickets.lifecycle.waiting import reconsider, show_pause
from tickets.policy.rules import paused_workspaces
from tickets.runs.aftermath import PAUSED
from tickets.runs.events import end_run
from tickets.runs.models import Run


def out_of_step_with_pause() -> QuerySet[Ticket]:
    out_of_step = Q(channel__workspace__in=paused_workspaces()) ^ Q(hold=Hold.PAUSE)
    return Ticket.objects.filter(out_of_step, state__in=OPEN).only("channel_id").order_by("id")


def follow_pause(known: Ticket) -> None:
    """A paused run is ended, and later resumes its conversation; that costs it no resume."""
    with ticket_locked(known.id, known.channel_id) as ticket:
        run = Run.objects.live().filter(ticket=ticket).first()
        if run and ticket.rules.workspace.paused:
            end_run(ticket, run, PAUSED)
        if ticket.state in JOBS:
            show_pause(ticket)
        else:
            reconsider(ticket)
