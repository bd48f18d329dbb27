"""A process on this host, named so that no later process can be taken for it."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

POLL_SECONDS = 0.02

# Places in /proc/PID/stat, counted from the field after the program's name.
STATE, THREADS, START_TIME = 0, 17, 19


class HostProcess(NamedTuple):
    pid: int
    started: int  # in clock ticks since boot
    boot_id: str

    @classmethod
    def find(cls, pid: int) -> "HostProcess | None":
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError):
            return None
        # The last thread of a PID 1 stays until everything in its sandbox is gone.
        if fields[STATE] in (b"Z", b"X") and int(fields[THREADS]) <= 1:
            return None
        boot_id = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return cls(pid, int(fields[START_TIME]), boot_id)

    @property
    def alive(self) -> bool:
        return self.find(self.pid) == self

    def kill(self) -> None:
        if self.alive:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        while self.alive:
            time.sleep(POLL_SECONDS)


def with_last_argument(prefix: str) -> Iterator[tuple[HostProcess, str]]:
    """The processes whose last argument starts so, each with the rest of that argument."""
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            last = os.fsdecode((entry / "cmdline").read_bytes()).rstrip("\0").rpartition("\0")[2]
            if last.startswith(prefix) and (process := HostProcess.find(int(entry.name))):
                yield process, last.removeprefix(prefix)
