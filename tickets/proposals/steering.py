"""What people do about outside writes: approve one, try one again, set the policy."""

from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.access import visible_channels
from tickets.decisions.models import Decision
from tickets.github.connecting import administered_channel
from tickets.leases.rules import channel_locked
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.deciding import close_decision
from tickets.lifecycle.history import audit, note
from tickets.policy.hosts import validate_hosts
from tickets.proposals.kinds import KINDS, comma_separated, write_policy
from tickets.proposals.models import Proposal, Type
from tickets.proposals.outcomes import advance, settle
from tickets.proposals.reasons import Reason
from tickets.rows import change
from tickets.wakeups import wake_job

State = Proposal.State

MAX_CAP = 100


def visible_proposals(member: Member) -> QuerySet[Proposal]:
    return Proposal.objects.filter(ticket__channel__in=visible_channels(member))


def decide_proposal(decision: Decision, actor: Member, choice: str) -> None:
    """Inside `channel_locked`, for someone who may answer the decision."""
    proposal = Proposal.objects.get(decision=decision)
    posts = choice == "approve" and proposal.type == Type.POST_MESSAGE
    if posts and not visible_channels(actor).filter(id=proposal.payload["channel"]).exists():
        raise PermissionDenied(_("Only someone who is in that channel can approve this."))
    close_decision(decision, actor, {"choice": choice})
    proposal.decision = decision
    if choice == "reject":
        return settle(proposal, State.REJECTED)
    advance(proposal, State.APPROVED)
    wake_job("propose", proposal.id)


def retry_proposal(actor: Member, name: str) -> None:
    """It passes the gate again, and so does whatever it had blocked."""
    ticket = get_object_or_404(visible_proposals(actor), name=name).ticket
    with channel_locked(ticket.channel_id):
        require_delegator(actor, ticket.rules)
        proposal = ticket.proposals.get(name=name)
        if proposal.state != State.FAILED:
            raise ValidationError(_("Only a write that failed can be tried again."))
        # Nobody can look up whether a webhook was called, so the person's word is taken.
        sent_at = None if proposal.type == Type.CALL_WEBHOOK else proposal.sent_at
        change(proposal, waits=0, sent_at=sent_at)
        advance(proposal, State.APPROVED if proposal.outgoing else State.PROPOSED)
        for blocked in ticket.proposals.filter(state=State.BLOCKED, reason=Reason.PREREQUISITE):
            advance(blocked, State.PROPOSED)
        note(ticket, "write_retried", actor=actor, proposal=name)
        wake_job("propose", proposal.id)


def change_write_policy(actor: Member, channel_id: int, **fields: Any) -> None:
    """`rules` may name only some types, each with only its `mode` or its `cap`."""
    administered_channel(actor, channel_id)
    with channel_locked(channel_id):
        policy = write_policy(channel_id)
        for name, rule in fields.pop("rules", {}).items():
            _check_rule(name, rule)
            fields.setdefault("rules", dict(policy.rules))[name] = policy.rules.get(name, {}) | rule
        validate_hosts(comma_separated(fields.get("link_hosts", "")), "link_hosts")
        changed = {name: value for name, value in fields.items() if getattr(policy, name) != value}
        vars(policy).update(changed)
        policy.clean_fields(exclude=["channel", "rules"])
        policy.save()
        if changed:
            audit(actor, "write_policy_changed", channel_id, **changed)


def _check_rule(name: str, rule: dict[str, Any]) -> None:
    kind = KINDS.get(name)
    if not kind or rule.get("mode", kind.mode) not in kind.modes:
        raise ValidationError(_("%(name)s cannot be set like this.") % {"name": name})
    if not 1 <= rule.get("cap", 1) <= MAX_CAP:
        raise ValidationError(_("A limit is a number from 1 to 100."))
