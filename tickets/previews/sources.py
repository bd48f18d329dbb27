"""Where files are read from: the folder now, a checkpoint, or attachments. Paths are readable."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import BinaryIO, Protocol, TypeVar

from channels_app.attachments.models import Attachment
from tickets.folders.models import Checkpoint
from tickets.folders.names import composed, on_disk, readable
from tickets.folders.places import Places
from tickets.folders.reading import open_file, walk
from tickets.folders.store import LINK, Store
from tickets.lifecycle.models import Round

NOW = "now"
VERSION = "now|[crm][0-9]{1,18}"  # a checkpoint, what a round handed in, a message's files

T = TypeVar("T")


class Source(Protocol):
    def paths(self) -> Iterable[str]: ...

    def open(self, path: str) -> BinaryIO:
        """Raises FileNotFoundError, as `mark` does."""

    def mark(self, path: str) -> str:
        """It differs whenever the content does."""


@dataclass
class Live:
    channel_id: int

    def paths(self) -> Iterable[str]:
        return (
            readable(each.path) for each in walk(Places(self.channel_id).folder) if each.is_file
        )

    def open(self, path: str) -> BinaryIO:
        folder = Places(self.channel_id).folder
        return open_file(folder, on_disk(folder, path))

    def mark(self, path: str) -> str:
        with self.open(path) as file:
            status = os.fstat(file.fileno())
        return f"{self.channel_id} {status.st_ino} {status.st_size} {status.st_ctime_ns}"


class Blobs:
    def __init__(self, channel_id: int, blobs: Mapping[str, str]) -> None:
        self.store, self.blobs = Store(channel_id), blobs

    def paths(self) -> Iterable[str]:
        return self.blobs

    def open(self, path: str) -> BinaryIO:
        return self.store.open_blob(self.mark(path))

    def mark(self, path: str) -> str:
        return _find(self.blobs, path)


@dataclass
class Attached:
    attachments: Mapping[str, Attachment]

    def paths(self) -> Iterable[str]:
        return self.attachments

    def open(self, path: str) -> BinaryIO:
        return _find(self.attachments, path).path.open("rb")

    def mark(self, path: str) -> str:
        return _find(self.attachments, path).key.hex


@dataclass
class Only:
    """Some of another source's files."""

    source: Source
    kept: list[str]

    @cached_property
    def _names(self) -> dict[str, str]:
        return {path: path for path in self.kept}

    def paths(self) -> Iterable[str]:
        return self.kept

    def open(self, path: str) -> BinaryIO:
        return self.source.open(_find(self._names, path))

    def mark(self, path: str) -> str:
        return self.source.mark(_find(self._names, path))


def source_at(channel_id: int, version: str) -> Source:
    """A version that the channel does not have, or no longer keeps, holds no files."""
    if version == NOW:
        return Live(channel_id)
    row_id = int(version[1:])
    if version[0] == "c":
        checkpoint = Checkpoint.objects.filter(channel_id=channel_id, id=row_id).first()
        try:
            blobs = _blobs(Places(channel_id), checkpoint.tree) if checkpoint else {}
        except OSError:
            blobs = {}
        return Blobs(channel_id, blobs)
    attachments = Attachment.objects.filter(channel_id=channel_id)
    if version[0] == "m":
        return Attached({each.name: each for each in attachments.filter(message_id=row_id)})
    round = Round.objects.filter(ticket__channel_id=channel_id, id=row_id).first()
    ids = round.handed_in if round else {}
    found = attachments.in_bulk(ids.values())
    return Attached({path: found[id] for path, id in ids.items() if id in found})


@lru_cache(maxsize=4)
def _blobs(places: Places, tree: str) -> dict[str, str]:
    files = Store(places.channel_id).files(tree)
    return {readable(path): each.blob for path, each in files.items() if each.mode != LINK}


def _find(files: Mapping[str, T], path: str) -> T:
    if path in files:
        return files[path]
    if not path.isascii():
        wanted = composed(path)
        for name, file in files.items():
            if composed(name) == wanted:
                return file
    raise FileNotFoundError(path)
