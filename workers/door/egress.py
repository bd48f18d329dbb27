"""The proxy through which an agent's commands reach the web."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiohttp

from workers.door import addresses, dialing
from workers.door.dialing import Address
from workers.door.proxy_request import ProxyRequest, Refusal, read_request
from workers.protocol import EGRESS_PATH
from workers.relay import Connection, relay

MAX_PER_RUN = 256
MAX_IN_ALL = 2048  # half of the door's, so that downloads cannot crowd out the workers' links
HEAD_SECONDS = 30
CONNECT_SECONDS = 10
ASKING = aiohttp.ClientTimeout(total=10, sock_connect=dialing.SERVER_CONNECT_SECONDS)


class Egress:
    def __init__(
        self,
        upstream: Address,
        resolve: Callable[[str, int], Awaitable[list[Address]]] = dialing.resolve,
        is_public: Callable[[str], bool] = addresses.is_public,
    ) -> None:
        self._upstream = upstream
        self._resolve = resolve
        self._is_public = is_public
        self._open: Counter[str] = Counter()

    async def serve(self, token: str, client: Connection) -> None:
        reader, writer = client
        self._open[token] += 1
        try:
            request = read_request(await _read_head(reader))
            if self._open[token] > MAX_PER_RUN or self._open.total() > MAX_IN_ALL:
                raise Refusal(429, "Too many connections are open at once.")
            await self._ask_server(token, request.host)  # first, since a look-up sends data too
            site = await self._connect(request)
            if request.head:
                site[1].write(request.head)
            else:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await relay(client, site)
        except Refusal as refusal:
            writer.write(refusal.response())
        finally:
            self._open -= Counter([token])

    async def _ask_server(self, token: str, host: str) -> None:
        headers = {"Authorization": f"Bearer {token}", "Host": "localhost"}
        servers: list[Address] = []
        with suppress(OSError):
            servers = await dialing.servers(self._upstream)
        for address, port in servers:
            url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
            with suppress(aiohttp.ClientError, OSError):
                async with aiohttp.request(
                    "GET", url + EGRESS_PATH, params={"host": host}, headers=headers, timeout=ASKING
                ) as answer:
                    if answer.status == 204:
                        return
                    if answer.status == 403:
                        raise Refusal(403, await answer.text("utf-8", "replace"))
                    if answer.status == 401:
                        raise Refusal(403, "This run has ended.")
        raise Refusal(503, "AXIT could not check whether the web is open. Try again.")

    async def _connect(self, request: ProxyRequest) -> Connection:
        """The name is resolved once, so the address that was checked is the one that is used."""
        try:
            found = await self._resolve(request.host, request.port)
            if not all(self._is_public(address) for address, _ in found):
                raise Refusal(403, f"{request.host} is not a public address.")
            return await dialing.connect(found, CONNECT_SECONDS)
        except OSError:
            raise Refusal(502, f"{request.host} could not be reached.") from None


async def _read_head(reader: asyncio.StreamReader) -> bytes:
    try:
        async with asyncio.timeout(HEAD_SECONDS):
            return await reader.readuntil(b"\r\n\r\n")
    except asyncio.LimitOverrunError:
        raise Refusal(431, "The request's headers are too long.") from None
