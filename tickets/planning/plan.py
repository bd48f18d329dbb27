"""The planner's tools, and what counts as a call of one."""

from typing import Annotated, Any, Literal

import msgspec

from tickets.text import storable
from workers.protocol import Tool

MAX_ITEMS = 30
MAX_LINE_CHARS = 300

Line = Annotated[str, msgspec.Meta(pattern=r"[^\s\x00]")]
TicketId = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Plan(msgspec.Struct):
    title: Line
    steps: Annotated[list[Line], msgspec.Meta(min_length=1, max_length=MAX_ITEMS)]
    criteria: Annotated[list[Line], msgspec.Meta(max_length=MAX_ITEMS)] = []
    access: Literal["write", "read"] = "write"
    after: TicketId | None = None

    def __post_init__(self) -> None:
        self.title = _one_line(self.title)
        self.steps = list(map(_one_line, self.steps))
        self.criteria = list(map(_one_line, self.criteria))


class Attach(msgspec.Struct):
    ticket: TicketId | None = None  # None: the thread's own


class Stop(msgspec.Struct):
    ticket: TicketId | None = None


class Ignore(msgspec.Struct):
    pass


Choice = Plan | Attach | Stop | Ignore

_SHAPES: dict[str, type[Choice]] = {"plan": Plan, "attach": Attach, "stop": Stop, "ignore": Ignore}


def _tool(name: str, description: str, optional: str = "", **fields: dict[str, Any]) -> Tool:
    required = [field for field in fields if field != optional]
    schema = {"type": "object", "properties": fields, "required": required}
    return Tool(name=name, description=description, schema=schema)


_LINES = {"type": "array", "items": {"type": "string"}}
_ID = {"type": "integer"}

PLAN = _tool(
    "plan",
    "Hand the request to the agent that works on the channel's folder.",
    optional="after",
    title={"type": "string"},
    steps=_LINES,
    criteria=_LINES,
    access={"type": "string", "enum": ["write", "read"]},
    after=_ID,
)
ATTACH = _tool("attach", "Pass the request on to an existing task.", ticket=_ID)
STOP = _tool("stop", "Stop an open task.", ticket=_ID)
IGNORE = _tool("ignore", "Do and say nothing.")


class MalformedPlan(Exception):
    pass


def read_choice(calls: list[tuple[str, Any]]) -> Choice:
    """The first good one among a model's tool calls."""
    problem = "The model called none of its tools."
    for name, arguments in calls:
        if shape := _SHAPES.get(name):
            try:
                if arguments and isinstance(arguments, str):
                    return msgspec.json.decode(arguments, type=shape)
                return msgspec.convert(arguments or {}, shape)
            except msgspec.DecodeError as error:
                problem = str(error)
    raise MalformedPlan(problem)


def checked_plan(fields: dict[str, Any]) -> Plan:
    try:
        return msgspec.convert(fields, Plan)
    except msgspec.ValidationError as error:
        raise MalformedPlan(str(error)) from None


def _one_line(text: str) -> str:
    return storable(" ".join(text.split()), MAX_LINE_CHARS)
