from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels
from tickets.lifecycle.models import Ticket


def may_delegate(member: Member) -> bool:
    """Whether this person may start, stop and retry the agent's work."""
    return not member.is_bot and not member.is_guest


def visible_tickets(member: Member) -> QuerySet[Ticket]:
    return Ticket.objects.filter(channel__in=visible_channels(member), listed=True)


def access_ticket(member: Member, ticket_id: int) -> Ticket:
    return get_object_or_404(visible_tickets(member), id=ticket_id)
