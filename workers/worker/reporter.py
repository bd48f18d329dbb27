"""Turns what an engine does into frames that any database can store."""

import asyncio
import json
import re
from typing import Any

from workers.protocol import (
    MAX_COMMAND_CHARS,
    MAX_FRAME_BYTES,
    MAX_OUTPUT_CHARS,
    MAX_TEXT_CHARS,
    Ack,
    Activity,
    Answer,
    Called,
    Delivered,
    Event,
    Said,
    Session,
    Used,
)
from workers.worker.link import Link
from workers.worker.outbox import Outbox, encode

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
GAP = "\n[…]\n"
MAX_ARGUMENT_BYTES = MAX_FRAME_BYTES - 1_000


def storable(value: Any) -> Any:
    """The same JSON value without NULs and lone surrogates."""
    match value:
        case str():
            return UNSTORABLE.sub("", value)
        case list():
            return [storable(item) for item in value]
        case dict():
            return {storable(key): storable(item) for key, item in value.items()}
    return value


def fit(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    text = storable(text)
    if len(text) <= limit:
        return text
    half = (limit - len(GAP)) // 2
    return text[:half] + GAP + text[-half:]


class Reporter:
    def __init__(self, outbox: Outbox, link: Link) -> None:
        self._outbox = outbox
        self._link = link

    async def opened(self, session: str, *, rebuilt: bool) -> None:
        await self._post(Session(kind="session", id=session, rebuilt=rebuilt))

    async def said(self, text: str) -> None:
        if (text := fit(text)).strip():
            await self._post(Said(kind="message", text=text))

    def began(self, tool: str, command: str) -> None:
        text = fit(command, MAX_COMMAND_CHARS)
        self._link.send(encode(Activity(type="activity", tool=storable(tool), text=text)))

    async def used(self, use: Used) -> None:
        use["command"] = fit(use["command"], MAX_COMMAND_CHARS)
        use["output"] = use["output"][-MAX_OUTPUT_CHARS:]
        await self._post(storable(use))

    def delivered(self, follow_up: int) -> None:
        # It does not wait for room, because the run could end meanwhile.
        self._link.send(self._outbox.add(Delivered(kind="delivered", id=follow_up)).frame)

    async def call(self, tool: str, arguments: object) -> Answer:
        if not isinstance(arguments, dict):
            return Answer(ok=False, text="The arguments must be an object.")
        call: Called = storable(Called(kind="call", tool=tool, arguments=arguments))
        if len(json.dumps(call, ensure_ascii=False).encode()) > MAX_ARGUMENT_BYTES:
            return Answer(ok=False, text="The arguments are too long.")
        ack = await (await self._post(call))
        return ack.get("answer", Answer(ok=False, text="The server gave no answer."))

    async def _post(self, event: Event) -> asyncio.Future[Ack]:
        await self._outbox.room()
        pending = self._outbox.add(event)
        self._link.send(pending.frame)
        return pending.ack
