"""Opening a ticket that no message asked for. A card of the agent's stands for the request."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from channels_app.accounts.models import Member
from channels_app.messages.actions import post_message
from channels_app.rooms.models import Channel
from channels_app.text import validate_storable
from tickets.automation.models import MAX_REQUEST_CHARS, Workflow
from tickets.automation.workflows import channel_to_direct, workflows_in
from tickets.intake.models import Trigger
from tickets.intake.triggers import open_ticket
from tickets.leases.rules import channel_locked
from tickets.lifecycle.models import Mandate, Ticket
from tickets.planning.accepting import accept
from tickets.planning.plan import Plan
from tickets.policy.models import WorkspacePolicy
from tickets.policy.rules import workspace_policy
from tickets.text import storable

CARD = "automation"
MAX_EXCERPT_CHARS = 300


@dataclass(frozen=True)
class Errand:
    name: str
    request: str
    workflow: str
    script: str
    may_write: bool
    web_open: bool
    files: Sequence[int] = ()


def start_workflow(
    actor: Member,
    channel_id: int,
    key: str,
    input: str,
    web_open: bool = False,
    client_id: str = "",
) -> Ticket:
    """Starting again under the same `client_id` returns the first ticket."""
    channel = channel_to_direct(actor, channel_id)
    workflow = find_workflow(channel, key)
    validate_storable(input + client_id)
    if not 0 < len(input.strip()) <= MAX_REQUEST_CHARS:
        advice = _("Say what it should work on, in at most %(limit)s characters.")
        raise ValidationError({"input": advice % {"limit": f"{MAX_REQUEST_CHARS:,}"}})
    check_web(channel, web_open)
    errand = Errand(workflow.name, input.strip(), key, workflow.script, workflow.writes, web_open)
    source_id = f"{channel.id}:{actor.id}:{client_id or uuid.uuid4()}"
    with channel_locked(channel.id):
        trigger, is_new = store_trigger(Trigger.Source.HAND, source_id, channel, actor)
        return launch(trigger, errand) if is_new else trigger.ticket


def find_workflow(channel: Channel, key: str) -> Workflow:
    if workflow := workflows_in(channel).get(key):
        return workflow
    raise ValidationError({"workflow": _("There is no such workflow in this channel.")})


def may_open_web(channel: Channel) -> bool:
    return workspace_policy(channel.workspace_id).web == WorkspacePolicy.Web.ASK


def check_web(channel: Channel, wanted: bool) -> None:
    if wanted and not may_open_web(channel):
        raise ValidationError({"web_open": _("This workspace does not let people open the web.")})


def store_trigger(
    source: Trigger.Source, source_id: str, channel: Channel, author: Member
) -> tuple[Trigger, bool]:
    fields = {"channel": channel, "author": author, "admission": Trigger.Admission.EXPLICIT}
    return Trigger.objects.get_or_create(source=source, source_id=source_id, defaults=fields)


def launch(
    trigger: Trigger, errand: Errand, postscripts: Sequence[str] = (), **shown: Any
) -> Ticket:
    """Inside `channel_locked`, under the mandate of the trigger's author."""
    assert trigger.author
    channel, request = trigger.channel, "\n\n".join([errand.request, *postscripts])
    data = {
        "name": errand.name,
        "excerpt": storable(errand.request, MAX_EXCERPT_CHARS),
        "request": errand.request,
        "workflow": errand.workflow,
        "attachment_ids": list(errand.files),
        "by": trigger.author.name,
        "source": trigger.source,
        "web_open": errand.web_open,
        "url": reverse("automations", args=[channel.id]),
    }
    agent = agent_of(channel.workspace_id)
    card = post_message(agent, channel, errand.name, kind=CARD, data=data | shown)
    rights = {"may_write": errand.may_write, "web_open": errand.web_open}
    ticket = open_ticket(trigger, card, request=request, script=errand.script, **rights)
    if errand.script:  # the script is the plan
        accept(ticket, Plan(errand.name, steps=[]), Mandate.Basis.EXPLICIT)
    return ticket
