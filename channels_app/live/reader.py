from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from django.core.handlers.asgi import ASGIRequest


@dataclass(eq=False)
class Reader:
    """One open socket, as the hub sees it."""

    handshake: ASGIRequest
    workspace_id: int
    # None for an API client.
    language: str | None
    send: Callable[[str], Awaitable[None]]
    close: Callable[[], Awaitable[None]]
    # For each channel that it may see, the last sequence number that it has been sent.
    cursors: dict[int, int] = field(default_factory=dict)
    channels_frame: str = ""
