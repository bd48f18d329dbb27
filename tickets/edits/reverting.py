"""What the folder would hold without some revisions, and with everything that came after them."""

from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, NamedTuple

from tickets.edits.models import Problem, Refused
from tickets.folders.models import Checkpoint, Revision
from tickets.folders.names import readable
from tickets.folders.oddities import Layout, layout_of
from tickets.folders.store import LINK, Store

MAX_MERGED_BYTES = 8 * 2**20


class Version(NamedTuple):
    mode: str = ""  # none for no file
    blob: str = ""
    merged: bytes | None = None  # in place of a blob

    @classmethod
    def of(cls, entry: str) -> "Version":
        mode, _, blob = entry.partition(" ")
        return cls(mode, blob)

    def open(self, store: Store) -> IO[bytes]:
        return store.open_blob(self.blob) if self.merged is None else BytesIO(self.merged)


@dataclass
class Reversal:
    versions: dict[str, Version] = field(default_factory=dict)  # only where they differ from now
    conflicts: set[str] = field(default_factory=set)
    private: dict[str, int] = field(default_factory=dict)  # the modes that such files had
    made_folders: set[str] = field(default_factory=set)
    # The modes of removed folders that putting their files back would not restore.
    lost_folders: dict[str, int] = field(default_factory=dict)

    def step_back(self, before: Layout, after: Layout) -> None:
        made, lost = after.folders - before.folders, before.folders - after.folders
        self.private |= before.private_files
        self.made_folders = (self.made_folders | made) - lost
        self.lost_folders = {
            path: mode for path, mode in self.lost_folders.items() if path not in made
        } | {path: mode for path, mode in before.odd_folders.items() if path in lost}


def reverse(revision_ids: list[int], now: Checkpoint) -> Reversal:
    """Newest first, each against what the last one left. It writes nothing."""
    store, reversal = Store(now.channel_id), Reversal()
    revisions = Revision.objects.filter(id__in=revision_ids).select_related("before", "after")
    if revisions.filter(forgotten=True).exists():
        raise Refused(Problem.FORGOTTEN)
    present = {path: Version(each.mode, each.blob) for path, each in store.files(now.tree).items()}
    for revision in revisions.order_by("-id"):
        reversal.step_back(layout_of(revision.before), layout_of(revision.after))
        unknown = revision.before.left_out.keys() | revision.after.left_out.keys()
        for path, before, after in store.differences(revision.before.tree, revision.after.tree):
            if readable(path) in unknown or path in reversal.conflicts:
                continue
            current = reversal.versions.get(path, present.get(path, Version()))
            result = _without(store, Version.of(before), Version.of(after), current)
            if result is None or readable(path) in now.left_out:
                reversal.conflicts.add(path)
            else:
                reversal.versions[path] = result
    reversal.versions = {
        path: version
        for path, version in reversal.versions.items()
        if path not in reversal.conflicts and version != present.get(path, Version())
    }
    return reversal


def _without(store: Store, before: Version, after: Version, current: Version) -> Version | None:
    """`current` less the step from `before` to `after`, or None if later work is in the way."""
    if current in (before, after):
        return before
    sides = (current, after, before)
    if any(side.mode in ("", LINK) for side in sides):
        return None
    mode = before.mode if current.mode == after.mode else current.mode
    if before.blob == after.blob:
        return current._replace(mode=mode)
    if current.blob in (before.blob, after.blob):
        return before._replace(mode=mode)
    texts = []
    for side in sides:
        with side.open(store) as file:
            texts.append(file.read(MAX_MERGED_BYTES + 1))
    # Lines mean nothing in a file that holds a NUL, or in a PDF, which counts its own bytes.
    if any(len(text) > MAX_MERGED_BYTES or b"\0" in text or text[:5] == b"%PDF-" for text in texts):
        return None
    merged = store.merge(*texts)
    return None if merged is None else Version(mode, merged=merged)
