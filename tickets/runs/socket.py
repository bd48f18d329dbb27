"""The server's end of a worker's one WebSocket. Any server can take it, at any point of a run."""

import asyncio
import json
import logging
from contextlib import suppress
from typing import Any

import msgspec

from channels_app.live import bus
from channels_app.messages.actions import show_activity
from tickets.asgi_types import Receive, Scope, Send, bearer_token
from tickets.clock import heartbeat_seconds
from tickets.runs import presence
from tickets.runs.events import Numbered
from tickets.runs.models import Run
from tickets.runs.tools.table import needs_look_up
from tickets.text import storable
from tickets.threads import in_database_thread, in_network_thread
from tickets.wakeups import workers_topic
from workers import protocol

logger = logging.getLogger(__name__)

MAX_ACTIVITY_CHARS = 200
MAX_WAITING_REPORTS = 64
_TRY_AGAIN = 4013  # the worker redials after any close but REVOKED


class _HungUp(Exception):
    pass


async def worker_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.accept"})
    code = protocol.REVOKED
    try:
        if run := await in_database_thread(presence.live_run, bearer_token(scope)):
            await _Connection(run, receive, send).serve()
    except _HungUp:
        return
    except presence.Revoked:
        await send({"type": "websocket.send", "text": json.dumps(protocol.Stop(type="stop"))})
    except Exception:
        logger.exception("A worker's socket failed")
        code = _TRY_AGAIN
    await send({"type": "websocket.close", "code": code})


class _Connection:
    def __init__(self, run: Run, receive: Receive, send: Send) -> None:
        self.run = run
        self.receive = receive
        self.send = send
        self.woken = asyncio.Event()
        # Stored in order, apart from heartbeats, which a slow call must not hold up.
        self.reports: asyncio.Queue[dict[str, Any]] = asyncio.Queue(MAX_WAITING_REPORTS)

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()

        def wake(_: object) -> None:
            loop.call_soon_threadsafe(self.woken.set)

        unsubscribe = bus.subscribe(workers_topic(self.run.channel_id), wake)
        try:
            await self._greet()
            tasks = [loop.create_task(each()) for each in (self._listen, self._store, self._watch)]
            try:
                ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            ended.pop().result()
        finally:
            unsubscribe()

    async def _greet(self) -> None:
        hello = await self._frame()
        if (hello.get("type"), hello.get("version")) != ("hello", protocol.VERSION):
            logger.error("run=%s speaks another protocol; rebuild the worker image", self.run.id)
            raise presence.Revoked
        epoch = hello.get("epoch", 0)
        while (start := await in_database_thread(presence.confirm, self.run, epoch)) is None:
            await self._until_woken(1)
            self.woken.clear()
        await self._say(start)

    async def _watch(self) -> None:
        sent = 0
        while True:
            self.woken.clear()
            for follow_up in await in_database_thread(presence.news, self.run, sent):
                await self._say(follow_up)
                sent = follow_up["id"]
            await self._until_woken(heartbeat_seconds() / 3)

    async def _until_woken(self, seconds: float) -> None:
        """A wake-up can be lost, so it looks again in any case."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.woken.wait(), timeout=seconds)

    async def _listen(self) -> None:
        while True:
            frame = await self._frame()
            match frame:
                case {"type": "heartbeat"}:
                    # Shown again, for pages that were opened since it began.
                    self._show(await in_database_thread(presence.renew, self.run))
                    await self._say(protocol.Renewed(type="renewed"))
                case {"type": "activity" | "event"}:
                    await self.reports.put(frame)

    async def _store(self) -> None:
        while True:
            match frame := await self.reports.get():
                case {"type": "activity", "tool": str(tool), "text": str(text)}:
                    await in_database_thread(self._note_activity, text or tool)
                case {"type": "event"}:
                    with suppress(msgspec.ValidationError):
                        await self._acknowledge(msgspec.convert(frame, Numbered))

    async def _acknowledge(self, numbered: Numbered) -> None:
        ack = protocol.Ack(type="ack", seq=numbered.seq)
        waits = needs_look_up(self.run.ticket, numbered.event)
        in_thread = in_network_thread if waits else in_database_thread
        if answer := await in_thread(presence.report, self.run, numbered):
            ack["answer"] = answer
        await self._say(ack)

    def _note_activity(self, text: str) -> None:
        text = storable(" ".join(text.split()), MAX_ACTIVITY_CHARS)
        presence.note_activity(self.run.id, activity=text)
        self._show(text)

    def _show(self, activity: str) -> None:
        if activity and (card := self.run.ticket.card):
            show_activity(card, activity)

    async def _frame(self) -> dict[str, Any]:
        """An unreadable frame reads as an empty one."""
        message = await self.receive()
        if message["type"] == "websocket.disconnect":
            raise _HungUp
        try:
            return msgspec.json.decode(message.get("text") or b"", type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            return {}

    async def _say(self, frame: protocol.ServerFrame) -> None:
        await self.send({"type": "websocket.send", "text": json.dumps(frame, ensure_ascii=False)})
