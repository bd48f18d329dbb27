"""What people do to a ticket. Pressing a button twice is the same as pressing it once."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.messages.actions import update_card
from tickets.leases import rules as leases
from tickets.lifecycle.access import access_ticket, may_delegate
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import change, move, note, ticket_locked
from tickets.lifecycle.rounds import end, open_round, queue_for_run
from tickets.lifecycle.states import OPEN, RETRIABLE, State


def stop_ticket(actor: Member, ticket_id: int) -> None:
    with ticket_locked(ticket_id, _steerable(actor, ticket_id).channel_id) as ticket:
        if ticket.state not in OPEN or ticket.round.stopped_by_id:
            return None
        change(ticket.round, stopped_by=actor)
        if ticket.state != State.RUNNING:
            return end(ticket, State.STOPPED, actor=actor)
        # The runner ends the ticket once the sandbox is confirmed gone.
        leases.revoke(ticket.round.claim)
        note(ticket, "stop_asked", actor=actor)
        show_card(ticket)


def retry_ticket(actor: Member, ticket_id: int) -> None:
    """A new round at the back of the queue, under the same plan if there is one."""
    with ticket_locked(ticket_id, _steerable(actor, ticket_id).channel_id) as ticket:
        last = ticket.round
        if ticket.state in OPEN and last.number > 1:
            return None
        if ticket.state not in RETRIABLE:
            raise ValidationError(_("Only a failed, stopped or incomplete task can be retried."))
        if last.result:
            spent = last.result.data | {"can_retry": False}
            update_card(last.result, text=last.result.text, data=spent)
        has_run = ticket.rounds.exclude(started_at=None).exists()
        open_round(ticket, last.number + 1, Round.Cause.RETRY if has_run else Round.Cause.FIRST)
        note(ticket, "retried", actor=actor)
        if ticket.title:
            return queue_for_run(ticket)
        move(ticket, State.PLANNING, actor=actor)
        if ticket.card:
            show_card(ticket)


def _steerable(actor: Member, ticket_id: int) -> Ticket:
    ticket = access_ticket(actor, ticket_id)
    if not may_delegate(actor):
        raise PermissionDenied(_("Guests cannot stop or retry a task. Ask a member to do it."))
    return ticket
