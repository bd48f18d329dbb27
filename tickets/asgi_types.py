"""The shapes of plain ASGI, which the worker socket and the gateway are written in."""

from collections.abc import Awaitable, Callable
from typing import Any

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]


def bearer_token(scope: Scope) -> str:
    headers: dict[bytes, bytes] = dict(scope["headers"])
    token = headers.get(b"x-api-key") or headers.get(b"authorization", b"")
    return token.decode("latin-1").removeprefix("Bearer ")
