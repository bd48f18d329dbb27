"""One run, from the folder's lock to the farewell."""

import asyncio
import fcntl
import os
import traceback
from asyncio import FIRST_COMPLETED
from typing import Any

from workers.engines.base import Engine
from workers.engines.claude.driver import Claude
from workers.engines.codex.driver import Codex
from workers.engines.process import EngineProcess, RunEnded
from workers.engines.spawn import Child
from workers.engines.workflow.driver import Workflow
from workers.protocol import LOCK, Boot, Ending, FollowUp, Outcome
from workers.worker import limits
from workers.worker.children import Children
from workers.worker.forwarder import start_forwarder
from workers.worker.ignition import start_engine
from workers.worker.link import Link
from workers.worker.outbox import Outbox
from workers.worker.reporter import Reporter, fit, storable

DRIVERS: dict[str, type[Engine]] = {"claude": Claude, "codex": Codex, "workflow": Workflow}

WATCH_SECONDS = 0.1
INTERRUPT_GRACE_SECONDS = 0.5
LAST_ACK_SECONDS = 2.0
MIN_FIRST_WORD_SECONDS = 10.0


def _outcome(ending: Ending, text: str) -> Outcome:
    return Outcome(kind="outcome", ending=ending, text=fit(text))


async def _take_lock() -> None:
    lock = os.open(LOCK, os.O_RDONLY)  # never closed: the lock goes when this process does
    while True:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            await asyncio.sleep(WATCH_SECONDS)


async def carry_out(boot: Boot, binary: str, child: Child) -> None:
    await Run(boot, binary).carry_out(child)


class Run:
    def __init__(self, boot: Boot, binary: str) -> None:
        self._boot = boot
        self._binary = binary
        self._working: Engine | None = None
        self._early_follow_ups: list[FollowUp] = []
        self._stop = asyncio.Event()
        self._outbox = Outbox()
        self._link = Link(self._boot, self._outbox, self._stop.set, self._pass_on)
        self._reporter = Reporter(self._outbox, self._link)
        self._children = Children(on_terminate=self._stop.set)

    async def carry_out(self, child: Child) -> None:
        linked = asyncio.create_task(self._lock_and_link())
        await start_forwarder(self._link.up, self._boot["token"])
        outcome = await self._first_ending(child)
        await self._children.end_all()
        await self._say_farewell(outcome, linked)

    async def _lock_and_link(self) -> None:
        if self._boot["writes"]:
            await _take_lock()
        await self._link.keep_up()

    def _pass_on(self, follow_up: FollowUp) -> None:
        if self._working:
            self._working.follow_up(storable(follow_up))
        else:
            self._early_follow_ups.append(follow_up)

    async def _first_ending(self, child: Child) -> Outcome:
        work = asyncio.create_task(self._work(child))
        watch = asyncio.create_task(self._watch())
        stop = asyncio.create_task(self._stop.wait())
        await asyncio.wait([work, watch, stop], return_when=FIRST_COMPLETED)
        if work.done() or watch.done():
            outcome = (work if work.done() else watch).result()
        else:
            outcome = _outcome("stopped", "The run was stopped.")
            if self._working:
                # The engine gets a moment to save its conversation in good order.
                self._working.interrupt()
                await asyncio.wait([work], timeout=INTERRUPT_GRACE_SECONDS)
        for task in (work, watch, stop):
            task.cancel()
        return outcome

    async def _watch(self) -> Outcome:
        while not self._link.overdue:
            await asyncio.sleep(WATCH_SECONDS)
            if breach := limits.breach(self._boot["memory_bytes"]):
                return breach
        return _outcome("cut_off", "The server did not renew the run in time.")

    async def _work(self, child: Child) -> Outcome:
        try:
            engine = await self._begin_or_rebuild(child)
            return _outcome("success", await engine.finish())
        except RunEnded as ended:
            return _outcome(ended.ending, ended.text)
        except Exception as error:
            traceback.print_exc()
            return _outcome("engine_error", f"The worker could not follow the engine: {error!r}")

    async def _begin_or_rebuild(self, child: Child) -> Engine:
        try:
            return await self._begin(child, self._boot, rebuilt=False)
        except RunEnded as ended:
            # A silent engine says nothing about the conversation, which is worth keeping.
            if not self._boot["session"] or ended.ending == "engine_silent":
                raise
        await self._children.end_all()
        afresh = self._boot.copy()
        afresh["session"] = None
        return await self._begin(start_engine(self._binary, afresh), afresh, rebuilt=True)

    async def _begin(self, child: Child, boot: Boot, *, rebuilt: bool) -> Engine:
        patience = max(boot["give_up_seconds"], MIN_FIRST_WORD_SECONDS)
        process = EngineProcess(self._children.watch_engine(child.pid), patience)
        engine = DRIVERS[boot["engine"]](await process.attach(child), boot, self._reporter)
        await engine.open()
        start = await self._link.start
        prompt = start["resume_prompt"] if boot["session"] else start["prompt"]
        session = await engine.begin(storable(prompt), start["follow_ups"])
        self._working = engine
        for follow_up in self._early_follow_ups:
            self._pass_on(follow_up)
        if session:
            await self._reporter.opened(session, rebuilt=rebuilt)
        return engine

    async def _say_farewell(self, outcome: Outcome, linked: asyncio.Task[None]) -> None:
        last = self._outbox.add(outcome)
        try:
            self._outbox.save_farewell(self._boot["run_id"])
        except OSError:  # a full disk must not also keep the outcome from the server
            traceback.print_exc()
        self._link.send(last.frame)
        if not self._link.overdue:
            either: list[asyncio.Future[Any]] = [last.ack, linked]
            await asyncio.wait(either, timeout=LAST_ACK_SECONDS, return_when=FIRST_COMPLETED)
