"""The only way to read a folder that an agent can write.

It never follows a link out of the folder and never blocks on a special file, even while the agent
swaps entries under it: each step down is opened relative to the last, refusing links.
"""

import os
import stat
from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

# Bulky and reproducible, or a repository's own records.
DEPENDENCY_FOLDERS = frozenset({".git", ".venv", "venv", "node_modules", "__pycache__"})
# Leaves room under the system's limit for one more name and the folder's own place.
MAX_PATH_BYTES = 2048


class Entry(NamedTuple):
    path: str
    name: str
    status: os.stat_result

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.status.st_mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.status.st_mode)

    @property
    def is_passed_over(self) -> bool:
        """A folder that `walk` names but does not enter."""
        return self.is_folder and (
            self.name.lower() in DEPENDENCY_FOLDERS or len(os.fsencode(self.path)) > MAX_PATH_BYTES
        )


def open_file(root: Path, path: str) -> BinaryIO:
    """Open a regular file inside `root`. Anything else is a FileNotFoundError."""
    try:
        *folders, name = Path(os.path.realpath(root / path)).relative_to(root.resolve()).parts
        with opened_folder(root, folders) as parent:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    except (OSError, ValueError, RecursionError) as error:
        raise FileNotFoundError(path) from error
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise FileNotFoundError(path)
    return os.fdopen(descriptor, "rb")


def walk(
    root: Path, on_error: Callable[[OSError], None] = lambda _: None, known: Container[str] = ()
) -> Iterator[Entry]:
    """Every entry but the `known` files, the shallow ones first.

    A folder is given out before it is entered.
    """
    waiting = deque([""])
    while waiting:
        prefix = waiting.popleft()
        try:
            with (
                opened_folder(root, prefix.split("/")[:-1]) as folder,
                os.scandir(folder) as found,
            ):
                for item in found:
                    if prefix + item.name in known and item.is_file(follow_symlinks=False):
                        continue
                    entry = Entry(prefix + item.name, item.name, item.stat(follow_symlinks=False))
                    yield entry
                    if entry.is_folder and not entry.is_passed_over:
                        waiting.append(entry.path + "/")
        except OSError as error:
            on_error(error)


def status_of(root: Path, path: str) -> os.stat_result | None:
    """Of a link itself. None if nothing is there, or a link lies on the way."""
    *folders, name = path.split("/")
    try:
        with opened_folder(root, folders) as parent:
            return None if name == ".." else os.lstat(name, dir_fd=parent)
    except (OSError, ValueError):
        return None


def listing(root: Path, limit: int) -> list[str]:
    return sorted(entry.path + "/" * entry.is_folder for entry in islice(walk(root), limit))


@contextmanager
def opened_folder(root: Path, names: list[str], make: bool = False) -> Iterator[int]:
    if ".." in names:
        raise FileNotFoundError(names)
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in names:
            if make:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            child = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = child
        yield descriptor
    finally:
        os.close(descriptor)
