"""AXIT's own tools, as the executor sees them and as the server carries them out."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.utils import timezone

from tickets.lifecycle.card import say, show_card
from tickets.lifecycle.models import Step, Ticket
from tickets.lifecycle.moves import change
from tickets.runs.models import Run
from tickets.text import storable
from workers.protocol import MAX_TEXT_CHARS, Answer, Tool

MAX_SAYS_A_RUN = 20


class Refused(Exception):
    """Its text tells the agent why."""


class StepArguments(msgspec.Struct):
    step: int


class SayArguments(msgspec.Struct):
    text: str


def _step_start(ticket: Ticket, run: Run, arguments: StepArguments) -> str:
    step = _step(ticket, arguments.step)
    change(step, started_at=step.started_at or timezone.now(), ended_at=None)
    show_card(ticket)
    return f"Step {step.number} is shown as started."


def _step_done(ticket: Ticket, run: Run, arguments: StepArguments) -> str:
    step = _step(ticket, arguments.step)
    change(step, ended_at=step.ended_at or timezone.now())
    show_card(ticket)
    return f"Step {step.number} is shown as done."


def _say(ticket: Ticket, run: Run, arguments: SayArguments) -> str:
    text = storable(arguments.text, MAX_TEXT_CHARS)
    if not text.strip():
        raise Refused("The text is empty.")
    if run.events.filter(tool="say", failed=False).count() >= MAX_SAYS_A_RUN:
        raise Refused("You have posted as often as one run may. Put the rest in your result.")
    say(ticket, text)
    return "Posted."


def _step(ticket: Ticket, number: int) -> Step:
    steps = list(ticket.steps.all())
    if not 1 <= number <= len(steps):
        raise Refused(f"The plan has steps 1 to {len(steps)}.")
    return steps[number - 1]


_TOOLS: dict[str, tuple[str, type, Callable[[Ticket, Run, Any], str]]] = {
    "step_start": (
        "Report that you begin a step of the plan (from 1).",
        StepArguments,
        _step_start,
    ),
    "step_done": ("Report that a step of the plan is done (from 1).", StepArguments, _step_done),
    "say": ("Post a short message in the thread, and work on.", SayArguments, _say),
}


def tool_definitions() -> list[Tool]:
    return [
        Tool(name=name, description=description, schema=_schema(arguments))
        for name, (description, arguments, _) in _TOOLS.items()
    ]


def call_tool(ticket: Ticket, run: Run, name: str, arguments: dict[str, Any]) -> Answer:
    if name not in _TOOLS:
        return Answer(ok=False, text="There is no such tool.")
    _, shape, carry_out = _TOOLS[name]
    try:
        text = carry_out(ticket, run, msgspec.convert(arguments, shape, strict=False))
    except (Refused, msgspec.ValidationError) as error:
        return Answer(ok=False, text=str(error))
    return Answer(ok=True, text=text)


def _schema(arguments: type) -> dict[str, Any]:
    schema: dict[str, Any] = msgspec.json.schema(arguments)["$defs"][arguments.__name__]
    return schema
