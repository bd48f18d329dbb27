"""The folder as people look through it. No link is followed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Literal

from tickets.folders.kinds import kind_of
from tickets.folders.names import composed, on_disk, readable
from tickets.folders.places import Places
from tickets.folders.reading import Entry, opened_folder, walk

MAX_FOUND = 200
MAX_LOOKED_AT = 5000


@dataclass
class Item:
    path: str
    name: str
    type: Literal["file", "folder", "link", "other"]
    size: int
    changed_at: datetime

    @property
    def kind(self) -> str:
        return kind_of(self.path) if self.type == "file" else self.type


def items_in(channel_id: int, path: str) -> list[Item]:
    """Folders first. Raises FileNotFoundError for anything but a folder."""
    root = Places(channel_id).folder
    if not path and not root.exists():
        return []
    names = on_disk(root, path).split("/") if path else []
    items = []
    try:
        with opened_folder(root, names) as folder, os.scandir(folder) as found:
            for each in found:
                with suppress(FileNotFoundError):  # an agent is at work
                    status = each.stat(follow_symlinks=False)
                    items.append(_item(Entry("/".join([*names, each.name]), each.name, status)))
    except (OSError, ValueError) as error:
        raise FileNotFoundError(path) from error
    return sorted(items, key=lambda item: (item.type != "folder", item.name.casefold()))


def items_named(channel_id: int, words: str) -> list[Item]:
    """Those whose path holds every word, and whose own name holds at least one."""
    wanted = composed(words).casefold().split()

    def found() -> Iterator[Item]:
        for entry in walk(Places(channel_id).folder):
            path = composed(entry.path).casefold()
            name = path.rpartition("/")[2]
            if all(w in path for w in wanted) and any(w in name or "/" in w for w in wanted):
                yield _item(entry)

    return list(islice(found(), MAX_FOUND))


def folders_of(channel_id: int) -> list[str]:
    """To move something into. The shallow ones, if there are many."""
    entries = islice(walk(Places(channel_id).folder), MAX_LOOKED_AT)
    found = (readable(each.path) for each in entries if each.is_folder and not each.is_passed_over)
    return sorted(islice(found, MAX_FOUND))


def _item(entry: Entry) -> Item:
    # An agent can set any time.
    changed_at = datetime.fromtimestamp(min(max(entry.status.st_mtime, 0), 2**33), UTC)
    item = Item(readable(entry.path), composed(readable(entry.name)), "other", 0, changed_at)
    if entry.is_file:
        item.type, item.size = "file", entry.status.st_size
    elif entry.is_folder or entry.is_link:
        item.type = "folder" if entry.is_folder else "link"
    return item
