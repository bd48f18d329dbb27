"""A unix socket, relayed to the server's inside port or served by the egress proxy."""

import asyncio
import os
import re
import resource
from contextlib import closing, suppress
from pathlib import Path

from workers.door.dialing import SERVER_CONNECT_SECONDS, connect, servers
from workers.door.egress import Egress
from workers.loop_thread import LoopThread
from workers.protocol import DOOR_SOCKET, EGRESS_GREETING
from workers.relay import Connection, relay

BACKLOG = 1024
MAX_CONNECTIONS = 4096
FIRST_LINE_SECONDS = 30

GREETING = re.compile(re.escape(EGRESS_GREETING) + rb"([!-~]+)\n")
BROKEN = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)


class Door:
    """Sandboxes mount `folder`, so it stays when the door stops: a new one would not reach them."""

    def __init__(self, folder: Path, upstream: tuple[str, int]) -> None:
        self.folder = folder
        self.upstream = upstream
        self.egress = Egress(upstream)
        self._open = 0

    def start(self) -> None:
        _allow_open_files(4 * MAX_CONNECTIONS)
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
        server = await asyncio.start_unix_server(self._admit, path, backlog=BACKLOG)
        os.chmod(path, 0o666)  # a container's user may not be ours; the folder keeps others out
        return server

    async def _stop_listening(self) -> None:
        self._server.close()

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open += 1
        try:
            # While the server is away the connection just closes, and the worker dials again.
            with closing(writer), suppress(*BROKEN, asyncio.CancelledError):
                if self._open <= MAX_CONNECTIONS:
                    await self._route((reader, writer))
        finally:
            self._open -= 1

    async def _route(self, client: Connection) -> None:
        async with asyncio.timeout(FIRST_LINE_SECONDS):
            line = await client[0].readuntil(b"\n")
        if greeting := GREETING.fullmatch(line):
            await self.egress.serve(greeting[1].decode(), client)
        else:
            server = await connect(await servers(self.upstream), SERVER_CONNECT_SECONDS)
            server[1].write(line)
            await relay(client, server)


def _allow_open_files(count: int) -> None:
    """The usual limit of 1024 would be reached long before the door's own."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))
