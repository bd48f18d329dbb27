"""Do this again: a finished ticket as the draft of an automation."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from tickets.automation.launching import CARD
from tickets.automation.models import Automation
from tickets.decisions.models import Decision
from tickets.lifecycle.access import access_ticket
from tickets.lifecycle.card import title_of
from tickets.lifecycle.context import sent_files
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.states import OPEN
from tickets.text import storable


def draft_from(member: Member, ticket_id: int) -> dict[str, Any]:
    """It is given no right to write or to use the web: that takes a person's own word."""
    ticket = access_ticket(member, ticket_id)
    if ticket.state in OPEN:
        raise ValidationError(_("This task has not ended yet."))
    # The card has the request without the outside text that came with it.
    card = ticket.message.data if ticket.message.kind == CARD else {}
    request = card.get("request", ticket.request)
    if corrections := _corrections(ticket):
        lines = "\n".join(f"- {each}" for each in corrections)
        request += "\n\n" + _("Keep to what was settled last time:") + f"\n{lines}"
    return {
        "channel": ticket.channel_id,
        "name": storable(title_of(ticket), 80),
        "request": request,
        "workflow": card.get("workflow", ""),
        "files": sorted(each.id for each in sent_files(ticket) if not each.author.is_bot),
        "repeat": Automation.Repeat.MONTH,
    }


def _corrections(ticket: Ticket) -> list[str]:
    """What people who may steer it told it, and their answers to its questions."""
    replies = ticket.replies.filter(
        steers=True, state=Reply.State.DELIVERED, message__isnull=False, message__deleted_at=None
    )
    said = [
        (each.message.created_at, each.message.text)
        for each in replies.select_related("message")
        if each.message
    ]
    answered = ticket.decisions.filter(kind=Decision.Kind.QUESTION, state=Decision.State.ANSWERED)
    said += [
        (each.asked_at, f"{each.payload['question']} → {each.answer['choice']}")
        for each in answered
        if each.answer
    ]
    return [text.replace("\n", "\n  ") for _time, text in sorted(said)]
