"""The planner's one tool, and what counts as a plan."""

from typing import Annotated, Any, Literal

import msgspec

from tickets.text import storable
from workers.protocol import Tool

MAX_ITEMS = 30
MAX_LINE_CHARS = 300

Line = Annotated[str, msgspec.Meta(pattern=r"[^\s\x00]")]

PLAN_TOOL = Tool(
    name="plan",
    description="Hand the request to the agent that works on the channel's folder.",
    schema={
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "steps": {"type": "array", "items": {"type": "string"}},
            "criteria": {"type": "array", "items": {"type": "string"}},
            "access": {"type": "string", "enum": ["write", "read"]},
        },
        "required": ["title", "steps", "criteria", "access"],
    },
)


class Plan(msgspec.Struct):
    title: Line
    steps: Annotated[list[Line], msgspec.Meta(min_length=1, max_length=MAX_ITEMS)]
    criteria: Annotated[list[Line], msgspec.Meta(max_length=MAX_ITEMS)] = []
    access: Literal["write", "read"] = "write"

    def __post_init__(self) -> None:
        self.title = _one_line(self.title)
        self.steps = list(map(_one_line, self.steps))
        self.criteria = list(map(_one_line, self.criteria))


class MalformedPlan(Exception):
    pass


def read_plan(calls: list[tuple[str, Any]]) -> Plan:
    """The first good plan among a model's tool calls."""
    problem = "The model called no tool named plan."
    for name, arguments in calls:
        if name == PLAN_TOOL["name"]:
            try:
                if isinstance(arguments, str):
                    return msgspec.json.decode(arguments, type=Plan)
                return msgspec.convert(arguments, Plan)
            except msgspec.DecodeError as error:
                problem = str(error)
    raise MalformedPlan(problem)


def _one_line(text: str) -> str:
    return storable(" ".join(text.split()), MAX_LINE_CHARS)
