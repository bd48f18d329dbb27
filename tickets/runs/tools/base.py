from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickets.lifecycle.models import Ticket
from tickets.runs.models import Run
from tickets.text import storable
from workers.protocol import Answer


class Refused(Exception):
    """Its text tells the agent why."""


@dataclass(frozen=True)
class ServerTool:
    description: str
    arguments: type  # a msgspec.Struct
    carry_out: Callable[[Ticket, Run, Any], str | Answer]  # inside `ticket_locked`
    # Before that and outside the lock, for a tool that needs the network. It gives the answer.
    look_up: Callable[[Ticket, Any], str] | None = None


def some_text(text: str, limit: int) -> str:
    if cleaned := storable(text, limit).strip():
        return cleaned
    raise Refused("The text is empty.")
