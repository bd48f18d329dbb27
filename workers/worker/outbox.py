"""Numbered events, kept until the server acknowledges them."""

import asyncio
import json
import os
from typing import NamedTuple

from workers.protocol import (
    MAX_FAREWELL_BYTES,
    STATE,
    Ack,
    Event,
    Numbered,
    WorkerFrame,
    farewell_file,
)

# The other half is for the frames that arrive at the limit, and for the outcome.
MAX_BYTES = MAX_FAREWELL_BYTES // 2


def encode(frame: WorkerFrame) -> bytes:
    return json.dumps(frame, ensure_ascii=False).encode()


class Pending(NamedTuple):
    frame: bytes
    ack: asyncio.Future[Ack]


class Outbox:
    def __init__(self) -> None:
        self._last_seq = 0
        self._bytes = 0
        self._pending: dict[int, Pending] = {}
        self._shrunk = asyncio.Event()

    async def room(self) -> None:
        """While this waits, the engine's output is not read: it slows down and nothing is lost."""
        while self._bytes > MAX_BYTES:
            self._shrunk.clear()
            await self._shrunk.wait()

    def add(self, event: Event) -> Pending:
        self._last_seq += 1
        frame = encode(Numbered(type="event", seq=self._last_seq, event=event))
        self._bytes += len(frame)
        self._pending[self._last_seq] = Pending(frame, asyncio.Future())
        return self._pending[self._last_seq]

    def acknowledge(self, ack: Ack) -> None:
        if pending := self._pending.pop(ack["seq"], None):
            self._bytes -= len(pending.frame)
            self._shrunk.set()
            if not pending.ack.cancelled():
                pending.ack.set_result(ack)

    def frames(self) -> list[bytes]:
        return [pending.frame for pending in self._pending.values()]

    def save_farewell(self, run_id: int) -> None:
        draft = f"{STATE}/.{os.urandom(8).hex()}"
        with open(draft, "xb") as file:
            file.write(b"[%s]" % b",".join(self.frames()))
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, f"{STATE}/{farewell_file(run_id)}")
