"""From an edit to its moves, given the folder as it is when its turn comes. Nothing moves yet."""

import posixpath
import stat

from tickets.edits.models import Edit, Problem, Refused
from tickets.edits.moves import Moves, obstructed
from tickets.edits.reverting import reverse
from tickets.folders.models import Checkpoint
from tickets.folders.names import on_disk, readable, unused
from tickets.folders.oddities import folders_above
from tickets.folders.reading import status_of
from tickets.folders.store import Store


def plan(edit: Edit, now: Checkpoint, moves: Moves) -> None:
    """Raises Refused. Notes on the edit, unsaved, where an upload lies and what an undo skips."""
    match edit.kind:
        case Edit.Kind.UPLOAD:
            _upload(edit, moves)
        case Edit.Kind.RENAME:
            _rename(edit, moves)
        case Edit.Kind.DELETE:
            moves.removals.append(_existing(edit, moves))
        case Edit.Kind.LAY:
            _lay(edit, moves)
        case Edit.Kind.UNDO | Edit.Kind.REDO:
            _revert(edit, now, moves)
    arriving = moves.puts + [target for _, target in moves.renames]
    if paths := obstructed(moves.folder, arriving, moves.removals):
        raise Refused(Problem.IN_THE_WAY, paths)


def _existing(edit: Edit, moves: Moves) -> str:
    path = on_disk(moves.folder, edit.path)
    if not status_of(moves.folder, path):
        raise Refused(Problem.MISSING, [edit.path])
    return path


def _upload(edit: Edit, moves: Moves) -> None:
    path = (unused if edit.gives_way else on_disk)(moves.folder, edit.path)
    if status_of(moves.folder, path):
        path = _beside_its_twin(edit, path, moves)
    edit.target = readable(path)
    with edit.given(0).open("rb") as content:
        moves.put(path, content, None)


def _beside_its_twin(edit: Edit, taken: str, moves: Moves) -> str:
    """Only the same spelling of a name replaces a file. Two spellings each keep their own."""
    uploads = Edit.objects.filter(
        channel_id=edit.channel_id,
        kind=Edit.Kind.UPLOAD,
        state=Edit.State.APPLIED,
        target=readable(taken),
    )
    earlier = uploads.order_by("id").values_list("path", flat=True).last() or taken
    folder = posixpath.dirname(taken)
    mine, theirs = (posixpath.join(folder, posixpath.basename(p)) for p in (edit.path, earlier))
    if mine == theirs or readable(taken) != taken:
        return taken
    if mine == taken and not status_of(moves.folder, theirs):
        moves.renames.append((taken, theirs))
    return mine


def _rename(edit: Edit, moves: Moves) -> None:
    source, target = _existing(edit, moves), on_disk(moves.folder, edit.target)
    if status_of(moves.folder, target) or target.startswith(f"{source}/"):
        raise Refused(Problem.IN_THE_WAY, [target])
    moves.renames.append((source, target))


def _lay(edit: Edit, moves: Moves) -> None:
    for number, (path, mode) in enumerate(edit.files):
        if mode:
            with edit.given(number).open("rb") as content:
                moves.put(path, content, mode)
        elif (status := status_of(moves.folder, path)) and not stat.S_ISDIR(status.st_mode):
            moves.removals.append(path)
    moves.tidies = list(folders_above(moves.removals))


def _revert(edit: Edit, now: Checkpoint, moves: Moves) -> None:
    store, reversal = Store(edit.channel_id), reverse(edit.reverts, now)
    moves.tidies, moves.folders = list(reversal.made_folders), reversal.lost_folders
    moves.removals = [path for path, version in reversal.versions.items() if not version.mode]
    puts = [path for path, version in reversal.versions.items() if version.mode]
    conflicts = reversal.conflicts.union(obstructed(moves.folder, puts, moves.removals))
    if conflicts and not edit.gives_way:
        raise Refused(Problem.CONFLICT, sorted(conflicts))
    edit.conflicts = sorted(map(readable, conflicts))
    for path in set(puts) - conflicts:
        with reversal.versions[path].open(store) as content:
            moves.put(
                path, content, reversal.versions[path].mode, reversal.private.get(path, 0o777)
            )
