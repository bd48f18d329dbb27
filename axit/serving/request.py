"""A request whose body stays on disk, is refused early when huge, and waits for a slow reader."""

import asyncio
import json
from io import BytesIO
from typing import IO, Any

from daphne.http_protocol import WebRequest
from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext as _

from axit.serving.valve import Valve
from tickets.asgi_types import Receive
from tickets.gateway.proxy import MAX_REQUEST_BYTES

# Beside an upload of the largest size, room for the form around it.
FORM_BYTES = 2**16
PIECE_BYTES = 2**18
# Browsers read no answer until they have sent all, and show none if they are cut off before.
LINGER_SECONDS = 300


class Request(WebRequest):  # type: ignore[misc]
    """Daphne takes in a whole body before Django sees any of it, so the limit stands here."""

    body: IO[bytes]
    content: IO[bytes]
    refused = False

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
            # Twisted would parse the body in memory, and Daphne would queue it whole.
            self.body, self.content = self.content, BytesIO()
            super().requestReceived(command, path, version)

    def _refuse_beyond_limit(self, size: int) -> None:
        inside = self.server.is_inside(self.transport.getHost().port)
        limit = MAX_REQUEST_BYTES if inside else settings.MAX_UPLOAD_BYTES
        if self.refused or size <= limit + FORM_BYTES:
            return
        self.refused = True
        with translation.override(self._language()):
            reason = _("This is too large. The limit is %(size)d MB.") % {"size": limit >> 20}
        body = json.dumps({"detail": reason}, ensure_ascii=False).encode()
        self.transport.write(
            b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\n"
            b"Connection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        asyncio.get_event_loop().call_later(LINGER_SECONDS, self.transport.loseConnection)

    def _language(self) -> str:
        asked, wanted = HttpRequest(), self.getHeader(b"accept-language") or b""
        asked.META["HTTP_ACCEPT_LANGUAGE"] = wanted.decode("latin-1")
        return translation.get_language_from_request(asked)

    async def wait_for_reader(self) -> None:
        if not self.producer and self.channel:
            self.registerProducer(Valve(), streaming=True)
        if self.producer:
            await self.producer.open.wait()

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        super().finish()


def body_from(file: IO[bytes], receive: Receive) -> Receive:
    """The body piece by piece, as it is asked for. Daphne's own, empty one marks its end."""

    async def receive_piece() -> dict[str, Any]:
        if piece := file.read(PIECE_BYTES):
            await asyncio.sleep(0)  # others get their turn during a long one
            return {"type": "http.request", "body": piece, "more_body": True}
        return await receive()

    file.seek(0)
    return receive_piece
