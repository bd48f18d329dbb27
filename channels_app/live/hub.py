"""Feeds all of a process's sockets from one subscription.

A hint only says where to look. Each reader is then sent what the database holds beyond its
cursor, so live delivery and catching up are one path, and a lost hint loses nothing.
"""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from functools import partial
from typing import Any, TypeVar

from channels.db import database_sync_to_async

from channels_app.live import bus, frames, hints, snapshots
from channels_app.live.reader import Reader

logger = logging.getLogger(__name__)

T = TypeVar("T")

RECHECK_SECONDS = 25
# Resting between rounds lets events share a frame. With more readers than this, it is longer.
CROWD = 20
PARTS_OF_A_REST = 5
# So many sidebars are renewed in a round, so that a new channel does not hold up messages.
SIDEBARS_A_ROUND = 10

_threads = ThreadPoolExecutor(2, thread_name_prefix="live")


def in_thread(function: Callable[..., T], *arguments: Any) -> Awaitable[T]:
    return database_sync_to_async(function, thread_sensitive=False, executor=_threads)(*arguments)


class Hub:
    """Belongs to the event loop, and works only while it has readers."""

    def __init__(self) -> None:
        self._readers: set[Reader] = set()
        self._unchecked: set[Reader] = set()
        self._outdated: set[Reader] = set()
        self._changed: set[int] = set()
        self._hints_heard = 0
        self._progress: dict[tuple[str, int, Any], dict[str, Any]] = {}
        self._working: dict[int, bool] = {}

    def join(self, reader: Reader) -> None:
        if not self._readers:
            self._start()
        self._readers.add(reader)
        self._recheck({reader})

    def leave(self, reader: Reader) -> None:
        if reader in self._readers:
            self._readers.remove(reader)
            if not self._readers:
                self._stop()

    def rewind(self, reader: Reader, channel_id: int, seq: int) -> None:
        if channel_id in reader.cursors:
            reader.cursors[channel_id] = min(seq, reader.cursors[channel_id])
            self._channel_changed(channel_id)

    def resume(self, reader: Reader) -> None:
        """A reader that had stalled can take frames again. Its cursors say what it has missed."""
        reader.channels_version = ""
        reader.send(frames.frame("resumed"))
        self._recheck({reader})

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        self._wake = asyncio.Event()
        listeners: dict[str, bus.Listener] = {
            hints.CHANNEL_CHANGED: self._channel_changed,
            hints.CHANNELS_CHANGED: self._channels_changed,
            hints.SEAT_CHANGED: self._seat_changed,
            hints.PROGRESS: self._progressed,
            hints.POKE: self._poked,
            hints.UNREAD_CHANGED: self._unread_changed,
            bus.GAP: lambda _: self._recheck(self._readers),
        }
        self._subscriptions = [
            bus.subscribe(topic, partial(_hand_over, loop, listener))
            for topic, listener in listeners.items()
        ]
        # A context of their own, because they outlive the socket that started them.
        self._tasks = [
            loop.create_task(work, context=Context()) for work in (self._deliver(), self._patrol())
        ]

    def _stop(self) -> None:
        for unsubscribe in self._subscriptions:
            unsubscribe()
        for task in self._tasks:
            task.cancel()
        self._working.clear()

    def _channel_changed(self, channel_id: int) -> None:
        self._changed.add(channel_id)
        self._hints_heard += 1
        self._wake.set()

    def _channels_changed(self, workspace_id: int) -> None:
        self._outdated |= {each for each in self._readers if each.workspace_id == workspace_id}
        self._wake.set()

    def _seat_changed(self, member_id: int) -> None:
        self._recheck({each for each in self._readers if each.member_id == member_id})

    def _poked(self, poke: tuple[int, str]) -> None:
        workspace_id, name = poke
        frame = frames.frame("poke", name=name)
        for reader in self._readers:
            if reader.workspace_id == workspace_id and reader.language:
                reader.send(frame)

    def _unread_changed(self, member_id: int) -> None:
        for reader in self._readers:
            if reader.member_id == member_id:
                reader.send(frames.frame("unread"))

    def _progressed(self, progress: dict[str, Any]) -> None:
        self._progress[progress["type"], progress["channel"], progress["key"]] = progress
        self._wake.set()

    def _recheck(self, readers: set[Reader]) -> None:
        self._unchecked |= readers
        self._wake.set()

    async def _patrol(self) -> None:
        """Make up for lost hints, one reader at a time, and show each that the line is alive."""
        while True:
            readers = list(self._readers)
            for reader in readers:
                await asyncio.sleep(RECHECK_SECONDS / len(readers))
                if reader in self._readers:
                    self._recheck({reader})
                    reader.send(frames.frame("alive"))

    async def _deliver(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            self._recheck_some_outdated()
            await self._check_all()
            changed, self._changed = self._changed, set()
            started = time.monotonic()
            for channel_id in changed:
                await _logging_failure(self._send_news(channel_id))
            # Writing to the sockets is most of the cost, and takes the loop's next turns.
            for _ in range(3):
                await asyncio.sleep(0)
            spent = time.monotonic() - started
            progress, self._progress = self._progress, {}
            for each in progress.values():
                await _logging_failure(self._send_progress(each))
            if changed and len(self._readers) > CROWD:
                await self._rest(min(max(3 * spent, 0.05), 0.15))
            elif self._changed:
                await self._rest(min(2 * spent, 0.02))

    async def _rest(self, seconds: float) -> None:
        """In parts, since it is of use only while news keeps coming."""
        for _ in range(PARTS_OF_A_REST):
            heard = self._hints_heard
            await asyncio.sleep(seconds / PARTS_OF_A_REST)
            if heard == self._hints_heard:
                return

    def _recheck_some_outdated(self) -> None:
        for _ in range(min(len(self._outdated), SIDEBARS_A_ROUND)):
            self._unchecked.add(self._outdated.pop())
        if self._outdated:
            self._wake.set()

    async def _check_all(self) -> None:
        while self._unchecked:
            await _logging_failure(self._check_access(self._unchecked.pop()))

    async def _check_access(self, reader: Reader) -> None:
        if reader not in self._readers:
            return
        access = await in_thread(snapshots.access_of, reader)
        if access is None:
            reader.cursors = {}
            await reader.close()
            return
        reader.cursors = {
            id_: reader.cursors.get(id_, seq) for id_, seq in access.last_seqs.items()
        }
        for id_, seq in access.last_seqs.items():
            if reader.cursors[id_] < seq:
                self._channel_changed(id_)
        if access.frame:
            reader.channels_version = access.version
            reader.send(access.frame)

    async def _send_news(self, channel_id: int) -> None:
        positions = {
            (each.cursors[channel_id], each.language) for each in self._audience(channel_id)
        }
        if not positions:
            self._working.pop(channel_id, None)
            return
        news = await in_thread(snapshots.news_of, channel_id, positions)
        dot_changed = self._working.get(channel_id) != news.agent_working
        self._working[channel_id] = news.agent_working
        for reader in self._audience(channel_id):
            if reader.member_id not in news.admitted:
                del reader.cursors[channel_id]
                self._recheck({reader})
                continue
            if batch := news.batches.get((reader.cursors[channel_id], reader.language)):
                reader.cursors[channel_id] = batch.last_seq
                reader.send(batch.frame)
            if reader.cursors[channel_id] < news.last_seq:
                self._channel_changed(channel_id)
            if dot_changed:
                reader.send(frames.frame("working", channel=channel_id, working=news.agent_working))

    async def _send_progress(self, progress: dict[str, Any]) -> None:
        if self._audience(progress["channel"]):
            if progress["type"] == "stream":
                frame = await in_thread(frames.stream_frame, progress)
            else:
                frame = json.dumps(progress)
            await self._check_all()
            for reader in self._audience(progress["channel"]):
                reader.send(frame)

    def _audience(self, channel_id: int) -> list[Reader]:
        return [
            each for each in self._readers if channel_id in each.cursors and not each.is_stalled
        ]


def _hand_over(loop: asyncio.AbstractEventLoop, listener: bus.Listener, payload: Any) -> None:
    loop.call_soon_threadsafe(listener, payload)


async def _logging_failure(step: Awaitable[None]) -> None:
    """One bad row must not silence every channel. The patrol tries again."""
    try:
        await step
    except Exception:
        logger.exception("Live delivery failed")


hub = Hub()
