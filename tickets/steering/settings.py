"""Changing the agent's rules. Each change is written to the audit log."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _

from channels_app.accounts.access import require_admin
from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel
from tickets.leases.rules import channel_locked
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.history import audit
from tickets.policy.hosts import validate_hosts
from tickets.policy.models import ChannelPolicy
from tickets.policy.rules import Rules, workspace_policy
from tickets.steering.pausing import follow_pause, out_of_step_with_pause

# Whoever may delegate in a channel can change these. The rest is for admins.
TEAM_FIELDS = ("instructions", "memory", "approve_plans", "parallel_reading", "web_open")


def change_workspace_policy(actor: Member, **fields: Any) -> None:
    require_admin(actor)
    if "web_hosts" in fields:
        fields["web_hosts"] = _hosts(fields["web_hosts"])
    with transaction.atomic():
        changed = _apply(workspace_policy(actor.workspace_id), fields)
        if changed:
            audit(actor, "settings_changed", None, **changed)
    if "paused" in changed:
        for ticket in out_of_step_with_pause().filter(channel__workspace_id=actor.workspace_id):
            follow_pause(ticket)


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
    validate_hosts(hosts, "web_hosts")
    return "\n".join(host.encode("idna").decode() for host in hosts)
