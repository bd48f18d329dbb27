"""Taking a proposal from an agent or a script. Everything here runs inside `ticket_locked`."""

from typing import Any

from django.db.models.functions import Now
from django.utils import translation

from channels_app.compiled import where
from tickets.github.connecting import repository_of
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.states import State as TicketState
from tickets.proposals.checks import check, open_pull_requests, reachable_channels
from tickets.proposals.kinds import (
    KINDS,
    Mode,
    checked_payload,
    comma_separated,
    rule_for,
    write_policy,
)
from tickets.proposals.models import Proposal, Type, Webhook
from tickets.proposals.outcomes import settle
from tickets.proposals.reasons import NotAllowed, Reason
from tickets.proposals.screening import holds_secret
from tickets.text import storable
from tickets.wakeups import wake_job

State = Proposal.State

MAX_REFUSALS_KEPT = 200  # a round
MAX_CHANNELS_OFFERED = 100


def propose(
    by: Ticket,
    type: str,
    payload: dict[str, Any],
    depends_on: list[str],
    *,
    replaces: str = "",
    key: str = "",
) -> Proposal:
    """The answer may be a refused one. With `replaces`, an earlier one is changed in place."""
    ticket = by.root
    if key and (earlier := _made_before(ticket, key)):
        return earlier
    own = {"ticket": ticket, "round": ticket.round, "child": by if by.parent_id else None}
    proposal = Proposal(**own, key=key, type=storable(type, 40), payload={}, due_at=Now())
    try:
        proposal.payload = checked_payload(type, payload)
        named = [each for each in [proposal.payload.get("number")] if isinstance(each, str)]
        proposal.depends_on = sorted({*depends_on, *named})
        if replaces:
            replaced = Proposal.objects.filter(**own, own="", name=replaces, state=State.PROPOSED)
            if not (old := replaced.first()):
                raise NotAllowed(Reason.MALFORMED, f"You have no proposal {replaces} to replace.")
            proposal.id, proposal.name, proposal.created_at = old.id, old.name, old.created_at
        proposal.target = check(proposal, write_policy(ticket.channel_id))
    except NotAllowed as refusal:
        payload = {} if holds_secret(ticket, proposal.payload) else proposal.payload
        refused = Proposal(**own, key=key, type=proposal.type, payload=payload, due_at=Now())
        refused.state, refused.reason = State.REFUSED, refusal.reason
        refused.detail = storable(refusal.detail, 500)
        if ticket.round.proposals.filter(state=State.REFUSED).count() < MAX_REFUSALS_KEPT:
            refused.save()
        return refused
    proposal.save()
    _withdraw_superseded(proposal)
    return proposal


def say_on_github(ticket: Ticket, own: Proposal.Own, number: int, body: str) -> None:
    """It passes the same gate, under no cap."""
    if repository := repository_of(ticket.channel_id):
        proposal = Proposal.objects.create(
            ticket=ticket,
            round=ticket.round,
            own=own,
            type=Type.ADD_COMMENT,
            payload={"number": number, "body": storable(body, 50_000)},
            target=repository.url,
            due_at=Now(),
        )
        wake_job("propose", proposal.id)


def refusal_of(proposal: Proposal) -> str:
    with translation.override("en"):
        return f"{Reason(proposal.reason).label} {proposal.detail}".strip()


def caps(channel_id: int) -> dict[str, int]:
    """By type, how many an agent may propose there. One that is off or has no target is absent."""
    policy, repository = write_policy(channel_id), repository_of(channel_id)
    has_webhooks = bool(where(Webhook, channel=channel_id))
    rules = {
        name: rule_for(policy, name)
        for name, kind in KINDS.items()
        if (repository or not kind.on_github) and (has_webhooks or name != Type.CALL_WEBHOOK)
    }
    return {name: rule["cap"] for name, rule in rules.items() if rule["mode"] != Mode.OFF}


def allowance(ticket: Ticket) -> dict[str, Any]:
    """What an agent is told of the writes that it may propose, and of its earlier ones."""
    channel_id, repository = ticket.channel_id, repository_of(ticket.channel_id)
    webhooks = where(Webhook, channel=channel_id)
    its_own = repository and open_pull_requests(channel_id).filter(ticket=ticket.root)
    told = {
        "github_repository": repository and repository.name,
        "caps": caps(channel_id),
        "allowed_labels": comma_separated(write_policy(channel_id).allowed_labels),
        "webhooks": [{"name": each.name, "purpose": each.purpose} for each in webhooks],
        "channels": list(reachable_channels(ticket).values("id", "name")[:MAX_CHANNELS_OFFERED]),
        "your_open_pull_request": its_own and {"number": its_own[0].number},
        "proposed_so_far": proposed_so_far(ticket.root),
    }
    return {name: value for name, value in told.items() if value}


def proposed_so_far(ticket: Ticket) -> list[dict[str, Any]]:
    made = ticket.proposals.filter(own="").exclude(state=State.REFUSED).order_by("-id")[:20]
    return [
        {
            "id": each.name,
            "type": each.type,
            "state": each.state,
            "about": storable(str(each.payload), 500),
            "outcome": each.url or (each.reason and refusal_of(each)),
        }
        for each in reversed(made)
    ]


def _made_before(ticket: Ticket, key: str) -> Proposal | None:
    """A replay gets the same answer. A Retry proposes again only what has not been let through."""
    earlier = ticket.proposals.filter(key=key).order_by("id").last()
    if earlier and (
        earlier.round_id == ticket.round.id
        or earlier.state in (State.APPROVED, State.APPLIED)
        or earlier.sent_at
    ):
        return earlier
    return None


def _withdraw_superseded(proposal: Proposal) -> None:
    """Or a person could approve both what a failed round left and what its Retry made."""
    undecided = proposal.ticket.proposals.filter(
        type=proposal.type, own="", state__in=(State.PROPOSED, State.WAITING)
    ).exclude(round=proposal.round)
    # A later commit holds an earlier one's changes too, however that round ended.
    if proposal.type not in (Type.CREATE_PULL_REQUEST, Type.PUSH_TO_PULL_REQUEST):
        undecided = undecided.exclude(round__ended_as=TicketState.DONE)
    for each in undecided:
        settle(each, State.WITHDRAWN, Reason.SUPERSEDED)
