"""What a git tree cannot hold, and an undo must know: empty folders, and private modes."""

import os
import subprocess
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from tickets.folders.models import Checkpoint
from tickets.folders.reading import DEPENDENCY_FOLDERS
from tickets.folders.store import Store

_PASSED_OVER = [word for name in sorted(DEPENDENCY_FOLDERS) for word in ("-o", "-iname", name)][1:]
_ODD = ["-type", "d", "-empty", "-o", "!", "-perm", "-044"]


class Layout(NamedTuple):
    folders: set[str]  # all of them
    odd_folders: dict[str, int]  # the modes of the empty and the private ones
    private_files: dict[str, int]


def find_oddities(folder: Path) -> dict[str, int]:
    """For `Checkpoint.oddities`. `find` looks at every file in a fraction of Python's time."""
    search = ["(", *_PASSED_OVER, ")", "-prune", "-o", "(", *_ODD, ")", "-printf", r"%m %y %P\0"]
    found = subprocess.run(
        ["find", ".", "-mindepth", "1", *search], cwd=folder, capture_output=True, check=False
    )
    entries = (line.split(b" ", 2) for line in found.stdout.split(b"\0")[:-1])
    return {
        quote(path) + "/" * (kind == b"d"): int(mode, 8) & 0o777 for mode, kind, path in entries
    }


def layout_of(checkpoint: Checkpoint) -> Layout:
    odd = {os.fsdecode(unquote_to_bytes(path)): mode for path, mode in checkpoint.oddities.items()}
    folders = {path[:-1]: mode for path, mode in odd.items() if path.endswith("/")}
    paths = [*Store(checkpoint.channel_id).files(checkpoint.tree), *checkpoint.left_out, *folders]
    return Layout(
        folders.keys() | folders_above(paths),
        folders,
        {path: mode for path, mode in odd.items() if not path.endswith("/")},
    )


def folders_above(paths: list[str]) -> set[str]:
    nearest = {path.rpartition("/")[0] for path in paths} - {""}
    return nearest | {str(each) for path in nearest for each in PurePosixPath(path).parents[:-1]}
