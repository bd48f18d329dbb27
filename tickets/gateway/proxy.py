"""The model gateway: lets a live run's request through to the model, if it may be made.

Plain ASGI, with no query for each chunk.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
from django.conf import settings

from tickets.asgi_types import Receive, Scope, Send, bearer_token
from tickets.gateway import apis
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import Caller, begin_call
from tickets.gateway.relay import Relay, refuse
from tickets.gateway.screening import refusal
from tickets.threads import in_database_thread
from workers.protocol import GATEWAY_PATH

MAX_REQUEST_BYTES = 32 * 2**20  # the Messages API's own limit


@dataclass
class Gateway:
    caller_of: Callable[[str], Caller | None]  # by a live run's token
    note_activity: Callable[[int], None]

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=apis.KEEP_ALIVE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(
                sock_connect=apis.CONNECT_TIMEOUT_SECONDS, sock_read=apis.READ_TIMEOUT_SECONDS
            ),
            trust_env=True,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = await in_database_thread(self.caller_of, bearer_token(scope))
        path = scope["path"].removeprefix(GATEWAY_PATH)
        if caller is None:
            owners = (api for api in apis.APIS.values() if path == api.inference_path)
            status = next((api.final_status for api in owners), 401)
            return await refuse(send, status, "This run has ended.")
        api = apis.APIS[caller.engine.name]
        allowed = (api.inference_path, *api.free_paths, *api.search_paths * caller.web_search)
        if scope["method"] != "POST" or path not in allowed:
            return await refuse(send, 404, "Only inference passes this gateway.")
        sent = await _read(receive)
        if len(sent) > MAX_REQUEST_BYTES:
            return await refuse(send, 413, "The request is too large.", "request_too_large")
        body = _parsed(sent)
        if reason := refusal(body, caller.engine.model, caller.web_search):
            return await refuse(send, api.final_status, reason)
        try:
            charged = path == api.inference_path
            call = await in_database_thread(begin_call, caller) if charged else None
        except ModelError:
            return await refuse(send, api.final_status, "This task's budget is spent.")

        relay = Relay(caller, call, send)
        passing = asyncio.ensure_future(relay.run(self.session, scope, path, body))
        hung_up = asyncio.ensure_future(receive())
        try:
            # Activity is noted a little after it happens, so silence is never found too early.
            while not (passing.done() or hung_up.done()):
                await asyncio.wait(
                    [passing, hung_up],
                    timeout=settings.SILENCE_SECONDS / 12,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if relay.meter.spoke and caller.run_id:
                    relay.meter.spoke = False
                    await in_database_thread(self.note_activity, caller.run_id)
        finally:
            hung_up.cancel()
            passing.cancel()
            await asyncio.gather(passing, return_exceptions=True)
            await relay.record(None, "The engine hung up.")
        if not passing.cancelled():
            passing.result()


async def _read(receive: Receive) -> bytearray:
    """The request's body, or enough of it to show that it is too large."""
    body, more = bytearray(), True
    while more and len(body) <= MAX_REQUEST_BYTES:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    return body


def _parsed(body: bytearray) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(body)
    return None
