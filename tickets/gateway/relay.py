"""One admitted request on its way to the provider, and its answer on the way back."""

import asyncio
import json
from typing import Any

import aiohttp

from tickets.asgi_types import Scope, Send
from tickets.failures import Failure
from tickets.gateway import apis
from tickets.gateway.errors import CUT, error_for, retry_after, without_key
from tickets.gateway.ledger import Caller, end_call
from tickets.gateway.meter import Meter
from tickets.gateway.models import ModelCall
from tickets.threads import in_database_thread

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


class Relay:
    def __init__(self, caller: Caller, call: ModelCall | None, send: Send):
        self.caller = caller
        self.unrecorded = call
        self.send = send
        self.api = apis.APIS[caller.engine.name]
        self.key = caller.engine.key()
        self.meter = Meter(self.api, streamed=False)
        self.answering = False

    async def run(self, session: aiohttp.ClientSession, scope: Scope, path: str, body: Any) -> None:
        try:
            async with session.post(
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
                return await refuse(self.send, 502, without_key(detail, self.key))
            await self.send({"type": "http.response.body"})

    async def record(self, status: int | None, error: str = "", wait: float | None = None) -> None:
        call, self.unrecorded = self.unrecorded, None
        if call:
            error = without_key(error, self.key)
            ending = in_database_thread(end_call, call, status, self.meter.usage(), error, wait)
            await asyncio.shield(ending)

    async def _pass_on(self, answer: aiohttp.ClientResponse) -> None:
        self.meter.streamed = answer.content_type == "text/event-stream"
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


async def refuse(send: Send, status: int, reason: str, kind: str = "invalid_request_error") -> None:
    """In a shape that both makers' clients read."""
    error = {"type": "error", "error": {"type": kind, "message": reason}}
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(error).encode()})
