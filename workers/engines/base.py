"""What the worker needs of an engine, and what it offers one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any, Protocol

from workers.engines.process import EngineProcess, Json, RunEnded
from workers.protocol import Answer, Boot, Tool, Used

SHELL = "shell"
LEFT_RUNNING = "Still running when the agent's turn ended, and stopped then."
METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}  # in JSON-RPC


def describe(tool: Tool) -> Json:
    return {"name": tool["name"], "description": tool["description"], "inputSchema": tool["schema"]}


class Listener(Protocol):
    async def said(self, text: str) -> None: ...

    def began(self, tool: str, command: str) -> None: ...

    async def used(self, use: Used) -> None: ...

    async def call(self, tool: str, arguments: Json) -> Answer:
        """Have the control plane carry out one of `Boot.tools`."""


class Engine(ABC):
    """The worker calls `open`, `begin` and `finish`, in this order. Each may raise RunEnded."""

    def __init__(self, process: EngineProcess, boot: Boot, listener: Listener) -> None:
        self.process = process
        self.boot = boot
        self.listener = listener
        self._running: dict[str, tuple[str, str]] = {}
        self._answering: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def open(self) -> None:
        """Get ready for a task, and load the saved conversation if there is one."""

    @abstractmethod
    async def begin(self, prompt: str) -> str:
        """Hand over the task as plain text, and return the conversation's id."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ask it to end its turn now."""

    @abstractmethod
    async def _await_report(self) -> str: ...

    async def finish(self) -> str:
        """Follow the turn to its end, and return the agent's report."""
        report = await self._await_report()
        for call_id in list(self._running):
            await self._tool_ended(call_id, LEFT_RUNNING, failed=True)
        if not report.strip():
            raise RunEnded("no_result", "The agent ended its turn without a report.")
        return report

    def _tool_began(self, call_id: str, tool: str, command: str) -> None:
        self._running[call_id] = tool, command
        self.listener.began(tool, command)

    async def _tool_ended(
        self, call_id: str, output: str, *, failed: bool, exit_code: int | None = None
    ) -> None:
        if call_id not in self._running:
            return
        tool, command = self._running.pop(call_id)
        use = Used(
            kind="tool",
            tool=tool,
            command=command,
            output=output,
            failed=failed,
            exit_code=exit_code if tool == SHELL else None,
        )
        await self.listener.used(use)

    def _answer_aside(self, answering: Coroutine[Any, Any, None]) -> None:
        """An answer may take long, and the engine's output must be read meanwhile."""
        task = asyncio.create_task(answering)
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
