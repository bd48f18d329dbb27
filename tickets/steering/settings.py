"""Changing the agent's rules. Each change is written to the audit log."""

from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import validate_domain_name
from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel
from tickets.leases.rules import channel_locked
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import JOBS, audit, ticket_locked
from tickets.lifecycle.states import OPEN
from tickets.lifecycle.waiting import reconsider, show_pause
from tickets.policy.models import ChannelPolicy
from tickets.policy.rules import Rules, workspace_policy
from tickets.runs.aftermath import PAUSED
from tickets.runs.events import end_run
from tickets.runs.models import Run

# Whoever may delegate in a channel can change these. The rest is for admins.
TEAM_FIELDS = ("instructions", "memory", "approve_plans", "parallel_reading", "web_open")


def require_admin(actor: Member) -> None:
    if not actor.is_admin:
        raise PermissionDenied(_("Only an admin can change this. Ask one to do it."))


def change_workspace_policy(actor: Member, **fields: Any) -> None:
    require_admin(actor)
    if "web_hosts" in fields:
        fields["web_hosts"] = _hosts(fields["web_hosts"])
    with transaction.atomic():
        changed = _apply(workspace_policy(actor.workspace_id), fields)
        if changed:
            audit(actor, "settings_changed", None, **changed)
    if "paused" in changed:
        _follow_pause(actor.workspace_id)


def change_channel_policy(actor: Member, channel_id: int, **fields: Any) -> None:
    rules = Rules(access_channel(actor, channel_id))
    with channel_locked(channel_id):
        require_delegator(actor, rules)
        was_listening = rules.channel.listening
        changed = _apply(rules.channel, fields)
        if changed.keys() - TEAM_FIELDS:
            require_admin(actor)
        if (was_listening, changed.get("listening")) == ("off", ChannelPolicy.Listening.AUTO):
            advice = _("Start with Observe, and pick Auto once you have seen what it would do.")
            raise ValidationError({"listening": advice})
        if changed:
            audit(actor, "settings_changed", channel_id=channel_id, **changed)


def _apply(policy: Model, fields: dict[str, Any]) -> dict[str, str]:
    """Return what changed, in short."""
    typed = {k: v.replace("\r\n", "\n") if isinstance(v, str) else v for k, v in fields.items()}
    changed = {name: value for name, value in typed.items() if getattr(policy, name) != value}
    vars(policy).update(changed)
    policy.clean_fields(exclude=["workspace", "channel"])
    policy.save(update_fields=None if policy._state.adding else list(changed))
    return {name: str(value)[:200] for name, value in changed.items()}


def _hosts(text: str) -> str:
    hosts = [each.removeprefix("*.") for each in text.lower().replace(",", " ").split()]
    for host in hosts:
        try:
            validate_domain_name(host)
        except ValidationError:
            advice = _("%(host)s is not a site's name. Leave out https:// and any path.")
            raise ValidationError({"web_hosts": advice % {"host": host}}) from None
    return "\n".join(host.encode("idna").decode() for host in hosts)


def _follow_pause(workspace_id: int) -> None:
    """A paused run is ended, and later resumes its conversation; that costs it no resume."""
    tickets = Ticket.objects.filter(channel__workspace_id=workspace_id, state__in=OPEN)
    for ticket_id, channel_id in tickets.order_by("id").values_list("id", "channel_id"):
        with ticket_locked(ticket_id, channel_id) as ticket:
            run = Run.objects.live().filter(ticket=ticket).first()
            if run and ticket.rules.workspace.paused:
                end_run(ticket, run, PAUSED)
            show_pause(ticket) if ticket.state in JOBS else reconsider(ticket)
