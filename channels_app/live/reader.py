import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from django.core.handlers.asgi import ASGIRequest

# A reader with this many characters waiting is given no more until it has taken them all.
MAX_WAITING = 2**20


@dataclass(eq=False)
class Reader:
    """One open socket, as the hub sees it. The hub never waits for one."""

    handshake: ASGIRequest
    member_id: int
    workspace_id: int
    # None for an API client.
    language: str | None
    close: Callable[[], Awaitable[None]]
    # For each channel that it may see, the last sequence number that it has been sent.
    cursors: dict[int, int] = field(default_factory=dict)
    channels_version: str = ""
    is_stalled: bool = False
    waiting: int = 0
    _frames: asyncio.Queue[str] = field(default_factory=asyncio.Queue)

    def send(self, frame: str) -> None:
        if not self.is_stalled:
            self._frames.put_nowait(frame)
            self.waiting += len(frame)
            self.is_stalled = self.waiting >= MAX_WAITING

    async def write(
        self, to_socket: Callable[[str], Awaitable[None]], resume: Callable[["Reader"], None]
    ) -> None:
        while True:
            frame = await self._frames.get()
            await to_socket(frame)
            self.waiting -= len(frame)
            if self.is_stalled and not self.waiting:
                self.is_stalled = False
                resume(self)
