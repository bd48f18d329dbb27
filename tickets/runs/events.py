"""Storing what a worker reports. It is only the agent's word, and touches only its own run."""

import json
from itertools import takewhile
from typing import Annotated, Any

import msgspec
from django.conf import settings

from tickets.clock import from_now
from tickets.failures import Failure
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.replies import mark_delivered
from tickets.lifecycle.rounds import revoke_runs
from tickets.rows import change
from tickets.runs.models import Run, RunEvent
from tickets.runs.tools.table import call_tool
from tickets.text import storable
from workers import protocol
from workers.protocol import Answer, Event

MAX_LOG_LINES = 200_000  # a run; later ones are acknowledged and dropped
LOOP_LENGTH = 3  # the same failing call this often in a row is a loop
MAX_LOOP_LENGTH = 20

_SHAPES: dict[str, Any] = {
    "session": protocol.Session,
    "message": protocol.Said,
    "tool": protocol.Used,
    "call": protocol.Called,
    "delivered": protocol.Delivered,
    "outcome": protocol.Outcome,
}


class Numbered(msgspec.Struct):
    seq: Annotated[int, msgspec.Meta(ge=1, lt=2**31)]
    event: dict[str, Any]


def record_event(
    ticket: Ticket, run: Run, numbered: Numbered, found: Answer | None = None
) -> Answer | None:
    """Inside `ticket_locked`. A repeat stores nothing and gets the same answer."""
    seq = numbered.seq
    if seq <= run.last_seq:
        earlier = run.events.filter(seq=seq, kind=RunEvent.Kind.CALL).first()
        return Answer(ok=not earlier.failed, text=earlier.text) if earlier else None
    change(run, last_seq=seq, check_due_at=from_now(settings.SILENCE_SECONDS))
    event = _known(numbered.event)
    if event is None:
        return None
    if event["kind"] == "session":
        _keep_session(ticket, run, event)
    elif event["kind"] == "outcome":
        end_run(ticket, run, event["ending"], event["text"])
    elif event["kind"] == "delivered":
        mark_delivered(ticket, min(abs(event["id"]), 2**62))
    elif event["kind"] == "message":
        _log(ticket, RunEvent(run=run, seq=seq, kind="message", text=event["text"]))
    elif event["kind"] == "tool":
        line = RunEvent(run=run, seq=seq, kind="tool", tool=event["tool"], text=event["output"])
        line.command, line.failed = event["command"], event["failed"]
        line.exit_code = event["exit_code"] if abs(event["exit_code"] or 0) < 2**31 else None
        change(run, activity="")
        _log(ticket, line)
    elif event["kind"] == "call":
        answer = call_tool(ticket, run, event["tool"], event["arguments"], found)
        line = RunEvent(run=run, seq=seq, kind="call", tool=event["tool"], text=answer["text"])
        line.command = json.dumps(event["arguments"], ensure_ascii=False)
        line.failed = not answer["ok"]
        _log(ticket, line)
        return answer
    return None


def end_run(ticket: Ticket, run: Run, ending: str, text: str = "") -> None:
    """Revoke the run; its runner does the rest. Only its own result outranks an earlier ending."""
    if not run.ending or (ending == "success" and run.ending != Failure.LOOPING):
        change(run, ending=ending, ending_text=storable(text, protocol.MAX_TEXT_CHARS))
    revoke_runs(ticket)


def _known(event: dict[str, Any]) -> Event | None:
    try:
        known: Event = msgspec.convert(event, _SHAPES[event["kind"]])
    except (KeyError, TypeError, msgspec.ValidationError):
        return None
    return known


def _keep_session(ticket: Ticket, run: Run, event: protocol.Session) -> None:
    change(ticket, session=storable(event["id"], 200), session_engine=run.engine)
    if event["rebuilt"]:
        change(ticket.round, rebuilt=True)
        show_card(ticket)


def _log(ticket: Ticket, line: RunEvent) -> None:
    if line.seq > MAX_LOG_LINES:
        return
    line.tool = storable(line.tool, 100)
    line.command = storable(line.command, protocol.MAX_COMMAND_CHARS)
    line.text = storable(line.text, protocol.MAX_TEXT_CHARS)
    line.save()
    if (check := ticket.round.supervisor_line) and not check["past"]:
        change(ticket.round, supervisor_line=check | {"past": True})
        show_card(ticket)
    if line.kind != RunEvent.Kind.MESSAGE:
        _notice_loop(ticket, line)


def _notice_loop(ticket: Ticket, line: RunEvent) -> None:
    repeats = 0
    if line.failed:
        calls = line.run.events.exclude(kind=RunEvent.Kind.MESSAGE).order_by("-seq")
        latest = calls.values_list("tool", "command", "failed")[:99]
        repeats = len(list(takewhile((line.tool, line.command, True).__eq__, latest)))
    if repeats >= MAX_LOOP_LENGTH:
        end_run(ticket, line.run, Failure.LOOPING, f"{line.command}\n{line.text}")
    command = storable(line.command or line.tool, 200)
    loop = {"command": command, "count": repeats} if repeats >= LOOP_LENGTH else None
    if loop != ticket.round.loop:
        change(ticket.round, loop=loop)
        show_card(ticket)
