"""Gives the engine a loopback address for the door."""

import asyncio
from contextlib import closing, suppress

from workers.engines.spawn import FORWARDER
from workers.relay import Connection, relay
from workers.worker.link import DOOR_PATH, REDIAL_SECONDS


async def start_forwarder(server_up: asyncio.Event) -> asyncio.Server:
    """While the server is away new connections are held, so the engine spends no retries."""

    async def dial() -> Connection:
        while True:
            await server_up.wait()
            with suppress(OSError):
                return await asyncio.open_unix_connection(DOOR_PATH)
            await asyncio.sleep(REDIAL_SECONDS)

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.CancelledError):
            await relay((reader, writer), await dial())

    return await asyncio.start_server(forward, *FORWARDER)
