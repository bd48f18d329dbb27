"""Answering a decision. Only a person's own click or reply does it, never a report of one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.rooms.access import Reach, channels_within, reach_of, visible_channels
from tickets.decisions.models import Decision
from tickets.lifecycle.access import require_delegator
from tickets.lifecycle.deciding import close_decision
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.lifecycle.replies import tell_agent
from tickets.lifecycle.rounds import stop
from tickets.lifecycle.waiting import reconsider
from tickets.planning.accepting import write_steps
from tickets.planning.plan import MalformedPlan, checked_plan
from tickets.policy.rules import Rules
from tickets.prompts import as_material, prompt
from tickets.proposals.steering import decide_proposal
from tickets.rows import change
from tickets.text import storable

MAX_ANSWER_CHARS = 10_000


@dataclass(frozen=True)
class Answer:
    choice: str
    # For a plan; None leaves them as they were proposed.
    steps: list[str] | None = None
    criteria: list[str] | None = None


def visible_decisions(member: Member) -> QuerySet[Decision]:
    return Decision.objects.filter(ticket__channel__in=visible_channels(member))


def decisions_for(member: Member) -> list[Decision]:
    """The open ones that this person may answer: those of their own tickets first."""
    who = {"workspace_id": member.workspace_id, "member_id": member.id}
    found = [
        each for each in _open(reach_of(member), **who) if member.is_admin or not each.admins_only
    ]
    channels = {each.ticket.channel for each in found}
    mine = {channel.id for channel in channels if Rules(channel).may_delegate(member)}
    found = [each for each in found if each.ticket.channel_id in mine]
    return sorted(found, key=lambda each: each.ticket.requester_id != member.id)


@Select
def _open(reach: Reach, *, workspace_id: int, member_id: int) -> QuerySet[Decision]:
    channels = channels_within(reach, workspace_id, member_id)
    waiting = Decision.objects.filter(ticket__channel__in=channels, state=Decision.State.OPEN)
    return waiting.select_related("ticket__channel", "card").order_by("id")


def answer_decision(actor: Member, decision_id: int, answer: Answer) -> None:
    known = get_object_or_404(visible_decisions(actor), id=decision_id)
    with ticket_locked(known.ticket_id, known.ticket.channel_id) as ticket:
        decision = ticket.decisions.get(id=decision_id)
        require_delegator(actor, ticket.rules)
        if decision.admins_only and not actor.is_admin:
            raise PermissionDenied(_("Only an admin can decide this."))
        if decision.state != Decision.State.OPEN:
            raise ValidationError(_("This has been settled already."))
        _EFFECTS[decision.kind](ticket, decision, actor, answer)
        change(ticket, urgent=True)
        reconsider(ticket)


def require_choice(answer: Answer, *choices: str) -> None:
    if answer.choice not in choices:
        raise ValidationError(_("Choose one of: %(choices)s.") % {"choices": ", ".join(choices)})


def _answer_question(ticket: Ticket, decision: Decision, actor: Member, answer: Answer) -> None:
    text = answer.choice.strip()
    if not text or storable(text, MAX_ANSWER_CHARS) != text:
        raise ValidationError(_("Write an answer of 10,000 characters at most."))
    close_decision(decision, actor, {"choice": text})
    said = {"question": decision.payload["question"], "answered_by": actor.name}
    tell_agent(ticket, prompt("executor_answer", material=as_material(said), answer=text))


def _answer_plan(ticket: Ticket, decision: Decision, actor: Member, answer: Answer) -> None:
    require_choice(answer, "approve", "reject")
    if answer.choice == "reject":
        close_decision(decision, actor, {"choice": answer.choice})
        return stop(ticket, actor)
    edits: dict[str, Any] = {"steps": answer.steps, "criteria": answer.criteria}
    try:
        plan = checked_plan(decision.payload | {k: v for k, v in edits.items() if v is not None})
    except MalformedPlan:
        raise ValidationError(_("A plan needs 1 to 30 steps, and 30 criteria at most.")) from None
    write_steps(ticket, plan)
    close_decision(
        decision, actor, {"choice": "approve", "steps": plan.steps, "criteria": plan.criteria}
    )


def _answer_web(ticket: Ticket, decision: Decision, actor: Member, answer: Answer) -> None:
    require_choice(answer, "task", "channel", "refuse")
    close_decision(decision, actor, {"choice": answer.choice})
    if answer.choice == "refuse":
        return tell_agent(ticket, prompt("executor_web_refused"))
    change(ticket, web_open=True)
    if answer.choice == "channel":
        ticket.rules.channel.web_open = True
        ticket.rules.channel.save()
    # An engine is given its search tool when it starts.
    tell_agent(ticket, prompt("executor_web_opened"), in_new_run=True)


def _answer_proposal(ticket: Ticket, decision: Decision, actor: Member, answer: Answer) -> None:
    require_choice(answer, "approve", "reject")
    decide_proposal(decision, actor, answer.choice)


_EFFECTS: dict[str, Callable[[Ticket, Decision, Member, Answer], None]] = {
    Decision.Kind.QUESTION: _answer_question,
    Decision.Kind.PLAN: _answer_plan,
    Decision.Kind.WEB: _answer_web,
    Decision.Kind.PROPOSAL: _answer_proposal,
}
