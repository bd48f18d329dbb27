"""The ticket's one card in its thread, updated in place."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import translation

from channels_app.accounts.access import agent_of
from channels_app.compiled import Select, where
from channels_app.live.hints import poke
from channels_app.messages.actions import post_message, update_card
from channels_app.messages.models import Message
from tickets.lifecycle.models import Mandate, Step, Ticket
from tickets.lifecycle.moves import load
from tickets.lifecycle.outsiders import asker_of, outside_name
from tickets.lifecycle.states import OPEN, RETRIABLE, State, WaitingFor
from tickets.rows import change
from tickets.text import storable


def show_card(ticket: Ticket) -> None:
    """Drawn from the rows as they are now. A child has a row on its parent's card."""
    if ticket.parent_id:
        ticket = load(ticket.parent_id)
    elif not ticket.listed and not ticket.card_id:
        return
    data, text = _data(ticket), _summary(ticket)
    if not ticket.card_id:
        change(ticket, card=say(ticket, text, kind="ticket", data=data))
    elif data != (card := where(Message, id=ticket.card_id)[0]).data:
        update_card(card, text=text, data=data)
    poke(ticket.channel.workspace_id, "tasks")


def say(ticket: Ticket, text: str, **options: Any) -> Message:
    """Post as the agent, in the ticket's thread."""
    agent = agent_of(ticket.channel.workspace_id)
    return post_message(agent, ticket.channel, text, thread=ticket.thread, **options)


def title_of(ticket: Ticket) -> str:
    return ticket.title or storable(" ".join(ticket.request[:500].split()), 80)


def step_data(step: Step) -> dict[str, Any]:
    return {
        "title": step.title,
        "state": step.state,
        "started_at": _iso(step.started_at),
        "ended_at": _iso(step.ended_at),
    }


def _summary(ticket: Ticket) -> str:
    status = WaitingFor(ticket.waiting_for) if ticket.waiting_for else State(ticket.state)
    with translation.override(ticket.language):
        lines = [f"{title_of(ticket)} · {status.label}"]
    if ticket.round.supervisor_line:
        lines.append(ticket.round.supervisor_line["line"])
    return "\n\n".join(lines)


def _data(ticket: Ticket) -> dict[str, Any]:
    round = ticket.round
    is_open, check = ticket.state in OPEN, round.supervisor_line
    return {
        "ticket": ticket.id,
        "title": title_of(ticket),
        "state": ticket.state,
        "waiting_for": ticket.waiting_for or None,
        "hold": ticket.hold,
        "parked": round.parked,
        "place": ticket.place,
        "reads": not ticket.writes,
        "mandate": _mandate(ticket),
        "children": _children(ticket_id=ticket.id),
        "steps": [step_data(step) for step in where(Step, ticket=ticket.id)],
        "criteria": ticket.criteria,
        "reruns": round.reruns,
        "rerun_reason": round.reason if round.reruns else "",
        "resumes": round.resumes,
        "rebuilt": round.rebuilt,
        "check": check and check | {"past": check["past"] or ticket.state != State.RUNNING},
        "loop": round.loop,
        "retry_at": _iso(ticket.due_at) if ticket.waiting_for == WaitingFor.QUOTA else None,
        "unconfirmed": round.unconfirmed,
        "stopping": is_open and round.stopping,
        "started_at": _iso(round.started_at),
        "ended_at": _iso(round.ended_at),
        "can_stop": is_open and not round.stopping,
        "can_move": ticket.waiting_for == WaitingFor.FOLDER
        and not ticket.hold
        and ticket.place != 1,
        "can_retry": ticket.state in RETRIABLE,
        "stop_url": reverse("stop_ticket", args=[ticket.id]),
        "retry_url": reverse("retry_ticket", args=[ticket.id]),
        "front_url": reverse("ticket_to_front", args=[ticket.id]),
        "log_url": reverse("ticket_log", args=[ticket.id]),
    }


@Select
def _children(*, ticket_id: int) -> QuerySet[Ticket, Any]:
    return Ticket.objects.filter(parent=ticket_id).order_by("id").values("title", "state")


@Select
def _granted(*, ticket_id: int) -> QuerySet[Mandate]:
    return Mandate.objects.filter(ticket=ticket_id).select_related("granted_by__user")


def _mandate(ticket: Ticket) -> dict[str, str] | None:
    mandate = _granted.first(ticket_id=ticket.id)
    if mandate is None:
        return None
    if login := asker_of(ticket):
        return {"by": outside_name(login), "basis": mandate.basis}
    return {"by": mandate.granted_by.name if mandate.granted_by else "", "basis": mandate.basis}


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
