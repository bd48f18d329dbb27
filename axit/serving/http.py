"""Daphne with two ports: one for people, one for sandboxes."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import daphne.server  # first: it installs Twisted's reactor
from autobahn.websocket.protocol import PreparedMessage
from daphne.http_protocol import HTTPFactory

from axit.asgi import application as outside
from axit.serving.request import Request, body_from
from axit.serving.valve import Valve
from tickets.asgi_types import Receive, Scope, Send
from tickets.inside import application as inside

Address = tuple[str, int]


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

    def is_inside(self, port: int) -> bool:
        return bool(port == self.listening_addresses[1][1])

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        body = protocol.body if isinstance(protocol, Request) else None
        return super().create_application(protocol, scope | {"body_file": body})

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        application = inside if self.is_inside(scope["server"][1]) else outside
        with scope.pop("body_file") or nullcontext() as body:
            await application(scope, body_from(body, receive) if body else receive, send)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message.get("more_body") and isinstance(protocol, Request):
            await protocol.wait_for_reader()
        if message["type"] == "websocket.send":
            await self._send_frame(protocol, message)
            return
        if message["type"] == "websocket.close" and vars(protocol).pop("valve", None):
            protocol.transport.unregisterProducer()  # or Twisted would wait for it before closing
        await super().handle_reply(protocol, message)

    async def _send_frame(self, socket: Any, message: dict[str, Any]) -> None:
        if socket.state != socket.STATE_OPEN:
            return
        if not hasattr(socket, "valve"):
            socket.valve = Valve()
            socket.transport.unregisterProducer()  # the HTTP channel that was upgraded
            socket.transport.registerProducer(socket.valve, True)
        await socket.valve.open.wait()
        # Unlike Daphne's way, this does not apply the limit on what comes in to what goes out.
        if socket.state == socket.STATE_OPEN:
            text = message.get("text")
            socket.sendPreparedMessage(_framed(message["bytes"] if text is None else text))


@lru_cache(maxsize=4)
def _framed(content: str | bytes) -> Any:
    """Once for all the sockets that are sent the same."""
    payload = content.encode() if isinstance(content, str) else content
    return PreparedMessage(payload, isinstance(content, bytes), applyMask=False, doNotCompress=True)


def _endpoint(address: Address) -> str:
    host, port = address
    interface = host.replace(":", r"\:")
    return f"tcp:port={port}:interface={interface}:backlog=1024"
