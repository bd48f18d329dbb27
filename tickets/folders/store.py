"""A channel's checkpoints: git objects in a repository outside the folder.

Only plumbing runs, with none of the host's or the agent's configuration, ignore rules or hooks.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp
from typing import IO, BinaryIO, NamedTuple

from tickets.folders.places import Places

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"

_OPTIONS = [
    *("-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=batch"),
    *("-c", "core.bigFileThreshold=1024g"),  # a pack could not be pruned
    *("-c", "core.protectNTFS=false", "-c", "core.attributesFile=/dev/null"),
]
# Outranks every .gitattributes in the folder, so bytes are stored as they are.
_ATTRIBUTES = "* -text -eol -ident -filter -working-tree-encoding\n"


class StoreError(OSError):
    pass


class Stored(NamedTuple):
    mode: str
    blob: str


class Store:
    def __init__(self, channel_id: int) -> None:
        self.places = Places(channel_id)

    def known_paths(self) -> set[str]:
        """Those of the last checkpoint. This begins the next: only one at a time for a channel."""
        self._prepare()
        return self._paths("ls-files")

    def touched_paths(self) -> set[str]:
        """The known ones that are no longer as they were. Every folder must be open."""
        return self._paths("diff-files", "--name-only")

    def save_tree(self, kept: set[str], gone: set[str]) -> str:
        for paths, how in ((gone, ["--force-remove"]), (kept, ["--add", "--replace"])):
            if paths:
                feed = _ended(map(os.fsencode, sorted(paths)), b"\0")
                self._git("update-index", *how, "-z", "--stdin", feed=feed)
        return self._git("write-tree").decode().strip()

    def differences(self, before: str, after: str) -> list[tuple[str, str, str]]:
        """Each differing path, with its "<mode> <blob>" on either side, or "" for none."""
        fields = self._git("diff-tree", "-r", "-z", "--no-renames", before, after).split(b"\0")
        found = []
        for line, path in zip(fields[0:-1:2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, status = line.decode().removeprefix(":").split()
            found.append(
                (
                    os.fsdecode(path),
                    "" if status == "A" else f"{old_mode} {old}",
                    "" if status == "D" else f"{new_mode} {new}",
                )
            )
        return found

    def files(self, tree: str) -> dict[str, Stored]:
        found = {}
        for line in os.fsdecode(self._git("ls-tree", "-r", "-z", tree)).split("\0")[:-1]:
            mode, _, rest = line.partition(" blob ")
            blob, _, path = rest.partition("\t")
            found[path] = Stored(mode, blob)
        return found

    def merge(self, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
        """Both sides' changes to a text, or None where they touch."""
        with _as_files(ours, base, theirs) as files:
            try:
                return self._git("merge-file", "--stdout", "--quiet", *files)
            except StoreError:
                return None

    def compare(self, old: bytes, new: bytes) -> list[str]:
        """The hunks of a unified diff. Unlike `difflib`, git stays quick on any text."""
        with _as_files(old, new) as files:
            command = ["diff", "--no-index", "--text", "--no-ext-diff", "--no-textconv", *files]
            diff = self._run([f"--git-dir={self.places.checkpoints}", *command], differing=True)
        return list(dropwhile(lambda line: line[:2] != "@@", diff.decode().split("\n")[:-1]))

    def keep_only(self, trees: set[str]) -> None:
        """Delete whatever these do not hold. No checkpoint may be taken meanwhile."""
        entries = (f"040000 tree {tree}\t{tree}".encode() for tree in trees)
        keeper = self._git("mktree", feed=_ended(entries, b"\n")).decode().strip()
        self._git("prune", "--expire=now", keeper)

    def sizes(self, blobs: list[str]) -> dict[str, int]:
        feed = _ended(map(str.encode, blobs), b"\n")
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", feed=feed).split()
        return dict(zip(blobs, map(int, sizes), strict=True))

    def open_blob(self, blob: str) -> BinaryIO:
        content = TemporaryFile()  # noqa: SIM115 (the caller closes it)
        try:
            self._git("cat-file", "blob", blob, output=content)
        except OSError as error:
            content.close()
            raise FileNotFoundError(blob) from error
        content.seek(0)
        return content

    def write_out(self, tree: str, target: Path) -> None:
        """Into an empty folder. It has an index of its own, so a checkpoint can run beside it."""
        with TemporaryDirectory() as scratch:
            where = [f"--git-dir={self.places.checkpoints}", f"--work-tree={target}", *_OPTIONS]
            self._run([*where, "read-tree", "--reset", "-u", tree], index=Path(scratch, "index"))

    def _paths(self, *command: str) -> set[str]:
        return set(os.fsdecode(self._git(*command, "-z")).split("\0")[:-1])

    def _prepare(self) -> None:
        repository = self.places.checkpoints
        if not repository.exists():
            # Made aside and renamed, so that a crash leaves no half-made repository.
            draft = Path(mkdtemp(dir=self.places.home, prefix="draft-"))
            try:
                self._run(["init", "--bare", "--template=", str(draft)])
                (draft / "info").mkdir()
                (draft / "info/attributes").write_text(_ATTRIBUTES)
                draft.rename(repository)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        # Left by a runner that was killed in mid-checkpoint.
        (repository / "index.lock").unlink(missing_ok=True)

    def _git(self, *arguments: str, feed: bytes = b"", output: IO[bytes] | None = None) -> bytes:
        where = [f"--git-dir={self.places.checkpoints}", f"--work-tree={self.places.folder}"]
        return self._run([*where, *_OPTIONS, *arguments], feed, output)

    def _run(
        self,
        arguments: list[str],
        feed: bytes = b"",
        output: IO[bytes] | None = None,
        index: Path | None = None,
        differing: bool = False,
    ) -> bytes:
        environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.places.home,
            env=environment | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            input=feed,
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
            check=False,
        )
        if done.returncode and not (differing and done.returncode == 1):
            raise StoreError(done.stderr.decode(errors="replace").strip())
        return done.stdout


@contextmanager
def _as_files(*contents: bytes) -> Iterator[list[str]]:
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, str(number)) for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        yield list(map(str, files))


def _ended(items: Iterable[bytes], end: bytes) -> bytes:
    return b"".join(item + end for item in items)
