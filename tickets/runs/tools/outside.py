"""Tools for the world beyond the chat. The agent only proposes, and reads through the server."""

import json
from typing import Annotated, Any, Literal

import msgspec
from django.db.models import Q

from tickets.github import reading
from tickets.github.client import GitHub, GitHubError
from tickets.github.connecting import repository_of
from tickets.github.models import Subscription
from tickets.lifecycle.models import Ticket
from tickets.prompts import as_material, prompt
from tickets.proposals.kinds import ProposalName
from tickets.proposals.making import propose, refusal_of
from tickets.proposals.models import Proposal
from tickets.runs.models import Run, RunEvent
from tickets.runs.tools.base import Refused, ServerTool
from tickets.runs.tools.children import Key
from tickets.text import storable
from workers.protocol import MAX_TEXT_CHARS, Answer

MAX_READS_A_ROUND = 500  # of the 5,000 an hour that GitHub gives a token
MAX_FOLLOWED = 20

Prerequisites = Annotated[list[ProposalName], msgspec.Meta(max_length=20)]


class ProposeArguments(msgspec.Struct):
    type: str
    payload: dict[str, Any]
    depends_on: Prerequisites = []
    replaces: Annotated[str, msgspec.Meta(pattern=r"^(so_[0-9a-f]{1,20})?$")] = ""


class WorkflowProposeArguments(ProposeArguments, kw_only=True):
    key: Key


class ReadArguments(msgspec.Struct):
    what: reading.What
    number: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    state: Literal["open", "closed", "all"] = "open"
    page: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    follow: bool = False


def _propose(ticket: Ticket, run: Run, arguments: ProposeArguments) -> Answer:
    key = getattr(arguments, "key", "")
    proposal = propose(
        ticket,
        arguments.type,
        arguments.payload,
        arguments.depends_on,
        replaces=arguments.replaces,
        key=key,
    )
    if proposal.state == Proposal.State.REFUSED:
        return Answer(ok=False, text=f"Refused. {refusal_of(proposal)}")
    if key:
        return Answer(ok=True, text=json.dumps({"id": proposal.name}))
    return Answer(ok=True, text=prompt("executor_proposed", id=proposal.name))


def _look_up(ticket: Ticket, arguments: ReadArguments) -> str:
    repository, root = repository_of(ticket.channel_id), ticket.root
    if repository is None:
        raise Refused("This channel is not connected to a GitHub repository.")
    if not arguments.number and arguments.what not in reading.WITHOUT_NUMBER:
        raise Refused("Give the number of the issue or pull request.")
    runs = Run.objects.filter(Q(ticket=root) | Q(ticket__parent=root))
    runs = runs.filter(created_at__gte=root.round.opened_at)
    if RunEvent.objects.filter(run__in=runs, tool="github_read").count() >= MAX_READS_A_ROUND:
        raise Refused(f"A task may read from GitHub {MAX_READS_A_ROUND} times.")
    try:
        found = reading.read(
            GitHub(repository), arguments.what, arguments.number, arguments.state, arguments.page
        )
    except GitHubError as error:
        raise Refused(str(error)) from None
    return storable(prompt("executor_github", material=as_material(found)), MAX_TEXT_CHARS)


def _follow(ticket: Ticket, run: Run, arguments: ReadArguments) -> str:
    repository, root = repository_of(ticket.channel_id), ticket.root
    if arguments.follow and arguments.what not in reading.WITHOUT_NUMBER and repository:
        if root.subscriptions.count() >= MAX_FOLLOWED:
            raise Refused(f"A task may follow {MAX_FOLLOWED} threads.")
        root.subscriptions.get_or_create(
            repository=repository,
            number=arguments.number,
            defaults={"kind": Subscription.Kind.CONTEXT},
        )
    return ""


TOOLS = {
    "propose": ServerTool(prompt("tool_propose"), ProposeArguments, _propose),
    "github_read": ServerTool(prompt("tool_github_read"), ReadArguments, _follow, _look_up),
}
FOR_WORKFLOWS = {
    "workflow_propose": ServerTool("Propose a write.", WorkflowProposeArguments, _propose)
}
