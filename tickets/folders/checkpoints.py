"""Taking checkpoints, and what changed between two."""

import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

from django.conf import settings

from tickets.folders.models import Change, Checkpoint
from tickets.folders.names import readable
from tickets.folders.oddities import find_oddities
from tickets.folders.places import Places
from tickets.folders.reading import Entry, status_of, walk
from tickets.folders.store import Store


def take_checkpoint(channel_id: int) -> Checkpoint:
    """Return an unsaved checkpoint. Nothing may be writing the folder meanwhile."""
    folder, store = Places(channel_id).folder, Store(channel_id)
    kept: set[str] = set()
    left_out: dict[str, str] = {}

    def sort(entry: Entry) -> None:
        status = entry.status
        if entry.is_folder or entry.is_file:
            reopen(folder, status.st_mode, entry.path)
        if entry.is_passed_over or entry.name.lower() == ".git":
            left_out[readable(entry.path)] = ""
        elif entry.is_file and status.st_size > settings.MAX_UPLOAD_BYTES:
            left_out[readable(entry.path)] = f"{status.st_size} {status.st_mtime_ns}"
        elif entry.is_file or entry.is_link:
            kept.add(entry.path)
        elif not entry.is_folder and entry.name == ".gitattributes":
            # Git opens this name by itself, and would wait for ever on a pipe.
            (folder / entry.path).unlink()

    reopen(folder, folder.stat().st_mode)
    for entry in walk(folder, on_error=_fail, known=store.known_paths()):
        sort(entry)
    # Git is much quicker at telling which of the files that it knows were touched.
    touched = store.touched_paths()
    for path in touched:
        if status := status_of(folder, path):
            sort(Entry(path, path.rpartition("/")[2], status))
    with ThreadPoolExecutor(1) as beside:
        odd = beside.submit(find_oddities, folder)
        tree = store.save_tree(kept, gone=touched - kept)
    return Checkpoint(channel_id=channel_id, tree=tree, left_out=left_out, oddities=odd.result())


def reopen(root: Path, mode: int, path: str = "") -> None:
    """Give the owner back the rights that an agent took from a file or folder (never a link)."""
    needed = stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR
    if mode & needed != needed:
        (root / path).chmod(stat.S_IMODE(mode) | needed)


def changes_between(before: Checkpoint, after: Checkpoint) -> list[Change]:
    """Unsaved changes, not yet any revision's."""
    if before.tree == after.tree:
        return []
    store = Store(after.channel_id)
    changes = [
        Change(path=readable(path), before=old, after=new)
        for path, old, new in store.differences(before.tree, after.tree)
        # A file that grew past the limit was not deleted.
        if readable(path) not in after.left_out
    ]
    sizes = store.sizes([blob for each in changes for blob in (each.blob, each.old_blob) if blob])
    for change in changes:
        change.size = sizes.get(change.blob or "", 0)
        change.old_size = sizes.get(change.old_blob or "", 0)
    return changes


def large_files_differ(before: Checkpoint, after: Checkpoint) -> bool:
    return any(mark for _, mark in set(before.left_out.items()) ^ set(after.left_out.items()))


def _fail(error: OSError) -> NoReturn:
    raise error
