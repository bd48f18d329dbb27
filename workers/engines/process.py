"""A running engine, spoken to in lines of JSON."""

import asyncio
import json
import os
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, Self

from workers.engines.spawn import Child
from workers.protocol import MAX_OUTPUT_CHARS, Ending

Json = dict[str, Any]

MAX_LINE_BYTES = 64_000_000


class RunEnded(Exception):
    """The engine will give no result."""

    def __init__(self, ending: Ending, text: str) -> None:
        super().__init__(text)
        self.ending = ending
        self.text = text


class EngineProcess:
    def __init__(self, exit_status: Awaitable[int], first_word_seconds: float) -> None:
        self._exit_status = exit_status
        self._patience: float | None = first_word_seconds
        self._output = asyncio.StreamReader(limit=MAX_LINE_BYTES)
        self._errors = _Tail()

    async def attach(self, child: Child) -> Self:
        loop = asyncio.get_running_loop()
        output = asyncio.StreamReaderProtocol(self._output)
        await loop.connect_read_pipe(lambda: output, os.fdopen(child.stdout, "rb"))
        await loop.connect_read_pipe(lambda: self._errors, os.fdopen(child.stderr, "rb"))
        stdin = os.fdopen(child.stdin, "wb")
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, stdin)
        return self

    def send(self, message: Json) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json:
        """The next JSON object that it prints. Raises RunEnded when there will be none."""
        while line := await self._read_line():
            with suppress(json.JSONDecodeError):
                if isinstance(message := json.loads(line.decode(errors="replace")), dict):
                    self._patience = None
                    return message
        status = await self._exit_status
        await self._errors.closed.wait()
        text = f"The engine exited with status {status} and no result.\n{self._errors}"
        raise RunEnded("engine_error" if status else "no_result", text.strip())

    async def _read_line(self) -> bytes:
        try:
            async with asyncio.timeout(self._patience):
                return await self._output.readline()
        except TimeoutError:
            text = f"The engine said nothing for {self._patience:g} seconds.\n{self._errors}"
            raise RunEnded("engine_silent", text.strip()) from None
        except ValueError:
            text = f"The engine printed a line of more than {MAX_LINE_BYTES:,} bytes."
            raise RunEnded("engine_error", text) from None


class _Tail(asyncio.Protocol):
    """Keeps the end of what passes through a pipe."""

    def __init__(self) -> None:
        self._end = b""
        self.closed = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self._end = (self._end + data)[-MAX_OUTPUT_CHARS:]

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    def __str__(self) -> str:
        return self._end.decode(errors="replace")
