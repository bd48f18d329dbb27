"""What the worker needs of an engine, and what it offers one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any, Protocol

from workers.engines.process import EngineProcess, Json
from workers.protocol import Answer, Boot, FollowUp, Tool, Used

METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}  # in JSON-RPC


def describe(tool: Tool) -> Json:
    return {"name": tool["name"], "description": tool["description"], "inputSchema": tool["schema"]}


class Listener(Protocol):
    async def said(self, text: str) -> None: ...

    def began(self, tool: str, command: str) -> None: ...

    async def used(self, use: Used) -> None: ...

    def delivered(self, follow_up: int) -> None: ...

    async def call(self, tool: str, arguments: Json) -> Answer:
        """Have the control plane carry out one of its tools."""


class Engine(ABC):
    """The worker calls `open`, `begin` and `finish`, in this order. Each may raise RunEnded."""

    def __init__(self, process: EngineProcess, boot: Boot, listener: Listener) -> None:
        self.process = process
        self.boot = boot
        self.listener = listener
        self._aside: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def open(self) -> None:
        """Get ready for a task, and load the saved conversation if there is one."""

    @abstractmethod
    async def begin(self, prompt: str, follow_ups: list[int]) -> str | None:
        """Hand over the task, which holds those follow-ups. Return the conversation's id."""

    @abstractmethod
    def follow_up(self, follow_up: FollowUp) -> None:
        """Pass on more text, at any time after `begin`."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ask it to end its work now."""

    @abstractmethod
    async def finish(self) -> str:
        """Follow the work to its end, and return the report."""

    def _run_aside(self, work: Coroutine[Any, Any, None]) -> None:
        """For what may take long, since the engine's output must be read meanwhile."""
        task = asyncio.create_task(work)
        self._aside.add(task)
        task.add_done_callback(self._aside.discard)
