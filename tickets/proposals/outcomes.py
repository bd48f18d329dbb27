"""How a proposal moves on, and its round's card. Everything here runs inside `channel_locked`."""

from typing import Any

from django.db.models import F
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.messages.actions import update_card
from channels_app.messages.models import Message
from channels_app.push.actions import notify
from tickets.decisions.models import Decision
from tickets.lifecycle.card import say
from tickets.lifecycle.deciding import close_decision, put_decision
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Round
from tickets.lifecycle.people import deciders
from tickets.proposals.models import Proposal, Type
from tickets.proposals.reasons import Reason
from tickets.rows import change
from tickets.text import storable

State = Proposal.State

_TROUBLE = (State.BLOCKED, State.FAILED)


def advance(proposal: Proposal, state: State, reason: str = "", detail: str = "") -> None:
    """Any job that has it in hand loses it."""
    due_at = Now() if state in (State.PROPOSED, State.APPROVED) else None
    change(proposal, state=state, reason=reason, detail=storable(detail, 1000))
    Proposal.objects.filter(id=proposal.id).update(due_at=due_at, attempt=F("attempt") + 1)
    # Those that were held back for another look again.
    proposal.ticket.proposals.filter(state=State.PROPOSED, due_at=None).update(due_at=Now())
    card = show_round(proposal.round)
    if card and state in _TROUBLE:
        notify(card, deciders(proposal.ticket, admins_only=False), "failure")


def settle(proposal: Proposal, state: State, reason: str = "", detail: str = "") -> None:
    if proposal.decision and proposal.decision.state == Decision.State.OPEN:
        close_decision(proposal.decision)
    advance(proposal, state, reason, detail)
    facts: dict[str, Any] = {"proposal": proposal.name, "type": proposal.type, "url": proposal.url}
    note(proposal.ticket, f"write_{state}", reason=reason, **facts)


def approval_terms(proposal: Proposal) -> dict[str, Any]:
    """All that an approval binds to."""
    return {
        "proposal": proposal.name,
        "type": proposal.type,
        "target": proposal.target,
        "asked": proposal.payload,
        "outgoing": proposal.outgoing,
    }


def ask_a_person(proposal: Proposal, reasons: list[tuple[str, str]]) -> None:
    advance(proposal, State.WAITING)
    with translation.override(proposal.ticket.language):
        text = _("May I send this? %(what)s") % {"what": Type(proposal.type).label}
    shown = {
        "title": _subject(proposal),
        "label": _english(Type(proposal.type)),
        "reasons": [
            {"code": code, "label": _english(Reason(code)), "detail": detail}
            for code, detail in reasons
        ],
    }
    decision = put_decision(
        proposal.ticket,
        Decision.Kind.PROPOSAL,
        approval_terms(proposal) | shown,
        text,
        admins_only=any(code == Reason.FLAGGED for code, _detail in reasons),
    )
    change(proposal, decision=decision)


def show_round(round: Round) -> Message | None:
    """One card lists a round's writes. The server's own are listed only if they went wrong."""
    ticket, key = round.ticket, f"proposals-{round.id}"
    card = Message.objects.filter(thread=ticket.thread_id, kind="proposals", client_id=key).first()
    shown = {row["id"] for row in card.data["rows"]} if card else set()
    made = round.proposals.select_related("child").order_by("id")
    shown |= {each.name for each in made if each.state in (*_TROUBLE, State.STAGED)}
    listed = [each for each in made if (each.name in shown if each.own else round.ended_at)]
    if not listed:
        return None
    standing = [each for each in listed if each.state != State.REFUSED]
    data = {
        "rows": [_row(each) for each in standing],
        "refused": [_row(each) for each in listed if each.state == State.REFUSED],
        "leading": min(map(_row, listed), key=_urgency),
    }
    with translation.override(ticket.language):
        lines = [f"{_label(each)} · {State(each.state).label} {each.url}" for each in listed[:20]]
        text = "\n".join([_("Outside writes"), *map(str.strip, lines)])
    if card is None:
        return say(ticket, text, kind="proposals", data=data, client_id=key)
    if data != card.data:
        update_card(card, text=text, data=data)
    return card


def _row(proposal: Proposal) -> dict[str, Any]:
    with translation.override(None):
        label = _label(proposal)
    # Until it is sent, the row links the issue or pull request that it is meant for.
    about = (proposal.outgoing or {}).get("number")
    meant_for = f"{proposal.target}/issues/{about}" if isinstance(about, int) else ""
    return {
        "id": proposal.name,
        "type": proposal.type,
        "label": label,
        "subject": _subject(proposal),
        "by": proposal.child.title if proposal.child else "",
        "state": proposal.state,
        "state_label": _english(State(proposal.state)),
        "reason": proposal.reason and _english(Reason(proposal.reason)),
        "detail": proposal.detail,
        "url": proposal.url or meant_for,
        "number": proposal.number or (about if meant_for else None),
        "outgoing": proposal.outgoing if proposal.state == State.STAGED else None,
        "retry_url": reverse("retry_proposal", args=[proposal.name]),
    }


def _urgency(row: dict[str, Any]) -> int:
    """The thread's summary has room for one row."""
    first = (State.WAITING, *_TROUBLE, State.APPROVED, State.PROPOSED, State.APPLIED, State.STAGED)
    return first.index(row["state"]) if row["state"] in first else len(first)


def _label(proposal: Proposal) -> str:
    return str(
        Type(proposal.type).label if proposal.type in Type.values else _("Unknown kind of write")
    )


def _subject(proposal: Proposal) -> str:
    asked = {} if proposal.reason == Reason.SECRET else proposal.payload
    if proposal.type == Type.MERGE_PULL_REQUEST:  # its payload is only a number
        asked = proposal.outgoing or {}
    names = ("title", "message", "body", "text", "name")
    subject = next((asked[name] for name in names if name in asked), "")
    return storable(" ".join((subject or ", ".join(asked.get("labels", []))).split()), 120)


def _english(choice: Type | State | Reason) -> str:
    """A card serves readers of every language, so its template translates this."""
    with translation.override(None):
        return str(choice.label)
