"""Folders made for a sandbox out of other ones: a reader's copy, and an inherited conversation."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from tickets.folders.models import Checkpoint
from tickets.folders.places import Places
from tickets.folders.reading import open_file, walk
from tickets.folders.store import Store


def latest_checkpoint(channel_id: int) -> Checkpoint | None:
    return Checkpoint.objects.filter(channel_id=channel_id).exclude(tree="").order_by("id").last()


def copy_for_reader(checkpoint: Checkpoint, run_id: int) -> Path:
    """Whole and consistent, whatever a writer is doing to the folder meanwhile."""
    copy = Places(checkpoint.channel_id).copy(run_id)
    remove_folder(copy)
    copy.mkdir(parents=True)
    if checkpoint.tree:
        Store(checkpoint.channel_id).write_out(checkpoint.tree, copy)
    return copy


def copy_files(source: Path, target: Path) -> None:
    """Only regular files, and never through a link."""
    for entry in walk(source):
        if entry.is_file:
            with suppress(FileNotFoundError), open_file(source, entry.path) as file:
                (target / entry.path).parent.mkdir(parents=True, exist_ok=True)
                with (target / entry.path).open("xb") as copy:
                    shutil.copyfileobj(file, copy)


def remove_folder(folder: Path) -> None:
    """Whatever an agent left: unlike `shutil`, at any depth and with any rights. No link is
    followed. Nothing may be writing it."""
    with suppress(OSError):
        folder.rmdir()
    if folder.is_dir():
        subprocess.run(["chmod", "-R", "u+rwX", "--", folder], check=False)
        subprocess.run(["rm", "-rf", "--", folder], check=False)
