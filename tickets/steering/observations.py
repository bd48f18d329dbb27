"""Work that AXIT overheard and would have done. A person starts it or dismisses it."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from channels_app.accounts.models import Member
from channels_app.rooms.access import refuse_if_archived, visible_channels
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.deciding import refresh_decisions
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Mandate, Round
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.rounds import open_round
from tickets.planning.accepting import accept
from tickets.planning.models import Observation
from tickets.planning.plan import checked_plan
from tickets.rows import change


def visible_observations(member: Member) -> QuerySet[Observation]:
    return Observation.objects.filter(ticket__channel__in=visible_channels(member))


def start_observed(actor: Member, observation_id: int) -> None:
    _settle(actor, observation_id, Observation.State.STARTED)


def dismiss_observed(actor: Member, observation_id: int) -> None:
    _settle(actor, observation_id, Observation.State.DISMISSED)


def _settle(actor: Member, observation_id: int, state: Observation.State) -> None:
    seen = get_object_or_404(visible_observations(actor), id=observation_id)
    with ticket_locked(seen.ticket_id, seen.ticket.channel_id) as ticket:
        require_delegator(actor, ticket.rules)
        unsettled = Observation.objects.filter(id=seen.id, state=Observation.State.OPEN)
        if not unsettled.update(state=state):
            return
        refresh_decisions(ticket)
        note(ticket, f"observed_{state}", actor=actor)
        if state == Observation.State.STARTED:
            refuse_if_archived(actor, ticket.channel)
            change(ticket, requester=actor)
            open_round(ticket, ticket.round.number + 1, Round.Cause.FIRST)
            accept(ticket, checked_plan(seen.plan), Mandate.Basis.EXPLICIT)
