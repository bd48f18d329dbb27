"""What people do to a ticket. Pressing a button twice is the same as pressing it once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.access import refuse_if_archived
from tickets.leases import rules as leases
from tickets.lifecycle.access import access_ticket, require_delegator
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.rounds import reopen, stop
from tickets.lifecycle.states import OPEN, RETRIABLE, WaitingFor
from tickets.lifecycle.waiting import show_queue


def stop_ticket(actor: Member, ticket_id: int) -> None:
    with _steered(actor, ticket_id) as ticket:
        stop(ticket, actor)


def retry_ticket(actor: Member, ticket_id: int) -> None:
    with _steered(actor, ticket_id) as ticket:
        if ticket.state in RETRIABLE:
            refuse_if_archived(actor, ticket.channel)
            reopen(ticket, Round.Cause.RETRY, actor)
        elif ticket.state not in OPEN or ticket.round.number == 1:
            raise ValidationError(_("Only a failed, stopped or incomplete task can be retried."))


def move_to_front(actor: Member, ticket_id: int) -> None:
    with _steered(actor, ticket_id) as ticket:
        if ticket.waiting_for != WaitingFor.FOLDER or ticket.hold:
            raise ValidationError(_("Only a task that is waiting in line can be moved."))
        leases.make_ready(ticket.claim, at_front=True)
        note(ticket, "moved_to_front", actor=actor)
        show_queue(ticket.channel_id)


@contextmanager
def _steered(actor: Member, ticket_id: int) -> Iterator[Ticket]:
    with ticket_locked(ticket_id, access_ticket(actor, ticket_id).channel_id) as ticket:
        require_delegator(actor, ticket.rules)
        yield ticket
