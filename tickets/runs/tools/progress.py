"""Tools by which the agent keeps people informed."""

import msgspec
from django.utils import timezone

from tickets.lifecycle.card import say, show_card
from tickets.lifecycle.history import note
from tickets.lifecycle.models import Step, Ticket
from tickets.policy.models import MAX_NOTES_CHARS
from tickets.rows import change
from tickets.runs.models import Run
from tickets.runs.tools.base import Refused, ServerTool, some_text
from workers.protocol import MAX_TEXT_CHARS

MAX_SAYS_A_RUN = 20
MAX_MEMORY_LINE_CHARS = 500


class StepArguments(msgspec.Struct):
    step: int


class TextArguments(msgspec.Struct):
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


def _say(ticket: Ticket, run: Run, arguments: TextArguments) -> str:
    if run.events.filter(tool="say", failed=False).count() >= MAX_SAYS_A_RUN:
        raise Refused("You have posted as often as one run may. Put the rest in your result.")
    say(ticket, some_text(arguments.text, MAX_TEXT_CHARS))
    return "Posted."


def _remember(ticket: Ticket, run: Run, arguments: TextArguments) -> str:
    line = some_text(" ".join(arguments.text.split()), MAX_MEMORY_LINE_CHARS)
    policy = ticket.rules.channel
    policy.memory = f"{policy.memory}\n- {line}".strip()
    if len(policy.memory) > MAX_NOTES_CHARS:
        raise Refused("The channel's memory is full. A person can shorten it.")
    policy.save()
    note(ticket, "remembered", text=line)
    return "Noted in the channel's memory, where people can read and edit it."


def _step(ticket: Ticket, number: int) -> Step:
    steps = list(ticket.steps.all())
    if not 1 <= number <= len(steps):
        raise Refused(f"The plan has steps 1 to {len(steps)}.")
    return steps[number - 1]


TOOLS = {
    "step_start": ServerTool("Report that you begin a step (from 1).", StepArguments, _step_start),
    "step_done": ServerTool("Report that a step is done (from 1).", StepArguments, _step_done),
    "say": ServerTool("Post a short message in the thread, and work on.", TextArguments, _say),
    "remember": ServerTool("Add one line to the channel's memory.", TextArguments, _remember),
}
