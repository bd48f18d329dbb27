"""Daphne with two doors, an early refusal of huge bodies, and patience with slow readers."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import daphne.server  # first: it installs Twisted's reactor
from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings

from axit.asgi import application as outside
from tickets.asgi_types import Receive, Scope, Send
from tickets.inside import application as inside

Address = tuple[str, int]

# Beside an upload of the largest size, room for the form around it.
FORM_BYTES = 2**16
# A sender that is cut off at once sees a broken pipe instead of the reason.
LINGER_SECONDS = 5


class Request(WebRequest):  # type: ignore[misc]
    """Daphne takes in a whole body before Django sees any of it, so the limit stands here."""

    refused = False
    writable: asyncio.Event | None = None

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._refuse_beyond_limit(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._refuse_beyond_limit(self.content.tell() + len(data))
        if not self.refused:
            super().handleContentChunk(data)

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if self.refused:
            self.transport.loseConnection()
        else:
            super().requestReceived(command, path, version)

    def _refuse_beyond_limit(self, size: int) -> None:
        if self.refused or size <= settings.MAX_UPLOAD_BYTES + FORM_BYTES:
            return
        self.refused = True
        reason = f"The request is larger than the limit of {settings.MAX_UPLOAD_BYTES >> 20} MB."
        body = json.dumps({"detail": reason}).encode()
        self.transport.write(
            b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\n"
            b"Connection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        asyncio.get_event_loop().call_later(LINGER_SECONDS, self.transport.loseConnection)

    async def wait_for_reader(self) -> None:
        """Daphne would buffer a whole download, however slowly it is read."""
        if self.writable is None and self.channel:
            self.writable = asyncio.Event()
            self.writable.set()
            self.registerProducer(self, streaming=True)
        if self.writable:
            await self.writable.wait()

    def pauseProducing(self) -> None:
        if self.writable:
            self.writable.clear()

    def resumeProducing(self) -> None:
        if self.writable:
            self.writable.set()

    stopProducing = resumeProducing

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        super().finish()


class Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = Request
        return protocol


class Server(daphne.server.Server):  # type: ignore[misc]
    def __init__(
        self, public: Address, private: Address, on_ready: Callable[[Address, Address], None]
    ) -> None:
        """A port of 0 picks a free one; `on_ready` is given both addresses as they are bound."""
        daphne.server.HTTPFactory = Factory
        super().__init__(
            self._route,
            endpoints=[_endpoint(public), _endpoint(private)],
            ready_callable=lambda: on_ready(*self.listening_addresses),
            server_name="",
        )

    def listen_error(self, failure: Any) -> None:
        self.trouble = failure.getErrorMessage()
        self.stop()

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_inside = scope["server"][1] == self.listening_addresses[1][1]
        await (inside if is_inside else outside)(scope, receive, send)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message.get("more_body") and isinstance(protocol, Request):
            await protocol.wait_for_reader()
        await super().handle_reply(protocol, message)


def _endpoint(address: Address) -> str:
    host, port = address
    interface = host.replace(":", r"\:")
    return f"tcp:port={port}:interface={interface}:backlog=1024"
