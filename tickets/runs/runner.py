"""The loop on a host that owns its sandboxes: it starts runs, ends revoked ones, sees exits."""

import logging
import threading
import time
from contextlib import ExitStack
from urllib.parse import quote

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from channels_app.compiled import Select
from channels_app.live import bus
from tickets.edits.editor import Editor
from tickets.locks import file_held, held
from tickets.runs import starting
from tickets.runs.attending import attend
from tickets.runs.models import ROUNDS_SECONDS, Run, RunnerHost
from tickets.wakeups import RUNNERS
from workers.door.server import Door
from workers.launchers.base import Launcher, LaunchError
from workers.protocol import Boot

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
STOP_GRACE_SECONDS = 2  # for a revoked worker to end by itself and save its last words


@Select
def _open_runs(*, host: str) -> QuerySet[Run]:
    return Run.objects.filter(host=host).open().defer("ending_text")


class RunnerExists(Exception):
    pass


class Runner:
    def __init__(self, name: str, launcher: Launcher) -> None:
        self.name = name
        self.launcher = launcher
        self.problem: LaunchError | None = None
        home = settings.DATA_DIR / "runners" / quote(name, safe="")
        self.door_folder = home / "door"
        self.door_folder.mkdir(parents=True, exist_ok=True)
        self._lock = home / "lock"
        self._lifelong = ExitStack()
        if not self._lifelong.enter_context(file_held(self._lock, wait=False)):
            self._lifelong.close()
            raise RunnerExists(name)
        self._woken = threading.Event()
        self._attendants: dict[int, threading.Thread] = {}
        self._revoked_at: dict[int, float] = {}
        self._rounds_due = 0.0
        self._editor = Editor()

    def probe(self) -> None:
        try:
            self.launcher.probe()
            self.problem = None
        except LaunchError as error:
            self.problem = error

    def run_forever(self, inside: tuple[str, int]) -> None:
        """`inside` is where the servers take the worker socket and the gateway."""
        Door(self.door_folder, inside).start()
        bus.subscribe(RUNNERS, lambda _: self._woken.set())
        while True:
            try:
                self._look()
            except Exception:
                logger.exception("The runner will try again")
                connection.close()
            self._woken.wait(POLL_SECONDS)
            self._woken.clear()

    def _look(self) -> None:
        # Read before the rows, so that a run closed in between is not taken for a deserted one.
        self._attendants = {id: one for id, one in self._attendants.items() if one.is_alive()}
        runs = _open_runs(host=self.name)
        for run in runs:
            if run.id not in self._attendants:
                self._attend(run, None)
        with held("writers", shared=True, wait=False) as no_backup_is_running:
            if no_backup_is_running:
                self._start_runs(len(runs))
        self._editor.look()
        self._kill_revoked({run.id: run.handle for run in runs if run.revoked_at})
        if time.monotonic() >= self._rounds_due:
            self._rounds_due = time.monotonic() + ROUNDS_SECONDS
            self._make_rounds()

    def _start_runs(self, open_runs: int) -> None:
        for ticket in starting.ready_tickets():
            try:
                if lacking := starting.what_is_lacking(ticket, open_runs):
                    starting.keep_waiting(ticket, lacking)
                elif started := starting.start_run(ticket, self.name):
                    open_runs += 1
                    self._attend(*started)
            except Exception:  # one bad ticket must not hold up the others
                logger.exception("ticket=%s could not be started", ticket.id)

    def _kill_revoked(self, handles: dict[int, str]) -> None:
        now = time.monotonic()
        self._revoked_at = {id: self._revoked_at.get(id, now) for id in handles}
        for run_id, handle in handles.items():
            if handle and now - self._revoked_at[run_id] >= STOP_GRACE_SECONDS:
                self.launcher.kill(handle)

    def _make_rounds(self) -> None:
        if self.problem:
            self.probe()
        problem, fix = (self.problem.detail, self.problem.fix) if self.problem else ("", "")
        with transaction.atomic():
            RunnerHost(self.name, problem, fix, seen_at=Now()).save()
        self._lock.touch()  # what a container's health check reads
        if not self.problem:
            self.launcher.reap(keep=set(self._attendants))

    def _attend(self, run: Run, boot: Boot | None) -> None:
        def work() -> None:
            try:
                attend(run, boot, self.launcher, self.door_folder)
                self._woken.set()
            except Exception:
                logger.exception("run=%s will be taken up again", run.id)
            finally:
                connection.close()

        thread = threading.Thread(target=work, name=f"run-{run.id}", daemon=True)
        self._attendants[run.id] = thread
        thread.start()
