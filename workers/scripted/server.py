"""Serves a script over HTTP on loopback."""

import asyncio
import json
import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Self

from aiohttp import web

from workers.loop_thread import LoopThread
from workers.scripted.anthropic_api import Messages
from workers.scripted.openai_api import Responses
from workers.scripted.script import (
    CutStream,
    HttpError,
    Json,
    MalformedStream,
    ModelRequest,
    Reply,
    Script,
    StreamError,
    Text,
    calls_in,
)
from workers.scripted.wire import Api, count_tokens

logger = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 64_000_000
NOTHING_FOUND = "The scripted search finds nothing."
NOT_JSON = b'{"type": <not json'


class ScriptedModel:
    """With `key` set, any other key is refused. `requests` lists those that reached the script."""

    url: str

    def __init__(self, script: Script, key: str | None = None) -> None:
        self.script = script
        self.key = key
        self.requests: list[ModelRequest] = []
        self.searches: list[Json] = []

    def __enter__(self) -> Self:
        self._thread = LoopThread("scripted-model")
        self._thread.run(self._listen())
        return self

    def __exit__(self, *exception: object) -> None:
        self._thread.run(self._runner.cleanup())
        self._thread.close()

    async def _listen(self) -> None:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post("/v1/messages", partial(self._answer, Messages()))
        app.router.add_post("/v1/messages/count_tokens", self._count)
        app.router.add_post("/v1/responses", partial(self._answer, Responses()))
        app.router.add_post("/v1/alpha/search", self._search)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def _admits(self, http: web.Request) -> bool:
        bearer = http.headers.get("Authorization", "").removeprefix("Bearer ")
        return self.key is None or self.key in (bearer, http.headers.get("x-api-key"))

    async def _count(self, http: web.Request) -> web.Response:
        api = Messages()
        if not self._admits(http):
            return _refuse(api, HttpError(401, api.wrong_key))
        prompt = api.read(await http.json()).prompt_parts
        return web.json_response({"input_tokens": count_tokens(prompt)})

    async def _search(self, http: web.Request) -> web.Response:
        api = Responses()
        if not self._admits(http):
            return _refuse(api, HttpError(401, api.wrong_key))
        self.searches.append(await http.json())
        return web.json_response({"output": NOTHING_FOUND})

    async def _answer(self, api: Api, http: web.Request) -> web.StreamResponse:
        if not self._admits(http):
            return _refuse(api, HttpError(401, api.wrong_key))
        request = await _read(api, http)
        self.requests.append(request)
        reply = await self._ask_script(request)
        if isinstance(reply, StreamError) and not request.stream:
            reply = reply.error
        if isinstance(reply, HttpError):
            return _refuse(api, reply)
        return await _send(api, http, request, reply)

    async def _ask_script(self, request: ModelRequest) -> Reply:
        # A daemon thread for each request: a script that blocks must hold up neither the next
        # request nor the program's exit, as it would in a pool.
        reply: Future[Reply] = Future()
        reply.set_running_or_notify_cancel()

        def ask() -> None:
            try:
                reply.set_result(self.script(request))
            except Exception as error:
                logger.exception("The script failed")
                reply.set_result(HttpError(400, f"The script failed: {error!r}"))

        threading.Thread(target=ask, daemon=True).start()
        return await asyncio.wrap_future(reply)


async def _read(api: Api, http: web.Request) -> ModelRequest:
    arrived = time.monotonic()
    body = await http.json()
    conversation = api.read(body)
    return ModelRequest(
        role=http.headers.get("X-Axit-Role", ""),
        api=api.name,
        headers=http.headers,
        body=body,
        stream=bool(body.get("stream")),
        model=body["model"],
        prompt="\n".join(conversation.prompt_parts),
        user_texts=conversation.user_texts,
        tools=conversation.tools,
        tool_results=conversation.tool_results,
        calls_made=conversation.calls_made,
        arrived=arrived,
    )


def _refuse(api: Api, error: HttpError) -> web.Response:
    return web.json_response(api.error(error), status=error.status, headers=error.headers)


def _encode(value: Json) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _event(name: str, data: bytes) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name.encode(), data)


def _chunks(api: Api, request: ModelRequest, reply: Reply) -> list[bytes]:
    text = reply.text if isinstance(reply, Text | CutStream) else ""
    stop = reply.stop if isinstance(reply, Text) else "end"
    response = api.response(request, text, calls_in(reply), stop)
    if isinstance(reply, MalformedStream):
        first = next(api.events(response))
        return [_event(first["type"], NOT_JSON) if request.stream else NOT_JSON]
    if not request.stream:
        whole = _encode(response)
        return [whole[: len(whole) // 2], whole[len(whole) // 2 :]]
    events = list(api.events(response))
    if isinstance(reply, StreamError):
        events[1:] = [api.error_event(response, reply.error)]
    return [_event(event["type"], _encode(event)) for event in events]


async def _send(
    api: Api, http: web.Request, request: ModelRequest, reply: Reply
) -> web.StreamResponse:
    chunks = _chunks(api, request, reply)
    pace = reply.pace if isinstance(reply, Text) else 0
    if isinstance(reply, Text) and reply.bytewise:
        chunks = [bytes([byte]) for byte in b"".join(chunks)]
    if isinstance(reply, CutStream):
        chunks = chunks[: len(chunks) // 2]

    response = web.StreamResponse()
    response.content_type = "text/event-stream" if request.stream else "application/json"
    with suppress(ConnectionError):  # the client may hang up
        await response.prepare(http)
        for chunk in chunks:
            await response.write(chunk)
            await asyncio.sleep(pace)
    if isinstance(reply, CutStream) and http.transport:
        http.transport.close()
    return response
