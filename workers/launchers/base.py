"""What the runner needs of a way to make sandboxes."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from workers.protocol import DOOR, FOLDER, INBOX, LOCK, OUTBOX, STATE, Boot

Cause = Literal["apparmor", "user_namespaces", "docker_unreachable", "image_missing", "other"]


class LaunchError(Exception):
    """No sandbox was made. `fix` holds the exact commands that mend it, where they are known."""

    def __init__(self, cause: Cause, detail: str, fix: str = "") -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail
        self.fix = fix


class KilledAtStart(LaunchError):
    """Something outside ended the sandbox as it began, so another may well work."""


class Bind(NamedTuple):
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Sandbox:
    """Host paths and settings of one run. Every path but `log` exists already."""

    boot: Boot
    folder: Path
    state: Path
    lock: Path  # not mounted unless the run writes
    inbox: Path
    outbox: Path  # mounted only if the run does not write
    door: Path  # the folder that holds the door's socket
    log: Path  # the worker's own output, out of the sandbox's reach

    @property
    def binds(self) -> list[Bind]:
        """All that a run sees of the data, whatever the launcher."""
        writes = self.boot["writes"]
        return [
            Bind(self.folder, FOLDER, writable=writes),
            Bind(self.state, STATE, writable=True),
            Bind(self.inbox, INBOX),
            Bind(self.door, DOOR),
            Bind(self.lock, LOCK) if writes else Bind(self.outbox, OUTBOX, writable=True),
        ]


@dataclass(frozen=True)
class Exit:
    status: int | None  # None when nobody saw it end
    out_of_memory: bool = False
    detail: str = ""  # the end of the worker's own output


class Launcher(Protocol):
    """A handle is text for the database: it must still serve a runner started later."""

    def probe(self) -> None:
        """Make an empty sandbox and end it, or raise LaunchError."""

    def start(self, sandbox: Sandbox) -> str:
        """Return the new sandbox's handle, or raise LaunchError."""

    def wait(self, handle: str) -> Exit:
        """Block until the sandbox's PID 1 is confirmed gone, and with it every other process."""

    def kill(self, handle: str) -> None:
        """End it now. Harmless when it is gone already."""

    def remove(self, handle: str) -> None:
        """Drop what is left of a sandbox whose exit has been recorded."""

    def reap(self, keep: Collection[int]) -> None:
        """End and remove this installation's sandboxes, except those of the runs in `keep`."""
