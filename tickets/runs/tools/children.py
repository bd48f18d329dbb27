"""Tools that start children: an agent's `fan_out`, and a workflow script's `agent`.

Neither waits. The parent's run ends and frees its slot, so no run limit can deadlock them.
"""

import json
from typing import Annotated, Any

import msgspec

from tickets.lifecycle.children import outcome_of
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.rounds import open_round
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import reconsider
from tickets.rows import change
from tickets.runs.models import Memo, Run
from tickets.runs.schemas import problem_with_schema
from tickets.runs.tools.base import Refused, ServerTool, some_text
from workers.protocol import MAX_TEXT_CHARS

MAX_CHILDREN_A_ROUND = 100
MAX_MEMOS = 1000
MAX_TITLE_CHARS = 80

Key = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]{1,200}\Z")]


class FanOutArguments(msgspec.Struct):
    prompts: Annotated[list[str], msgspec.Meta(min_length=1, max_length=50)]
    schema: dict[str, Any] = {}


class AgentArguments(msgspec.Struct):
    key: Key
    prompt: str
    schema: dict[str, Any] | None = None
    write: bool = False
    name: str | None = None


class MemoArguments(msgspec.Struct):
    key: Key
    value: Any = None


def _fan_out(ticket: Ticket, run: Run, arguments: FanOutArguments) -> str:
    for text in arguments.prompts:
        _add_child(ticket, AgentArguments(key="", prompt=text, schema=arguments.schema))
    return (
        "They start when you end your turn, on the folder as you leave it. End it now: "
        "you are woken with all their results."
    )


def _workflow_agent(ticket: Ticket, run: Run, arguments: AgentArguments) -> str:
    # A Retry tries again what failed, and pays for nothing else twice.
    child = ticket.children.filter(key=arguments.key).order_by("id").last()
    if not child or (child.state != State.DONE and child.created_at < ticket.round.opened_at):
        child = _add_child(ticket, arguments)
    if child.state in OPEN:
        change(ticket.round, blocked=True)
    return json.dumps(outcome_of(child), ensure_ascii=False)


def _workflow_recall(ticket: Ticket, run: Run, arguments: MemoArguments) -> str:
    memo = Memo.objects.filter(ticket=ticket, key=arguments.key).first()
    value = json.loads(memo.value) if memo else None
    return json.dumps({"found": bool(memo), "value": value}, ensure_ascii=False)


def _workflow_remember(ticket: Ticket, run: Run, arguments: MemoArguments) -> str:
    value = json.dumps(arguments.value, ensure_ascii=False)
    if len(value) > MAX_TEXT_CHARS - 100 or ticket.memos.count() >= MAX_MEMOS:
        raise Refused(f"A workflow keeps {MAX_MEMOS} steps, of {MAX_TEXT_CHARS} characters each.")
    Memo.objects.get_or_create(ticket=ticket, key=arguments.key, defaults={"value": value})
    return "{}"


def _add_child(parent: Ticket, wanted: AgentArguments) -> Ticket:
    if (
        parent.children.filter(created_at__gte=parent.round.opened_at).count()
        >= MAX_CHILDREN_A_ROUND
    ):
        raise Refused(f"A task may start {MAX_CHILDREN_A_ROUND} other agents at most.")
    if wanted.schema and (problem := problem_with_schema(wanted.schema)):
        raise Refused(problem)
    if wanted.write and not parent.writes:
        raise Refused("This workflow was allowed only to read.")
    child = Ticket.objects.create(
        parent=parent,
        key=wanted.key,
        schema=wanted.schema,
        title=some_text(" ".join((wanted.name or wanted.prompt).split()), MAX_TITLE_CHARS),
        request=some_text(wanted.prompt, MAX_TEXT_CHARS),
        writes=wanted.write,
        queues=wanted.write,
        may_write=wanted.write,
        state=State.WAITING,
        listed=False,
        channel=parent.channel,
        message_id=parent.message_id,
        thread_id=parent.thread_id,
        requester_id=parent.requester_id,
        language=parent.language,
    )
    open_round(child, 1, Round.Cause.FIRST)
    reconsider(child)
    return child


FAN_OUT = {
    "fan_out": ServerTool(
        "Give each prompt to a read-only agent of its own; they run side by side. Each answers "
        "with JSON that fits `schema`. They know nothing but their prompt and the folder.",
        FanOutArguments,
        _fan_out,
    )
}
FOR_WORKFLOWS = {
    "workflow_agent": ServerTool(
        "Start a child, or read its outcome.", AgentArguments, _workflow_agent
    ),
    "workflow_recall": ServerTool("Read a remembered step.", MemoArguments, _workflow_recall),
    "workflow_remember": ServerTool("Remember a step.", MemoArguments, _workflow_remember),
}
