"""A ticket's changes as one commit on a branch.

Each of its revisions is merged in by itself, so what others left in the folder stays out, even in
the same file.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tickets.folders.models import Change
from tickets.github.client import GitHubError
from tickets.github.clone import Clone


@dataclass
class Conflict(Exception):
    paths: list[str]


def commit_changes(clone: Clone, parent: str, changes: list[Change], message: str) -> str | None:
    """None if nothing would change."""
    clone.take_blobs(
        side.split()[1] for each in changes for side in (each.before, each.after) if side
    )
    had = entries_of(clone, parent)
    entries, conflicts = dict(had), set()
    for each in changes:
        merged = merged_entry(clone, entries.get(each.path, ""), each.before, each.after)
        if merged is None:
            conflicts.add(each.path)
        else:
            entries[each.path] = merged
    clone.git("read-tree", parent)
    touched = {path: entry for path, entry in entries.items() if entry != had.get(path, "")}
    _stage(clone, touched)
    ignored = _ignored(clone, (touched.keys() | conflicts) - had.keys())
    if conflicts - ignored:
        raise Conflict(sorted(conflicts - ignored))
    _stage(clone, dict.fromkeys(ignored, ""))
    tree = clone.text("write-tree")
    if tree == clone.text("rev-parse", f"{parent}^{{tree}}"):
        return None
    return clone.text("commit-tree", "-p", parent, tree, feed=message.encode())


def changed_paths(clone: Clone, commit: str) -> list[str]:
    listed = clone.git("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)
    return listed.decode(errors="replace").split("\0")[:-1]


def write_patch(clone: Clone, commit: str, every_byte: bool = False) -> Path:
    """The commit's diff, in a file that lasts as long as this use of the clone."""
    patch = clone.scratch / "patch"
    options = ["--text"] if every_byte else []
    with patch.open("wb") as file:
        clone.git("diff-tree", "-p", *options, f"{commit}^", commit, output=file)
    return patch


def entries_of(clone: Clone, commit: str) -> dict[str, str]:
    """Mode and blob by path, written as a Change has them."""
    listed = clone.git("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]
    lines = (os.fsdecode(line).split("\t", 1) for line in listed)
    return {path: " ".join(entry.split()[::2]) for entry, path in lines}


def merged_entry(clone: Clone, present: str, before: str, after: str) -> str | None:
    """`present` with the step from `before` to `after`, or None where the two clash."""
    if present in (before, after):
        return after
    if not all(side.startswith("100") for side in (present, before, after)):
        return None
    modes, blobs = zip(*(side.split() for side in (present, before, after)), strict=True)
    files = [clone.scratch / name for name in ("present", "before", "after")]
    for path, blob in zip(files, blobs, strict=True):
        with path.open("wb") as file:
            clone.git("cat-file", "blob", blob, output=file)
    try:
        clone.git("merge-file", "-q", *map(str, files))
    except GitHubError:
        return None
    mode = modes[0] if modes[1] == modes[2] else modes[2]
    return f"{mode} {clone.text('hash-object', '-w', '--no-filters', str(files[0]))}"


def _stage(clone: Clone, entries: dict[str, str]) -> None:
    # Removals first, for a file may have taken a folder's name.
    ordered = sorted(entries.items(), key=lambda each: bool(each[1]))
    lines = (f"{entry or '0 ' + '0' * 40}\t{path}" for path, entry in ordered)
    clone.git("update-index", "-z", "--index-info", feed=_ended(lines))


def _ignored(clone: Clone, added: set[str]) -> set[str]:
    """Checkpoints hold build output and local settings too, which the repository does not want."""
    rules = clone.git("ls-files", "-z", "--", ":(glob)**/.gitignore")
    clone.git("--work-tree=.", "checkout-index", "-f", "-z", "--stdin", feed=rules)
    check = ("--work-tree=.", "check-ignore", "--no-index", "-z", "--stdin")
    # "./" keeps a name that starts with a colon from being read as a pattern.
    found = clone.git(*check, feed=_ended(f"./{path}" for path in added), fine=(0, 1))
    return {os.fsdecode(path).removeprefix("./") for path in found.split(b"\0")[:-1]}


def _ended(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)
