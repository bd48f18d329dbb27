"""Folders into a tar stream and back, one entry at a time.

Agents shape these folders, and may be at work in them, so no link is ever followed.
"""

import os
import shutil
import stat
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

# What is deeper or longer than this could not be put back.
MAX_DEPTH = 200
MAX_PATH_BYTES = 3500
MODE_BITS = 0o1777  # never set-uid or set-gid
MODIFIED = "AXIT.mtime_ns"  # tar's own field is a float


class Packer:
    def __init__(self, archive: tarfile.TarFile, warn: Callable[[str], None]) -> None:
        self._archive = archive
        self._warn = warn

    def add_folder(self, name: str) -> None:
        entry = tarfile.TarInfo(name)
        entry.type, entry.mode = tarfile.DIRTYPE, 0o700
        self._add(entry)

    def add_bytes(self, name: str, content: bytes) -> None:
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode = len(content), 0o600
        self._add(entry, BytesIO(content))

    def add_tree(self, name: str, path: str, parent: int | None = None) -> None:
        if name.count("/") > MAX_DEPTH or len(os.fsencode(name)) > MAX_PATH_BYTES:
            return self._warn(f"Left out, as it lies too deep: {name[:200]!r}…")
        try:
            # This pins the thing itself, whatever is put under its name from now on.
            pinned = os.open(path, os.O_PATH | os.O_NOFOLLOW, dir_fd=parent)
        except FileNotFoundError:
            return None
        try:
            self._add_pinned(name, pinned)
        finally:
            os.close(pinned)

    def _add_pinned(self, name: str, pinned: int) -> None:
        status, itself = os.fstat(pinned), f"/proc/self/fd/{pinned}"
        entry = tarfile.TarInfo(name)
        entry.mode, entry.mtime = status.st_mode & MODE_BITS, int(status.st_mtime)
        entry.pax_headers = {MODIFIED: str(status.st_mtime_ns)}
        if stat.S_ISLNK(status.st_mode):
            entry.type, entry.linkname = tarfile.SYMTYPE, os.readlink("", dir_fd=pinned)
            self._add(entry)
        elif stat.S_ISREG(status.st_mode):
            entry.size = status.st_size
            with _lent(itself, status.st_mode, stat.S_IRUSR), open(itself, "rb") as file:
                self._add(entry, _Padded(file))
                if os.fstat(pinned).st_mtime_ns != status.st_mtime_ns:
                    self._warn(f"Changed while it was read: {name!r}")
        elif stat.S_ISDIR(status.st_mode):
            entry.type = tarfile.DIRTYPE
            self._add(entry)
            with _lent(itself, status.st_mode, stat.S_IRUSR | stat.S_IXUSR):
                for child in sorted(os.listdir(itself)):
                    self.add_tree(f"{name}/{child}", child, pinned)

    def _add(self, entry: tarfile.TarInfo, content: "BytesIO | _Padded | None" = None) -> None:
        self._archive.addfile(entry, content)
        _forget_entries(self._archive)


class _Padded:
    """A file's size is already in the stream when the file shrinks."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1, /) -> bytes:
        return self._file.read(size).ljust(size, b"\0")


@contextmanager
def _lent(path: str, mode: int, rights: int) -> Iterator[None]:
    """The owner's rights that an agent took away, for as long as they are needed."""
    with ExitStack() as after:
        if mode & rights != rights:
            os.chmod(path, mode | rights)
            after.callback(os.chmod, path, mode)
        yield


def unpack(archive: tarfile.TarFile, root: Path) -> None:
    """An entry may lie only in a folder that this very loop made and has not left."""
    inside: list[tarfile.TarInfo] = []
    while entry := archive.next():
        _forget_entries(archive)
        parent, slash, name = entry.name.rpartition("/")
        while inside and inside[-1].name != parent:
            _finish(root, inside.pop())
        if name in ("", ".", "..") or (slash and not inside):
            raise tarfile.ReadError(f"{entry.name!r} is out of place")
        path = root / entry.name
        if entry.isdir():
            path.mkdir(0o700)
            inside.append(entry)
            continue
        if entry.issym():
            path.symlink_to(entry.linkname)
        elif entry.isreg() and (content := archive.extractfile(entry)):
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        else:
            raise tarfile.ReadError(f"{entry.name!r} is no file, folder or link")
        _finish(root, entry)
    for folder in reversed(inside):
        _finish(root, folder)


def _finish(root: Path, entry: tarfile.TarInfo) -> None:
    if modified := entry.pax_headers.get(MODIFIED):
        os.utime(root / entry.name, ns=(int(modified),) * 2, follow_symlinks=False)
    if not entry.issym():
        (root / entry.name).chmod(entry.mode & MODE_BITS)


def _forget_entries(archive: tarfile.TarFile) -> None:
    archive.members.clear()  # type: ignore[attr-defined]
