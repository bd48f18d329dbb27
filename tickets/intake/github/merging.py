"""What the folder should hold once it has taken the step from one commit to another."""

import stat

from tickets.edits.moves import obstructed
from tickets.folders.checkpoints import take_checkpoint
from tickets.folders.reading import status_of
from tickets.folders.store import Store
from tickets.github.clone import Clone
from tickets.github.commits import merged_entry

Entries = dict[str, str]  # "<mode> <blob>" by path; empty for no file


def merge_into_folder(clone: Clone, old: Entries, new: Entries) -> tuple[Entries, set[str]]:
    """What must change, and the paths that stay because the team's work is in the way.

    Nothing may be writing the folder meanwhile.
    """
    channel_id, folder = clone.repository.channel_id, clone.places.folder
    folder.mkdir(parents=True, exist_ok=True)
    files = Store(channel_id).files(take_checkpoint(channel_id).tree)
    present = {path: " ".join(stored) for path, stored in files.items()}
    changed = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
    diverged = (path for path in changed & present.keys() if present[path] != old.get(path))
    clone.take_blobs(files[path].blob for path in diverged)
    merged, kept = Entries(), set()
    for path in changed:
        now, status = present.get(path, ""), status_of(folder, path)
        entry = merged_entry(clone, now, old.get(path, ""), new.get(path, ""))
        # No checkpoint holds such a file, so it could not be brought back.
        is_unsaved = not now and status and not stat.S_ISDIR(status.st_mode)
        if entry is None or is_unsaved:
            kept.add(path)
        elif entry != now:
            merged[path] = entry
    puts = [path for path, entry in merged.items() if entry]
    kept.update(obstructed(folder, puts, [path for path, entry in merged.items() if not entry]))
    return {path: entry for path, entry in merged.items() if path not in kept}, kept
