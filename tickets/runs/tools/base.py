from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickets.lifecycle.models import Ticket
from tickets.runs.models import Run


class Refused(Exception):
    """Its text tells the agent why."""


@dataclass(frozen=True)
class ServerTool:
    description: str
    arguments: type  # a msgspec.Struct
    carry_out: Callable[[Ticket, Run, Any], str]  # inside `ticket_locked`
