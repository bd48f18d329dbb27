"""A task runs on its requester's authority, and so does not outlast it."""

from typing import Any

from channels_app.accounts.models import Member
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.rounds import stop
from tickets.lifecycle.states import OPEN


def stop_tickets_of(member: Member, actor: Member, **_signal: Any) -> None:
    """Also where the admin cannot see them, and so could never stop them. Others may retry."""
    tickets = Ticket.objects.filter(requester=member, state__in=OPEN, parent=None)
    # Newest first, or stopping one would give its turn to the next.
    for ticket_id, channel_id in tickets.order_by("channel", "-id").values_list("id", "channel"):
        with ticket_locked(ticket_id, channel_id) as ticket:
            stop(ticket, actor)
