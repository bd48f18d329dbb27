"""Joins two connections, for the door and for the worker's forwarder in front of it."""

import asyncio
from contextlib import suppress

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]

CHUNK_BYTES = 65_536


async def relay(one: Connection, other: Connection) -> None:
    """Copy both ways until either side ends, then close both."""
    await asyncio.gather(_copy(one[0], other[1]), _copy(other[0], one[1]))


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    # Closing the sink also ends the copy in the other direction, which reads from it.
    try:
        with suppress(OSError):
            while chunk := await source.read(CHUNK_BYTES):
                sink.write(chunk)
                await sink.drain()
    finally:
        sink.close()
