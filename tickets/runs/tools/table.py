"""Which of AXIT's own tools a run has, and calling one."""

from functools import cache
from typing import Any

import msgspec
from django.db import transaction

from tickets.lifecycle.models import Ticket
from tickets.runs.models import Run
from tickets.runs.tools import asking, children, outside, progress
from tickets.runs.tools.base import Refused, ServerTool
from workers.protocol import Answer, Tool

_TOLD = ("type", "description", "enum", "required", "maxItems")


def tools_of(ticket: Ticket) -> dict[str, ServerTool]:
    if ticket.script:
        return children.FOR_WORKFLOWS | outside.FOR_WORKFLOWS
    if ticket.parent_id:
        return outside.TOOLS
    return progress.TOOLS | asking.TOOLS | children.FAN_OUT | outside.TOOLS


def tool_definitions(ticket: Ticket) -> list[Tool]:
    return [
        Tool(name=name, description=tool.description, schema=_schema(tool.arguments))
        for name, tool in tools_of(ticket).items()
    ]


def needs_look_up(ticket: Ticket, event: dict[str, Any]) -> bool:
    tool = tools_of(ticket).get(str(event.get("tool")))
    return event.get("kind") == "call" and tool is not None and tool.look_up is not None


def look_up(ticket: Ticket, event: dict[str, Any]) -> Answer:
    """The part of a call that waits for the network. Never inside `ticket_locked`."""
    tool = tools_of(ticket)[event["tool"]]
    assert tool.look_up
    try:
        arguments: Any = msgspec.convert(event.get("arguments"), tool.arguments, strict=False)
        return Answer(ok=True, text=tool.look_up(ticket, arguments))
    except (Refused, msgspec.ValidationError) as error:
        return Answer(ok=False, text=str(error))


def call_tool(
    ticket: Ticket, run: Run, name: str, arguments: dict[str, Any], found: Answer | None
) -> Answer:
    tool = tools_of(ticket).get(name)
    if tool is None:
        return Answer(ok=False, text="This run has no such tool.")
    if tool.look_up and not (found and found["ok"]):
        return found or Answer(ok=False, text="The run ended before this was answered.")
    try:
        with transaction.atomic():  # a refused call leaves nothing behind
            text = tool.carry_out(
                ticket, run, msgspec.convert(arguments, tool.arguments, strict=False)
            )
    except (Refused, msgspec.ValidationError) as error:
        return Answer(ok=False, text=str(error))
    return found or (Answer(ok=True, text=text) if isinstance(text, str) else text)


@cache
def _schema(arguments: type) -> dict[str, Any]:
    return _plain(msgspec.json.schema(arguments)["$defs"][arguments.__name__])


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Only what tells a model something. The rest is still checked when the tool is called.

    A local server turns a schema into a grammar, and refuses the request if it cannot.
    """
    plain = {name: value for name, value in schema.items() if name in _TOLD}
    if "enum" in plain:
        plain["type"] = "string"
    if "items" in schema:
        plain["items"] = _plain(schema["items"])
    if "properties" in schema:
        plain["properties"] = {name: _plain(each) for name, each in schema["properties"].items()}
    return plain
