"""Django's handler, with one visit to a standing thread for each request.

Its own starts a thread for each, and goes back and forth between that and the loop a dozen times.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from typing import IO, Any

from asgiref.sync import sync_to_async
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpResponseBase

# Started as they are needed. So many, because a request may wait for git or a remote service.
_threads = ThreadPoolExecutor(200, thread_name_prefix="request")


class Pages(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as body:
            # An empty context, so that one request's language is not the next one's.
            context = Context()
            response = await asyncio.get_running_loop().run_in_executor(
                _threads, context.run, self._answer, scope, body
            )
            if response.streaming:
                await asyncio.create_task(self._stream(response, receive, send), context=context)
            else:
                await self.send_response(response, send)

    def _answer(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response = self.get_response(request) if request else refusal
        assert response is not None
        if response.streaming:
            close_old_connections()
            response.block_size = self.chunk_size  # type: ignore[attr-defined]
        else:
            response.close()
        return response

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        """Until its end, or until the reader leaves."""
        tasks = [
            asyncio.create_task(self.send_response(response, send)),
            asyncio.create_task(self.listen_for_disconnect(receive)),
        ]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await sync_to_async(response.close)()
