"""Keeping workflows: a channel's own, and the workspace's catalogue."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.access import require_admin
from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel, refuse_if_archived, visible_channels
from channels_app.rooms.models import Channel
from channels_app.text import validate_storable
from tickets.automation.catalogue import built_in_workflows
from tickets.automation.models import Automation, Workflow
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.history import audit
from tickets.policy.rules import Rules


def visible_workflows(member: Member) -> QuerySet[Workflow]:
    near = Q(channel=None) | Q(channel__in=visible_channels(member))
    return Workflow.objects.filter(near, workspace_id=member.workspace_id)


def access_workflow(member: Member, workflow_id: int) -> Workflow:
    return get_object_or_404(visible_workflows(member), id=workflow_id)


def workflows_in(channel: Channel) -> dict[str, Workflow]:
    """All that can be started there, by key."""
    near = Q(channel=None) | Q(channel=channel)
    stored = Workflow.objects.filter(near, workspace_id=channel.workspace_id).order_by("name")
    return {each.key: each for each in (*stored, *built_in_workflows())}


def channel_to_direct(actor: Member, channel_id: int) -> Channel:
    """A channel in which this person may give the agent work now."""
    channel = access_channel(actor, channel_id)
    require_delegator(actor, Rules(channel))
    refuse_if_archived(actor, channel)
    return channel


def create_workflow(actor: Member, channel_id: int | None, **fields: Any) -> Workflow:
    """With no channel, it joins the workspace's catalogue."""
    workflow = Workflow(workspace_id=actor.workspace_id, channel_id=channel_id)
    _save(actor, workflow, fields)
    return workflow


def change_workflow(actor: Member, workflow_id: int, **fields: Any) -> None:
    _save(actor, access_workflow(actor, workflow_id), fields)


@transaction.atomic
def delete_workflow(actor: Member, workflow_id: int) -> None:
    workflow = access_workflow(actor, workflow_id)
    _require_keeper(actor, workflow)
    audit(actor, "workflow_deleted", channel_id=workflow.channel_id, name=workflow.name)
    workflow.delete()


def fill_in(row: Model, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if isinstance(value, str):
            validate_storable(value)
            value = " ".join(value.split()) if name == "name" else value.replace("\r\n", "\n")
        setattr(row, name, value)
    row.clean_fields()


@transaction.atomic
def _save(actor: Member, workflow: Workflow, fields: dict[str, Any]) -> None:
    _require_keeper(actor, workflow)
    fill_in(workflow, fields)
    _check_syntax(workflow.script)
    workflow.save()
    # Other people's automations keep the script that they authorised.
    Automation.objects.filter(workflow=workflow.key, owner=actor).update(script=workflow.script)
    audit(actor, "workflow_saved", channel_id=workflow.channel_id, name=workflow.name)


def _require_keeper(actor: Member, workflow: Workflow) -> None:
    if workflow.channel_id is None:
        require_admin(actor)
    else:
        channel_to_direct(actor, workflow.channel_id)


def _check_syntax(script: str) -> None:
    """The code that this makes is thrown away, unrun."""
    try:
        compile(script, "workflow", "exec", dont_inherit=True)
    except SyntaxError as error:
        fault = _("Line %(line)s: %(fault)s") % {"line": error.lineno, "fault": error.msg}
        raise ValidationError({"script": fault}) from None
    except (RecursionError, MemoryError):
        raise ValidationError({"script": _("This script is nested too deeply.")}) from None
