"""A checkpoint with 100 files changed, against a plain `git add -A` and commit of that folder."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import django

CHANGED = 100
REPEATS = 9


def measure() -> dict[str, float]:
    """`checkpoint_growth` is 1 if ten times the files take ten times as long."""
    with TemporaryDirectory() as data:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "axit.settings")
        os.environ.setdefault("AXIT_DATA_DIR", data)
        django.setup()
        from django.test import override_settings

        with override_settings(DATA_DIR=Path(data)):
            ours, plain = _seconds(1, 10_000, with_git=True)
            larger, _ = _seconds(2, 100_000, with_git=False)
    print(f"checkpoint: {ours:.3f} s, git {plain:.3f} s; at 100,000 files {larger:.3f} s")
    return {
        "checkpoint_vs_git": round(ours / plain, 2),
        "checkpoint_growth": round(larger / ours / 10, 2),
    }


def _seconds(channel_id: int, count: int, with_git: bool) -> tuple[float, float]:
    from tickets.folders.checkpoints import take_checkpoint
    from tickets.folders.places import Places

    places = Places(channel_id)
    files = [places.folder / f"part-{n // 100}" / f"file-{n}.txt" for n in range(count)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("alike, so that setting up is quick\n" * 40)
        os.utime(file, (0, time.time() - 3600))  # git rereads whatever is as new as its index

    def git(*arguments: str) -> None:
        where = [f"--git-dir={places.home}/plain.git", f"--work-tree={places.folder}"]
        options = ["-c", "user.name=-", "-c", "user.email=-", "-c", "gc.auto=0"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *where, *options, *arguments]
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)

    def commit() -> None:
        if with_git:
            git("add", "-A")
            git("commit", "-qm", "next")

    git("init", "-q")
    pairs = []
    for turn in range(REPEATS + 1):
        for file in files[turn :: count // CHANGED]:
            file.write_text(f"{file.name} in turn {turn}\n" * 40)
        pairs.append((_timed(lambda: take_checkpoint(channel_id)), _timed(commit)))
    ours, plain = map(statistics.median, zip(*pairs[1:], strict=True))
    return ours, plain


def _timed(act: Callable[[], object]) -> float:
    began = time.perf_counter()
    act()
    return time.perf_counter() - began


if __name__ == "__main__":
    print(measure())
