"""The worker's one WebSocket: it dials again for as long as the run lives."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from workers.protocol import (
    DOOR,
    DOOR_SOCKET,
    REVOKED,
    SOCKET_PATH,
    VERSION,
    Boot,
    FollowUp,
    Heartbeat,
    Hello,
    ServerFrame,
    Start,
)
from workers.worker.outbox import Outbox, encode

DOOR_PATH = f"{DOOR}/{DOOR_SOCKET}"
REDIAL_SECONDS = 0.25
ANSWER_SECONDS = 5


def _now() -> float:
    """Unlike the monotonic clock, this one runs on while the host sleeps, as the lease does."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Link:
    def __init__(
        self,
        boot: Boot,
        outbox: Outbox,
        on_stop: Callable[[], None],
        on_follow_up: Callable[[FollowUp], None],
    ) -> None:
        self._boot = boot
        self._outbox = outbox
        self._on_stop = on_stop
        self._on_follow_up = on_follow_up
        self._follow_ups_seen: set[int] = set()
        self._renewed_at = _now()
        self._renewals_asked: deque[float] = deque()
        self._outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        self.up = asyncio.Event()
        self.start: asyncio.Future[Start] = asyncio.Future()

    @property
    def overdue(self) -> bool:
        return _now() - self._renewed_at > self._boot["give_up_seconds"]

    def send(self, frame: bytes) -> None:
        """Dropped while the link is down. The outbox's frames are sent anew when it is back."""
        if self.up.is_set():
            self._outgoing.put_nowait(frame)

    async def keep_up(self) -> None:
        """Returns only when the run is revoked."""
        while True:
            try:
                await self._converse()
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code == REVOKED:
                    self._on_stop()
                    return
            except (OSError, EOFError, WebSocketException):
                pass
            await asyncio.sleep(REDIAL_SECONDS)

    async def _converse(self) -> None:
        # A server can freeze, and a connection can die without closing. This leaves time for more.
        beat = self._boot["heartbeat_seconds"]
        grace = min(ANSWER_SECONDS, (self._boot["give_up_seconds"] - beat) / 3)
        socket = await unix_connect(
            DOOR_PATH,
            f"ws://localhost{SOCKET_PATH}",
            additional_headers={"Authorization": f"Bearer {self._boot['token']}"},
            open_timeout=grace,
            compression=None,
            ping_interval=None,
            max_size=None,
        )
        self._outgoing = asyncio.Queue()
        self._renewals_asked.clear()
        self._ask_renewal(Hello(type="hello", version=VERSION, epoch=self._boot["epoch"]))
        tasks = [asyncio.create_task(self._write(socket)), asyncio.create_task(self._beat())]
        try:
            while True:
                async with asyncio.timeout(beat + grace if self.up.is_set() else grace):
                    self._receive(json.loads(await socket.recv()))
        finally:
            self.up.clear()
            for task in tasks:
                task.cancel()
            socket.transport.abort()

    async def _write(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):  # the reading side deals with it
            while True:
                await socket.send(await self._outgoing.get(), text=True)

    async def _beat(self) -> None:
        await self.up.wait()
        while True:
            await asyncio.sleep(self._boot["heartbeat_seconds"])
            self._ask_renewal(Heartbeat(type="heartbeat"))

    def _ask_renewal(self, frame: Hello | Heartbeat) -> None:
        self._renewals_asked.append(_now())
        self._outgoing.put_nowait(encode(frame))

    def _receive(self, frame: ServerFrame) -> None:
        if frame["type"] in ("start", "renewed") and self._renewals_asked:
            self._renewed_at = self._renewals_asked.popleft()
        if frame["type"] == "start":
            self.up.set()
            for unacknowledged in self._outbox.frames():
                self.send(unacknowledged)
            if not self.start.done():
                self._follow_ups_seen.update(frame["follow_ups"])
                self.start.set_result(frame)
        elif frame["type"] == "follow_up" and frame["id"] not in self._follow_ups_seen:
            self._follow_ups_seen.add(frame["id"])
            self._on_follow_up(frame)
        elif frame["type"] == "ack":
            self._outbox.acknowledge(frame)
        elif frame["type"] == "stop":
            self._on_stop()
