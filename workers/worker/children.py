"""Reaps the engine and every orphan, and hears the host's SIGTERM."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

from workers.worker.init import AWAITED_SIGNALS, kill_all_others

SI_USER = 0


class Children:
    def __init__(self, on_terminate: Callable[[], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_terminate = on_terminate
        self._statuses: dict[int, asyncio.Future[int]] = {}
        self._signals = threading.Thread(target=self._await_signals, daemon=True)

    def watch_engine(self, pid: int) -> asyncio.Future[int]:
        """Its exit status. When it exits, every other process is ended too."""
        self._statuses[pid] = self._loop.create_future()
        if not self._signals.is_alive():  # not earlier, or it could be reaped as an orphan
            self._signals.start()
        return asyncio.shield(self._statuses[pid])

    async def end_all(self) -> None:
        kill_all_others()
        while self._reap():
            await asyncio.sleep(0.002)

    def _await_signals(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            while True:
                received = signal.sigwaitinfo(AWAITED_SIGNALS)
                if received.si_signo == signal.SIGCHLD:
                    self._loop.call_soon_threadsafe(self._reap)
                # Only a sender outside the sandbox has no process id here.
                elif received.si_pid == 0 and received.si_code == SI_USER:
                    self._loop.call_soon_threadsafe(self._on_terminate)

    def _reap(self) -> bool:
        """Collect the dead, and say whether any child still lives."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            if engine := self._statuses.pop(pid, None):
                engine.set_result(os.waitstatus_to_exitcode(status))
                kill_all_others()  # one of them may hold the engine's output open
