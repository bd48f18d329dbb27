"""A file's preview: converted once, in a process with limits, and then kept for a while."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import msgspec
from django.conf import settings

import tickets
from tickets.folders.kinds import Kind, kind_of
from tickets.previews.shapes import Preview
from tickets.previews.sources import Source

MAX_KEPT_BYTES = 500 * 2**20
MAX_KEPT_PREVIEWS = 2000
WAIT_SECONDS = 60
DRAFT = "draft-"

_converting = threading.BoundedSemaphore(2)


def preview_of(source: Source, path: str) -> Preview:
    """Raises FileNotFoundError if there is no such file."""
    place = _place(source, path)
    if kind_of(path) == Kind.CLOSED:
        return Preview("none")
    if not place.exists() and _converting.acquire(timeout=WAIT_SECONDS):
        try:
            if not place.exists():
                _convert(source, path, place)
        finally:
            _converting.release()
    try:
        os.utime(place)
        return msgspec.json.decode((place / "preview.json").read_bytes(), type=Preview)
    except (FileNotFoundError, msgspec.DecodeError):
        return Preview("too_heavy")


def picture_of(source: Source, path: str, number: int) -> Path:
    place = _place(source, path)
    if not place.exists():
        preview_of(source, path)
    return place / f"{number}.webp"


def _place(source: Source, path: str) -> Path:
    key = hashlib.sha256(f"{source.mark(path)} {PurePosixPath(path).name}".encode()).hexdigest()
    return Path(settings.DATA_DIR, "cache", "previews", key)


def _convert(source: Source, path: str, place: Path) -> None:
    """A converter that its limits end leaves an empty place, so the file is not tried again."""
    place.parent.mkdir(parents=True, exist_ok=True)
    with source.open(path) as file, TemporaryDirectory(prefix=DRAFT, dir=place.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        converter = [sys.executable, "-m", "tickets.previews.converter"]
        # Without the server's secrets.
        environment = {name: os.environ[name] for name in {"LD_LIBRARY_PATH"} & set(os.environ)}
        try:
            ended = subprocess.run(
                [*converter, kind_of(path), PurePosixPath(path).name],
                stdin=file,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=draft,
                env=environment | {"PYTHONPATH": str(Path(tickets.__file__).parents[1])},
                timeout=WAIT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:  # the machine is busy, and may do better later
            return
        _make_room(place.parent)
        if ended.returncode <= 0:
            with suppress(OSError):  # another server was quicker
                draft.rename(place)


def _make_room(cache: Path) -> None:
    room = MAX_KEPT_BYTES
    with suppress(FileNotFoundError):
        latest_first = sorted(os.scandir(cache), key=lambda each: -each.stat().st_mtime)
        for count, place in enumerate(latest_first):
            room -= sum(each.stat().st_size for each in os.scandir(place))
            in_use = place.name.startswith(DRAFT) and place.stat().st_mtime > time.time() - 3600
            if (room < 0 or count > MAX_KEPT_PREVIEWS) and not in_use:
                shutil.rmtree(place, ignore_errors=True)
