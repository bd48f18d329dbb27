"""An edit as a list of renames, written down before the first is made.

Each rename is atomic and shows whether it has happened, so whoever finds the list can finish it.
No link is followed: every folder on the way is opened relative to the last, refusing links.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from tickets.folders.copies import remove_folder
from tickets.folders.reading import opened_folder, status_of, walk
from tickets.folders.store import EXECUTABLE, LINK


@dataclass
class Moves:
    folder: Path
    desk: Path  # beside the folder: new files wait here, and removed ones end here
    removals: list[str] = field(default_factory=list)
    renames: list[tuple[str, str]] = field(default_factory=list)
    puts: list[str] = field(default_factory=list)
    tidies: list[str] = field(default_factory=list)  # folders that go if they are left empty
    folders: dict[str, int] = field(default_factory=dict)  # to be made, with at most these rights

    def begin(self) -> None:
        remove_folder(self.desk)
        self.desk.mkdir(parents=True)

    def put(self, path: str, content: IO[bytes], mode: str | None, at_most: int = 0o777) -> None:
        """A replaced file keeps its rights, but for whether `mode` makes it executable."""
        new = self.desk / f"new-{len(self.puts)}"
        self.puts.append(path)
        if mode == LINK:
            return new.symlink_to(os.fsdecode(content.read(4096).replace(b"\0", b"")))
        with new.open("xb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        old = status_of(self.folder, path)
        rights = old.st_mode & 0o777 if old and stat.S_ISREG(old.st_mode) else 0o644
        if mode and (mode == EXECUTABLE) != bool(rights & 0o100):
            rights = rights | (rights & 0o444) >> 2 if mode == EXECUTABLE else rights & 0o666
        new.chmod(rights & at_most)

    def write_down(self) -> None:
        with (self.desk / "moves.json").open("w") as file:
            json.dump([self.removals, self.renames, self.puts, self.tidies, self.folders], file)
            file.flush()
            os.fsync(file.fileno())
        with opened_folder(self.desk, []) as desk:
            os.fsync(desk)

    @classmethod
    def read(cls, folder: Path, desk: Path) -> "Moves":
        return cls(folder, desk, *json.loads((desk / "moves.json").read_text()))

    def carry_out(self) -> None:
        for number, path in enumerate(self.removals):
            self._remove(path, f"removed-{number}")
        for number, (source, target) in enumerate(self.renames):
            # By way of the desk, since a put may take the old name.
            self._remove(source, f"left-{number}", f"moving-{number}")
            self._bring(f"left-{number}", target, f"moving-{number}")
        for number, path in enumerate(self.puts):
            self._bring(f"new-{number}", path)
        for path, at_most in self.folders.items():
            # Unless later work has put a file in its place.
            with suppress(OSError), opened_folder(self.folder, path.split("/"), True) as made:
                os.chmod(made, stat.S_IMODE(os.stat(made).st_mode) & at_most)
        for path in sorted(self.tidies, reverse=True):
            with suppress(OSError), self._place(path) as (parent, name):
                os.rmdir(name, dir_fd=parent)

    def _remove(self, path: str, to: str, unless: str = "") -> None:
        if not (status_of(self.desk, to) or (unless and status_of(self.desk, unless))):
            with self._place(path) as (parent, name):
                os.rename(name, self.desk / to, src_dir_fd=parent)

    def _bring(self, waiting: str, path: str, mark: str = "") -> None:
        if not status_of(self.desk, waiting):
            return
        if mark:
            (self.desk / mark).touch()
        with self._place(path, make=True) as (parent, name):
            old = status_of(self.folder, path)
            if old and stat.S_ISDIR(old.st_mode):  # `obstructed` has found nothing in it
                os.rename(name, self.desk / f"hollow-{waiting}", src_dir_fd=parent)
            os.rename(self.desk / waiting, name, dst_dir_fd=parent)
            os.fsync(parent)

    @contextmanager
    def _place(self, path: str, make: bool = False) -> Iterator[tuple[int, str]]:
        *folders, name = path.split("/")
        with opened_folder(self.folder, folders, make) as parent:
            yield parent, name


def obstructed(folder: Path, puts: list[str], removals: list[str]) -> list[str]:
    """The paths that cannot be written without losing something that is not to be removed."""
    put, removed = set(puts), set(removals)

    def is_obstructed(path: str) -> bool:
        parents = [str(each) for each in PurePosixPath(path).parents[:-1]]
        if put.intersection(parents):
            return True
        if removed.intersection(parents):
            return False
        if any(_is_folder(folder, parent) is False for parent in parents):
            return True
        inside = walk(folder / path) if _is_folder(folder, path) else ()
        kept = (each for each in inside if not each.is_folder or each.is_passed_over)
        return any(f"{path}/{each.path}" not in removed for each in kept)

    return list(filter(is_obstructed, puts))


def _is_folder(folder: Path, path: str) -> bool | None:
    status = status_of(folder, path)
    return stat.S_ISDIR(status.st_mode) if status else None
