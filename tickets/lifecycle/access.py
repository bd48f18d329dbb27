from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels
from tickets.lifecycle.models import Ticket
from tickets.policy.rules import Rules


def visible_tickets(member: Member) -> QuerySet[Ticket]:
    return Ticket.objects.filter(channel__in=visible_channels(member), listed=True)


def access_ticket(member: Member, ticket_id: int) -> Ticket:
    return get_object_or_404(visible_tickets(member), id=ticket_id)


def require_delegator(member: Member, rules: Rules) -> None:
    if not rules.may_delegate(member):
        raise PermissionDenied(_("You may not direct AXIT's work here. Ask someone who may."))
