"""Gives the sandbox loopback addresses for the door: one for the gateway, one for the proxy."""

import asyncio
from contextlib import closing, suppress
from functools import partial

from workers.engines.spawn import FORWARDER, PROXY
from workers.protocol import EGRESS_GREETING
from workers.relay import Connection, relay
from workers.worker.link import DOOR_PATH, REDIAL_SECONDS


async def start_forwarder(server_up: asyncio.Event, token: str) -> None:
    """While the server is away new connections are held, so the engine spends no retries."""

    async def dial() -> Connection:
        while True:
            await server_up.wait()
            with suppress(OSError):
                return await asyncio.open_unix_connection(DOOR_PATH)
            await asyncio.sleep(REDIAL_SECONDS)

    async def forward(
        greeting: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with closing(writer), suppress(asyncio.CancelledError):
            door = await dial()
            door[1].write(greeting)
            await relay((reader, writer), door)

    await asyncio.start_server(partial(forward, b""), *FORWARDER)
    await asyncio.start_server(partial(forward, EGRESS_GREETING + f"{token}\n".encode()), *PROXY)
