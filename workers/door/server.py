"""A unix socket, relayed to the server's inside port."""

import asyncio
import os
from contextlib import closing, suppress
from pathlib import Path

from workers.loop_thread import LoopThread
from workers.protocol import DOOR_SOCKET
from workers.relay import relay

BACKLOG = 1024


class Door:
    """Sandboxes mount `folder`, so it stays when the door stops: a new one would not reach them."""

    def __init__(self, folder: Path, upstream: tuple[str, int]) -> None:
        self.folder = folder
        self.upstream = upstream

    def start(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder_descriptor = os.open(self.folder, os.O_PATH)
        self._thread = LoopThread("door")
        self._server = self._thread.run(self._listen())

    def stop(self) -> None:
        self._thread.run(self._stop_listening())
        self._thread.close()
        os.close(self._folder_descriptor)

    async def _listen(self) -> asyncio.Server:
        # A socket's path may have 107 bytes at most. Through the folder's descriptor it is short.
        path = f"/proc/self/fd/{self._folder_descriptor}/{DOOR_SOCKET}"
        return await asyncio.start_unix_server(self._admit, path, backlog=BACKLOG)

    async def _stop_listening(self) -> None:
        self._server.close()

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # While the server is away the connection just closes, and the worker dials again.
        with closing(writer), suppress(OSError, asyncio.CancelledError):
            await relay((reader, writer), await asyncio.open_connection(*self.upstream))
