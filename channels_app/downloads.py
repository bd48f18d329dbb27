import asyncio
import os
from collections.abc import AsyncIterator
from typing import Any, BinaryIO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request
from rest_framework.views import APIView

CHUNK_BYTES = 2**18


class AnyAccept(APIView):
    """A file is sent as it is: a browser that asks for a picture does not accept JSON."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


def download(file: BinaryIO, name: str) -> StreamingHttpResponse:
    """Send and close an open file, as something to save and never to show.

    Under ASGI, Django's FileResponse would read all of it into memory first.
    """
    size = os.fstat(file.fileno()).st_size

    async def chunks() -> AsyncIterator[bytes]:
        with file:
            left = size  # the file may be growing
            while left and (chunk := await asyncio.to_thread(file.read, min(left, CHUNK_BYTES))):
                left -= len(chunk)
                yield chunk

    return StreamingHttpResponse(
        chunks(),
        content_type="application/octet-stream",
        headers={
            "Content-Length": str(size),
            "Content-Disposition": content_disposition_header(True, name) or "attachment",
            "Cache-Control": "private, no-cache",
        },
    )
