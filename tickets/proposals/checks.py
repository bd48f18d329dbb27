"""What code checks of a proposal: when it is made, and again just before it is sent."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from django.db.models import QuerySet

from channels_app.rooms.access import visible_channels
from channels_app.rooms.models import Channel
from tickets.github.connecting import repository_of
from tickets.github.models import Subscription
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.states import State as TicketState
from tickets.proposals.kinds import KINDS, Mode, comma_separated, rule_for
from tickets.proposals.models import UNSETTLED, Proposal, Type, Webhook, WritePolicy
from tickets.proposals.reasons import NotAllowed, Reason
from tickets.proposals.screening import holds_secret

State = Proposal.State


def check(proposal: Proposal, policy: WritePolicy) -> str:
    """Return where it goes, or raise NotAllowed."""
    ticket = proposal.ticket
    if not proposal.own:
        _check_rule(proposal, policy)
    target = _target(proposal, policy)
    if proposal.target and proposal.target != target:
        raise NotAllowed(Reason.TARGET_CHANGED)
    if holds_secret(ticket, proposal.payload):
        raise NotAllowed(Reason.SECRET)
    prerequisites(proposal)
    return target


def prerequisites(proposal: Proposal) -> list[Proposal]:
    """Those that it names. Raises NotAllowed if they can never all be applied."""
    if not proposal.depends_on:
        return []
    others = proposal.ticket.proposals.exclude(state=State.REFUSED)
    graph = dict(others.values_list("name", "depends_on")) | {proposal.name: proposal.depends_on}
    if missing := set(proposal.depends_on) - graph.keys():
        raise NotAllowed(Reason.MISSING, ", ".join(sorted(missing)))
    reached, queue = {}, [proposal.name]
    while queue:
        if (name := queue.pop()) not in reached:
            reached[name] = graph.get(name, [])
            queue += reached[name]
    try:
        TopologicalSorter(reached).prepare()
    except CycleError:
        raise NotAllowed(Reason.CYCLE) from None
    needed = list(others.filter(name__in=proposal.depends_on))
    for each in needed:
        if each.state not in (*UNSETTLED, State.APPLIED, State.STAGED):
            raise NotAllowed(Reason.PREREQUISITE, each.name)
    return needed


def reasons_to_ask(proposal: Proposal, policy: WritePolicy) -> Iterator[Reason]:
    """Why a person must approve it, apart from what is in it."""
    in_fixed_words = proposal.own in (Proposal.Own.ACKNOWLEDGEMENT, Proposal.Own.BLOCK)
    if not proposal.own and proposal.round.ended_as != TicketState.DONE:
        yield Reason.UNFINISHED
    repository = repository_of(proposal.ticket.channel_id)
    is_public = KINDS[proposal.type].on_github and repository and not repository.private
    if is_public and not policy.public_without_asking:
        yield Reason.PUBLIC
    if rule_for(policy, proposal.type)["mode"] != Mode.AUTO and not in_fixed_words:
        yield Reason.POLICY


def open_pull_requests(channel_id: int) -> QuerySet[Subscription]:
    """Those that AXIT opened. It pushes to no other branch."""
    return Subscription.objects.filter(
        repository__channel=channel_id,
        kind=Subscription.Kind.PULL_REQUEST,
        state=Subscription.State.OPEN,
    )


def reachable_channels(ticket: Ticket) -> QuerySet[Channel]:
    """Where its requester could post too."""
    everyones = Channel.objects.filter(workspace=ticket.channel.workspace_id, private=False)
    channels = visible_channels(ticket.requester) if ticket.requester else everyones
    return channels.filter(archived_at=None).exclude(id=ticket.channel_id).exclude(name="")


def _check_rule(proposal: Proposal, policy: WritePolicy) -> None:
    rule = rule_for(policy, proposal.type)
    if rule["mode"] == Mode.OFF:
        raise NotAllowed(Reason.OFF)
    counted = proposal.round.proposals.filter(type=proposal.type, own="").exclude(id=proposal.id)
    counted = counted.exclude(state__in=(State.REFUSED, State.WITHDRAWN, State.BLOCKED))
    if proposal.round.ended_at:  # under a cap that was lowered since, the earliest keep their place
        counted = counted.filter(id__lt=proposal.id)
    payloads = [proposal.payload, *counted.values_list("payload", flat=True)]
    if sum(len(each.get("labels", [None])) for each in payloads) > rule["cap"]:
        raise NotAllowed(Reason.CAP)


def _target(proposal: Proposal, policy: WritePolicy) -> str:
    ticket, payload = proposal.ticket, proposal.payload
    if proposal.type == Type.POST_MESSAGE:
        if not reachable_channels(ticket).filter(id=payload["channel"]).exists():
            raise NotAllowed(Reason.TARGET)
        return f"channel {payload['channel']}"
    if proposal.type == Type.CALL_WEBHOOK:
        webhook = Webhook.objects.filter(channel=ticket.channel_id, name=payload["name"]).first()
        if webhook is None:
            raise NotAllowed(Reason.TARGET, payload["name"])
        return f"webhook {webhook.id}"
    repository = repository_of(ticket.channel_id)
    if repository is None:
        raise NotAllowed(Reason.NO_REPOSITORY)
    if others := set(payload.get("labels", ())) - set(comma_separated(policy.allowed_labels)):
        raise NotAllowed(Reason.LABEL, ", ".join(sorted(others)))
    if proposal.type in (Type.CREATE_PULL_REQUEST, Type.PUSH_TO_PULL_REQUEST):
        _check_pull_request(proposal)
    return repository.url


def _check_pull_request(proposal: Proposal) -> None:
    ticket = proposal.ticket
    if not ticket.may_write:
        raise NotAllowed(Reason.NO_CHANGES)
    opened = open_pull_requests(ticket.channel_id)
    if proposal.type == Type.CREATE_PULL_REQUEST:
        if earlier := opened.filter(ticket=ticket).first():
            raise NotAllowed(Reason.HAS_PULL_REQUEST, f"#{earlier.number}")
    elif proposal.payload["number"] not in opened.values_list("number", flat=True):
        raise NotAllowed(Reason.TARGET, f"#{proposal.payload['number']}")
