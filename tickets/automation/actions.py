"""What people do to automations. Whoever saves or resumes one takes over its mandate."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.models import Attachment
from channels_app.rooms.access import visible_channels
from tickets.automation import firing, mandates
from tickets.automation.launching import check_web, find_workflow
from tickets.automation.models import Automation, new_salt
from tickets.automation.schedules import check_schedule, next_due
from tickets.automation.workflows import channel_to_direct, fill_in
from tickets.github.models import GitHubEvent, Repository
from tickets.intake.models import Trigger
from tickets.leases.rules import channel_locked
from tickets.lifecycle.history import audit
from tickets.lifecycle.models import Ticket
from tickets.rows import change

MAX_A_CHANNEL = 100


def visible_automations(member: Member) -> QuerySet[Automation]:
    near = Automation.objects.filter(channel__in=visible_channels(member))
    return near.select_related("channel", "owner__user")


def access_automation(member: Member, automation_id: int) -> Automation:
    return get_object_or_404(visible_automations(member), id=automation_id)


def files_in(channel_id: int, ids: list[int]) -> QuerySet[Attachment]:
    """Those that were sent there, and have not been deleted with their message since."""
    return Attachment.objects.filter(id__in=ids, channel=channel_id).exclude(message=None)


def create_automation(actor: Member, channel_id: int, **fields: Any) -> Automation:
    channel = channel_to_direct(actor, channel_id)
    with channel_locked(channel.id):
        if channel.automations.count() >= MAX_A_CHANNEL:
            advice = _("A channel can have %(limit)s automations. Delete one first.")
            raise ValidationError(advice % {"limit": MAX_A_CHANNEL})
        automation = Automation(channel=channel, secret_salt=new_salt())
        _save(actor, automation, fields)
        audit(actor, "automation_saved", channel_id=channel.id, name=automation.name)
    return automation


def change_automation(actor: Member, automation_id: int, **fields: Any) -> None:
    with _directed(actor, automation_id, "automation_saved") as automation:
        _save(actor, automation, fields)


def pause_automation(actor: Member, automation_id: int) -> None:
    with _directed(actor, automation_id, "automation_paused") as automation:
        mandates.pause(automation, Automation.Pause.PERSON)


def resume_automation(actor: Member, automation_id: int) -> None:
    """From the next time on: nothing is made up for the pause."""
    with _directed(actor, automation_id, "automation_resumed") as automation:
        if automation.paused:
            change(automation, owner=actor, paused="")
            change(automation, due_at=next_due(automation))


def replace_secret(actor: Member, automation_id: int) -> None:
    with _directed(actor, automation_id, "automation_rekeyed") as automation:
        change(automation, owner=actor, secret_salt=new_salt())


def delete_automation(actor: Member, automation_id: int) -> None:
    """A run that has begun goes on."""
    with _directed(actor, automation_id, "automation_deleted") as automation:
        automation.delete()


def run_automation(actor: Member, automation_id: int) -> Ticket:
    known = access_automation(actor, automation_id)
    channel_to_direct(actor, known.channel_id)
    with firing.automation_locked(known) as automation:
        if firing.open_ticket_of(automation):
            raise ValidationError(_("Its last run has not ended yet."))
        if mandates.check_mandate(automation):
            audit(actor, "automation_run", channel_id=known.channel_id, name=automation.name)
            return firing.run(
                automation, Trigger.Source.HAND, str(uuid.uuid4()), pressed_by=actor.name
            )
    # Outside the transaction, so that a pause which the check has just made stands.
    raise ValidationError(_("This automation is paused. Resume it first."))


@contextmanager
def _directed(actor: Member, automation_id: int, event: str) -> Iterator[Automation]:
    known = access_automation(actor, automation_id)
    channel_to_direct(actor, known.channel_id)
    with firing.automation_locked(known) as automation:
        yield automation
        audit(actor, event, channel_id=known.channel_id, name=automation.name)


def _save(actor: Member, automation: Automation, fields: dict[str, Any]) -> None:
    assert actor.user
    fill_in(automation, fields | {"owner": actor})
    if not automation.request.strip():
        raise ValidationError({"request": _("Say what AXIT should do each time.")})
    _check_files(automation, fields.get("files", []))
    automation.script = ""
    if automation.workflow:
        workflow = find_workflow(automation.channel, automation.workflow)
        automation.script = workflow.script
        if workflow.writes and not automation.may_write:
            advice = _("This workflow changes the folder. Allow that, or choose another.")
            raise ValidationError({"may_write": advice})
        automation.may_write = workflow.writes
    check_web(automation.channel, bool(fields.get("web_open")))
    if automation.github_event != GitHubEvent.Kind.ISSUE_LABELLED:
        automation.github_label = ""
    connected = Repository.objects.filter(channel=automation.channel)
    if automation.starts == Automation.Start.GITHUB and not connected.exists():
        raise ValidationError({"starts": _("Connect this channel to a GitHub repository first.")})
    automation.time_zone = automation.time_zone or str(actor.user.zone)
    check_schedule(automation)
    automation.due_at = next_due(automation)
    automation.save()


def _check_files(automation: Automation, given: list[int]) -> None:
    if files_in(automation.channel_id, given).count() != len(given):
        raise ValidationError({"files": _("Choose files that were sent in this channel.")})
