"""What AXIT says back on GitHub: one acknowledgement, then only a result, a question or a block.

It follows what the server posts in the ticket's thread, inside the same transaction.
"""

from typing import Any

from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.compiled import where
from channels_app.messages.models import Message
from tickets.decisions.models import OF_A_ROUND, Decision
from tickets.github.models import Subscription
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.outsiders import asker_of, stays_stopped
from tickets.lifecycle.states import State
from tickets.planning.outcomes import stream_key
from tickets.proposals.making import say_on_github
from tickets.proposals.models import Proposal

Own = Proposal.Own


def answer_on_github(message: Message, **_signal: Any) -> None:
    if not message.author.is_bot or not message.thread_id:
        return
    if not where(Subscription, ticket__thread=message.thread_id):
        return
    ticket = _ticket_behind(message)
    if ticket and (number := _asked_on(ticket)):
        with translation.override(ticket.language):
            if words := _words(ticket, message):
                say_on_github(ticket, words[0], number, words[1])


def _ticket_behind(message: Message) -> Ticket | None:
    tickets = Ticket.objects.filter(thread=message.thread_id, parent=None)
    if message.kind in ("ticket", "result"):
        return tickets.filter(id=message.data["ticket"]).first()
    if message.kind == "decision" and message.data["kind"] in OF_A_ROUND:
        return tickets.filter(decisions=message.data["decision"]).first()
    planning = tickets.filter(state=State.PLANNING)
    return next((each for each in planning if stream_key(each) == message.client_id), None)


def _asked_on(ticket: Ticket) -> int | None:
    """Where this round was asked for. What was asked only in the chat stays in the chat."""
    replies = ticket.replies.filter(Q(round=ticket.round) | Q(state=Reply.State.QUEUED))
    heard = replies.filter(steers=True).exclude(outside_author="").exclude(message=None)
    if (latest := heard.order_by("id").last()) and latest.message:
        return int(latest.message.data["number"])
    earlier = ticket.rounds.filter(ended_as=State.DONE).exclude(id=ticket.round.id)
    return ticket.message.data["number"] if asker_of(ticket) and not earlier.exists() else None


def _words(ticket: Ticket, message: Message) -> tuple[Own, str] | None:
    if message.kind == "ticket":
        return Own.ACKNOWLEDGEMENT, _("I am working on this, and will report here.")
    if message.kind == "decision" and message.data["kind"] == Decision.Kind.QUESTION:
        options = "\n".join(f"- {each}" for each in message.data["payload"]["options"])
        return Own.QUESTION, f"{message.text}\n\n{options}"
    if message.kind == "decision":
        return Own.BLOCK, _("I am waiting for a decision in the team's chat.")
    if message.kind != "result":  # the planner's answer; thanks that did not call AXIT get none
        return (Own.RESULT, message.text) if ticket.message.data.get("calls") else None
    if ticket.state == State.DONE:
        return Own.RESULT, message.text
    if ticket.state == State.STOPPED and not stays_stopped(ticket):  # by a merge
        return None
    return Own.BLOCK, _("I did not finish this. The team can see why in its chat.")
