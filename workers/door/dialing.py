"""Outgoing connections, to a name that may have several addresses."""

import asyncio
import random
import socket
from collections.abc import Sequence
from contextlib import suppress

from workers.relay import Connection

Address = tuple[str, int]

SERVER_CONNECT_SECONDS = 2


async def resolve(host: str, port: int) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [(str(address[0]), port) for *_, address in found]


async def connect(addresses: Sequence[Address], seconds_each: float) -> Connection:
    for address in addresses:
        with suppress(OSError):
            async with asyncio.timeout(seconds_each):
                return await asyncio.open_connection(*address)
    raise ConnectionError("No address took the connection.")


async def servers(upstream: Address) -> list[Address]:
    """In a new order each time, so that one frozen server does not catch every connection."""
    addresses = await resolve(*upstream)
    random.shuffle(addresses)
    return addresses
