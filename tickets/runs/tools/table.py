"""Which of AXIT's own tools a run has, and calling one."""

from typing import Any

import msgspec
from django.db import transaction

from tickets.lifecycle.models import Ticket
from tickets.runs.models import Run
from tickets.runs.tools import asking, children, progress
from tickets.runs.tools.base import Refused, ServerTool
from workers.protocol import Answer, Tool


def tools_of(ticket: Ticket) -> dict[str, ServerTool]:
    if ticket.script:
        return children.FOR_WORKFLOWS
    if ticket.parent_id:
        return {}
    return progress.TOOLS | asking.TOOLS | children.FAN_OUT


def tool_definitions(ticket: Ticket) -> list[Tool]:
    return [
        Tool(name=name, description=tool.description, schema=_schema(tool.arguments))
        for name, tool in tools_of(ticket).items()
    ]


def call_tool(ticket: Ticket, run: Run, name: str, arguments: dict[str, Any]) -> Answer:
    tool = tools_of(ticket).get(name)
    if tool is None:
        return Answer(ok=False, text="This run has no such tool.")
    try:
        with transaction.atomic():  # a refused call leaves nothing behind
            text = tool.carry_out(
                ticket, run, msgspec.convert(arguments, tool.arguments, strict=False)
            )
    except (Refused, msgspec.ValidationError) as error:
        return Answer(ok=False, text=str(error))
    return Answer(ok=True, text=text)


def _schema(arguments: type) -> dict[str, Any]:
    schema: dict[str, Any] = msgspec.json.schema(arguments)["$defs"][arguments.__name__]
    return schema
