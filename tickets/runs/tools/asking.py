"""Tools by which the agent asks for something. None waits: the answer comes as a reply does."""

from typing import Annotated

import msgspec
from django.utils import translation
from django.utils.translation import gettext as _

from tickets.decisions.models import Decision
from tickets.lifecycle.deciding import open_decisions, put_decision
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.replies import return_to_gate
from tickets.policy.models import WorkspacePolicy
from tickets.rows import change
from tickets.runs.models import Run
from tickets.runs.tools.base import Refused, ServerTool, some_text

MAX_OPEN_QUESTIONS = 5
MAX_QUESTION_CHARS = 4000
MAX_OPTION_CHARS = 200

_ASKED = "Asked. Do what you can meanwhile, then end your turn: you are woken with the answer."


class AskArguments(msgspec.Struct):
    question: str
    options: Annotated[list[str], msgspec.Meta(max_length=10)] = []


class ReasonArguments(msgspec.Struct):
    reason: str


class HandBackArguments(msgspec.Struct):
    reply: Annotated[int, msgspec.Meta(ge=0, lt=2**62, description="Default: the latest.")] = 0


def _ask(ticket: Ticket, run: Run, arguments: AskArguments) -> str:
    if open_decisions(ticket).count() >= MAX_OPEN_QUESTIONS:
        raise Refused("Too many questions are open. End your turn and wait for the answers.")
    question = some_text(arguments.question, MAX_QUESTION_CHARS)
    options = [some_text(option, MAX_OPTION_CHARS) for option in arguments.options]
    put_decision(
        ticket, Decision.Kind.QUESTION, {"question": question, "options": options}, question
    )
    return _ASKED


def _request_web(ticket: Ticket, run: Run, arguments: ReasonArguments) -> str:
    policy = ticket.rules.workspace
    if policy.web == WorkspacePolicy.Web.HOSTS:
        raise Refused(f"An admin allows only these sites: {' '.join(policy.web_hosts.split())}")
    if policy.web == WorkspacePolicy.Web.CLOSED:
        raise Refused("An admin has closed the web for good.")
    if ticket.rules.web_is_open(ticket.web_open):
        return "The web is open already."
    earlier = ticket.decisions.filter(kind=Decision.Kind.WEB, asked_at__gte=ticket.round.opened_at)
    if earlier.filter(state=Decision.State.ANSWERED).exists():
        raise Refused("A person has decided that the web stays closed.")
    if not earlier.exists():
        reason = some_text(arguments.reason, MAX_QUESTION_CHARS)
        with translation.override(ticket.language):
            text = _("May I use the web? %(reason)s") % {"reason": reason}
        put_decision(ticket, Decision.Kind.WEB, {"reason": reason}, text)
    return _ASKED


def _hand_back(ticket: Ticket, run: Run, arguments: HandBackArguments) -> str:
    replies = ticket.replies.filter(
        steers=True, message__isnull=False, state__in=(Reply.State.QUEUED, Reply.State.DELIVERED)
    )
    named = replies.filter(id=arguments.reply)
    latest = replies.filter(state=Reply.State.DELIVERED).order_by("id").last() or replies.first()
    reply = named.first() if arguments.reply else latest
    if reply is None:
        raise Refused("There is no such reply from someone who may give you work.")
    change(reply, round=ticket.round)
    return_to_gate(reply)
    return "It becomes a task of its own. Go on with yours."


def _need_write(ticket: Ticket, run: Run, arguments: ReasonArguments) -> str:
    if run.epoch is not None:
        return "You may change the folder already."
    if not ticket.may_write:
        raise Refused("Whoever set this task up allowed it only to read.")
    change(ticket.round, wants_to_write=True)
    note(ticket, "needs_write", reason=some_text(arguments.reason, MAX_OPTION_CHARS))
    return "End your turn now. You are woken, with the real folder, when it is this task's turn."


TOOLS = {
    "ask": ServerTool(
        "Ask the team a question, with options if there are any.", AskArguments, _ask
    ),
    "request_web": ServerTool("Ask a person to open the web.", ReasonArguments, _request_web),
    "hand_back": ServerTool(
        "Turn a reply that asks for work beyond this task into a new request.",
        HandBackArguments,
        _hand_back,
    ),
    "need_write": ServerTool(
        "For a read-only task that must change the folder after all.", ReasonArguments, _need_write
    ),
}
