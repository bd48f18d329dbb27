"""Putting a decision before people, as a card in the ticket's thread."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.live.hints import poke
from channels_app.messages.actions import update_card
from channels_app.push.actions import notify
from tickets.decisions.models import OF_A_ROUND, Decision
from tickets.lifecycle.card import say, show_card
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.people import deciders
from tickets.rows import change


def open_decisions(ticket: Ticket) -> QuerySet[Decision]:
    """Those that the ticket's round waits for."""
    return ticket.decisions.filter(state=Decision.State.OPEN, kind__in=OF_A_ROUND)


def put_decision(
    ticket: Ticket, kind: Decision.Kind, payload: dict[str, Any], text: str, **fields: Any
) -> Decision:
    """`text` says in one line what is asked. The card is
    `templates/cards/decisions/<kind>.html`."""
    decision = Decision.objects.create(ticket=ticket, kind=kind, payload=payload, **fields)
    card = say(ticket, text, kind="decision", data=_data(decision))
    change(decision, card=card)
    is_question = kind == Decision.Kind.QUESTION
    notify(card, deciders(ticket, decision.admins_only), "question" if is_question else "approval")
    refresh_decisions(ticket)
    return decision


def ask_to_approve_plan(ticket: Ticket) -> None:
    show_card(ticket)
    plan = {
        "title": ticket.title,
        "steps": [step.title for step in ticket.steps.all()],
        "criteria": ticket.criteria,
        "access": "write" if ticket.writes else "read",
    }
    with translation.override(ticket.language):
        text = _("May I go ahead with this plan? %(title)s") % {"title": ticket.title}
    put_decision(ticket, Decision.Kind.PLAN, plan, text)


def close_decision(decision: Decision, by: Member | None = None, answer: Any = None) -> None:
    """With no answer, it is withdrawn. Someone outside is named in the answer, as `by`."""
    state = Decision.State.ANSWERED if answer else Decision.State.WITHDRAWN
    change(decision, state=state, answered_by=by, answer=answer, closed_at=timezone.now())
    if by:
        note(decision.ticket, "decided", actor=by, kind=decision.kind, choice=answer["choice"])
    if decision.card:
        update_card(decision.card, text=decision.card.text, data=_data(decision))
    refresh_decisions(decision.ticket)


def refresh_decisions(ticket: Ticket) -> None:
    poke(ticket.channel.workspace_id, "decisions")


def _data(decision: Decision) -> dict[str, Any]:
    return {
        "decision": decision.id,
        "kind": decision.kind,
        "payload": decision.payload,
        "state": decision.state,
        "answer": decision.answer,
        "answered_by": decision.answered_by.name
        if decision.answered_by
        else (decision.answer or {}).get("by", ""),
        "url": reverse("answer_decision", args=[decision.id]),
    }
