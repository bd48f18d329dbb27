"""The model gateway: swaps a run's token for the real key, streams the answer and meters it.

Plain ASGI, with no query for each chunk.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
from django.conf import settings

from tickets.asgi_types import Receive, Scope, Send, bearer_token
from tickets.failures import Failure
from tickets.gateway import apis
from tickets.gateway.errors import CUT, ModelError, error_for, retry_after, without_key
from tickets.gateway.ledger import Caller, begin_call, check_budget, end_call
from tickets.gateway.meter import Meter
from tickets.gateway.models import ModelCall
from tickets.gateway.screening import refusal
from tickets.threads import in_database_thread
from workers.protocol import GATEWAY_PATH

MAX_REQUEST_BYTES = 32 * 2**20  # the Messages API's own limit
_REQUEST_HEADERS = (
    *("accept", "user-agent", "anthropic-beta", "anthropic-version", "openai-beta"),
    *("originator", "session-id", "thread-id"),
)
_REQUEST_HEADER_PREFIXES = ("x-codex-", "x-openai-internal-", "x-claude-code-")
_ANSWER_HEADERS = (
    "content-type",
    "retry-after",
    "request-id",
    "x-request-id",
    "x-codex-turn-state",
)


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
        caller, may_spend = await in_database_thread(self._admit, bearer_token(scope))
        path = scope["path"].removeprefix(GATEWAY_PATH)
        if caller is None:
            owners = (api for api in apis.APIS.values() if path == api.inference_path)
            status = next((api.final_status for api in owners), 401)
            return await _refuse(send, status, "This run has ended.")
        api = apis.APIS[caller.engine.name]
        allowed = (api.inference_path, *api.free_paths, *api.search_paths * caller.web_search)
        if scope["method"] != "POST" or path not in allowed:
            return await _refuse(send, 404, "Only inference passes this gateway.")
        sent = await _read(receive)
        if len(sent) > MAX_REQUEST_BYTES:
            return await _refuse(send, 413, "The request is too large.", "request_too_large")
        body = _parsed(sent)
        if reason := refusal(body, caller.engine.model, caller.web_search):
            return await _refuse(send, api.final_status, reason)
        charged = path == api.inference_path
        if charged and not may_spend:
            return await _refuse(send, api.final_status, "This task's budget is spent.")

        relay = _Relay(self, caller, charged, send)
        passing = asyncio.ensure_future(relay.run(scope, path, body))
        hung_up = asyncio.ensure_future(receive())
        try:
            # Activity is noted a little after it happens, so silence is never found too early.
            while not (passing.done() or hung_up.done()):
                await asyncio.wait(
                    [passing, hung_up],
                    timeout=settings.SILENCE_SECONDS / 12,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                await relay.note_activity()
        finally:
            hung_up.cancel()
            passing.cancel()
            await asyncio.gather(passing, return_exceptions=True)
            await relay.record(None, "The engine hung up.")
        if not passing.cancelled():
            passing.result()

    def _admit(self, token: str) -> tuple[Caller | None, bool]:
        """Whose token it is, and whether their budgets allow another call."""
        caller = self.caller_of(token)
        if caller:
            with suppress(ModelError):
                check_budget(caller)
                return caller, True
        return caller, False


class _Relay:
    """One request on its way to the provider, and its answer on the way back."""

    def __init__(self, gateway: Gateway, caller: Caller, charged: bool, send: Send):
        self.gateway = gateway
        self.caller = caller
        # Its row is written while the provider thinks.
        self.unrecorded = (
            asyncio.ensure_future(in_database_thread(begin_call, caller)) if charged else None
        )
        self.send = send
        self.api = apis.APIS[caller.engine.name]
        self.key = caller.engine.key()
        self.meter = Meter(self.api, streamed=False)
        self.answering = False

    async def run(self, scope: Scope, path: str, body: Any) -> None:
        try:
            async with self.gateway.session.post(
                apis.base_url(self.caller.engine) + path,
                params={"beta": "true"} if scope["query_string"] == b"beta=true" else None,
                headers=self._headers(scope),
                # Written anew, so that the provider reads exactly what was screened.
                data=json.dumps(body).encode(),
                allow_redirects=False,
            ) as answer:
                await (self._pass_on(answer) if answer.status == 200 else self._pass_error(answer))
        except (aiohttp.ClientError, TimeoutError) as error:
            detail = f"{type(error).__name__}: {error}"
            await self.record(None, detail)
            if not self.answering:
                return await _refuse(self.send, 502, without_key(detail, self.key))
            await self.send({"type": "http.response.body"})

    async def record(self, status: int | None, error: str = "", wait: float | None = None) -> None:
        beginning, self.unrecorded = self.unrecorded, None
        if beginning:
            await asyncio.shield(self._end(beginning, status, without_key(error, self.key), wait))

    async def _end(
        self, beginning: Awaitable[ModelCall], status: int | None, error: str, wait: float | None
    ) -> None:
        await in_database_thread(end_call, await beginning, status, self.meter.usage(), error, wait)

    async def note_activity(self) -> None:
        if self.meter.spoke and self.caller.run_id:
            self.meter.spoke = False
            await in_database_thread(self.gateway.note_activity, self.caller.run_id)

    async def _pass_on(self, answer: aiohttp.ClientResponse) -> None:
        self.meter.streamed = answer.content_type == "text/event-stream"
        if self.unrecorded:
            await asyncio.shield(self.unrecorded)  # no answer passes that cannot be charged
        await self._start(200, answer)
        async for chunk in answer.content.iter_any():
            self.meter.feed(chunk)
            # Recorded before the engine can act on it, so a closing run finds its last call.
            if self.meter.error or self.meter.whole:
                await self._record_answer()
            await self.send({"type": "http.response.body", "body": chunk, "more_body": True})
        self.meter.end()
        await self._record_answer()
        await self.send({"type": "http.response.body"})

    async def _record_answer(self) -> None:
        error = self.meter.error or ("" if self.meter.whole else CUT)
        await self.record(None if error else 200, error)

    async def _pass_error(self, answer: aiohttp.ClientResponse) -> None:
        text = (await answer.read()).decode(errors="replace")
        await self.record(answer.status, text, retry_after(answer.headers))
        # The engines mend some bad requests themselves, by compacting or dropping a feature.
        error = error_for(answer.status, text)
        mendable = answer.status in (400, 413) and error.failure != Failure.NO_CREDIT
        theirs = mendable or error.passing
        await self._start(answer.status if theirs else self.api.final_status, answer)
        await self.send(
            {"type": "http.response.body", "body": without_key(text, self.key).encode()}
        )

    async def _start(self, status: int, answer: aiohttp.ClientResponse) -> None:
        self.answering = True
        headers = [
            item for item in answer.raw_headers if item[0].decode().lower() in _ANSWER_HEADERS
        ]
        await self.send({"type": "http.response.start", "status": status, "headers": headers})

    def _headers(self, scope: Scope) -> list[tuple[str, str]]:
        sent = ((name.decode(), value.decode("latin-1")) for name, value in scope["headers"])
        headers = [
            (name, value)
            for name, value in sent
            if name in _REQUEST_HEADERS or name.startswith(_REQUEST_HEADER_PREFIXES)
        ]
        headers += [
            ("content-type", "application/json"),
            (apis.ROLE_HEADER, self.caller.role.value),
        ]
        name, prefix = self.api.key_header
        return [*headers, (name, prefix + self.key)] if self.key else headers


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


async def _refuse(
    send: Send, status: int, reason: str, kind: str = "invalid_request_error"
) -> None:
    """In a shape that both makers' clients read."""
    error = {"type": "error", "error": {"type": kind, "message": reason}}
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(error).encode()})
