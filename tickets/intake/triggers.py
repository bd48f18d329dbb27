"""From a posted message to an open ticket, inside the transaction that stores the message."""

from typing import Any

from django.db.models.functions import Now
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from channels_app.messages.actions import post_message
from channels_app.messages.models import Message
from tickets.intake.gate import admit
from tickets.intake.models import Trigger
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import note
from tickets.lifecycle.rounds import open_round
from tickets.lifecycle.states import State
from tickets.wakeups import wake_job


def take_message(message: Message, addressed: bool, **_signal: Any) -> None:
    admission = admit(message.author, addressed)
    if admission == Trigger.Admission.IGNORED:
        return
    trigger = Trigger.objects.create(
        source=Trigger.Source.MESSAGE,
        source_id=str(message.id),
        channel_id=message.channel_id,
        author=message.author,
        admission=admission,
    )
    if admission == Trigger.Admission.REFUSED:
        _tell_guest(message)
    else:
        _open_ticket(trigger, message)


def _open_ticket(trigger: Trigger, message: Message) -> None:
    ticket = Ticket.objects.create(
        trigger=trigger,
        channel_id=message.channel_id,
        message=message,
        thread_id=message.thread_id or message.id,
        request=message.text,
        language=message.author.language,
        due_at=Now(),
    )
    open_round(ticket, 1, Round.Cause.FIRST)
    note(ticket, State.PLANNING, actor=message.author)
    wake_job("plan", ticket.id)


def _tell_guest(message: Message) -> None:
    with translation.override(message.author.language):
        text = _("Guests cannot give me work. Ask a member of this workspace to post the request.")
    agent = agent_of(message.author.workspace_id)
    post_message(agent, message.channel, text, thread=message.thread or message)
