"""A direct model call and its answer, in no maker's terms."""

from dataclasses import dataclass, field
from typing import Any

from genai_prices import Usage

from workers.protocol import Tool


@dataclass(frozen=True)
class Question:
    instructions: str
    text: str
    tools: list[Tool] = field(default_factory=list)
    low_reasoning: bool = False
    timeout_seconds: float = 600


@dataclass
class Answer:
    """Grows while it streams."""

    text: str = ""
    tool_calls: list[tuple[str, Any]] = field(default_factory=list)
    usage: Usage | None = None


@dataclass
class CallFailed(Exception):
    status: int | None
    detail: str
    retry_after: float | None = None
