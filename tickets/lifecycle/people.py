"""Who is told about a ticket."""

from django.db.models import Q

from channels_app.accounts.models import Member
from channels_app.rooms.access import people_in
from tickets.lifecycle.models import Ticket


def followers(ticket: Ticket) -> list[Member]:
    """Its requester and those who steered it, as far as they may still read it."""
    steered = Q(id__in=ticket.replies.filter(steers=True).values("author"))
    return list(people_in(ticket.channel).filter(steered | Q(id=ticket.requester_id or 0)))


def deciders(ticket: Ticket, admins_only: bool) -> list[Member]:
    """Its followers who may answer; if there are none, the admins."""

    def may_answer(member: Member) -> bool:
        return member.is_admin if admins_only else ticket.rules.may_delegate(member)

    admins = people_in(ticket.channel).filter(role=Member.Role.ADMIN)
    return list(filter(may_answer, followers(ticket))) or list(admins)
