"""A runner applies an edit as a worker writes: the kernel lock, then the epoch, then the files.

The edit holds the lease until it has ended, so one cut short is finished before the next writer.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from channels_app.live.hints import poke
from tickets.edits import trimming
from tickets.edits.models import Edit, Problem, Refused
from tickets.edits.moves import Moves
from tickets.edits.planning import plan
from tickets.edits.undoing import note_undone, show_undo
from tickets.folders.checkpoints import changes_between, take_checkpoint
from tickets.folders.copies import remove_folder
from tickets.folders.models import Change, Checkpoint, Revision
from tickets.folders.names import readable
from tickets.folders.places import Places
from tickets.folders.revisions import save_revision
from tickets.leases import rules as leases
from tickets.leases.models import Lease
from tickets.lifecycle.waiting import show_queue
from tickets.locks import file_held, held
from tickets.rows import change

logger = logging.getLogger(__name__)

MAX_CONFLICTS_NAMED = 100


def due_edits() -> QuerySet[Edit]:
    return Edit.objects.filter(state=Edit.State.WAITING, claim__lease__isnull=False)


def apply_edit(edit_id: int, channel_id: int) -> bool:
    """False if it has to wait, for a backup or for the lock, or if another runner has done it."""
    places = Places(channel_id)
    places.folder.mkdir(parents=True, exist_ok=True)
    with (
        held("writers", shared=True, wait=False) as no_backup_is_running,
        file_held(places.lock, wait=False) as no_run_is_writing,
    ):
        if not (no_backup_is_running and no_run_is_writing):
            return False
        with leases.channel_locked(channel_id):
            edit = due_edits().filter(id=edit_id).first()
            if edit is None:
                return False
            # Only a runner writes under this claim, and only while it has the lock that is ours.
            leases.vacate(edit.claim)
            epoch = leases.admit_writer(edit.claim)
        _apply(edit, epoch)
        return True


def _apply(edit: Edit, epoch: int) -> None:
    folder, desk = Places(edit.channel_id).folder, edit.staging / "desk"
    after, changes, refusal = None, list[Change](), None
    try:
        if edit.kind == Edit.Kind.TRIM:
            trimming.trim(edit.channel_id)
        else:
            before = edit.before or _prepare(edit, epoch, Moves(folder, desk))
            try:
                Moves.read(folder, desk).carry_out()
            finally:  # even half an edit must be in the history
                after = take_checkpoint(edit.channel_id)
                changes = changes_between(before, after)
    except Refused as error:
        refusal = error
    except OSError:
        logger.exception("edit=%s failed", edit.id)
        refusal = Refused(Problem.DISK)
    with _confirmed(edit, epoch):
        _end(edit, after, changes, refusal)
    # After a failure, the desk may hold the only copy of what was being moved.
    if not (refusal and edit.before):
        remove_folder(edit.staging)


def _prepare(edit: Edit, epoch: int, moves: Moves) -> Checkpoint:
    before = take_checkpoint(edit.channel_id)
    moves.begin()
    plan(edit, before, moves)
    moves.write_down()
    with _confirmed(edit, epoch):
        before.save()
        edit.before, edit.conflicts = before, edit.conflicts[:MAX_CONFLICTS_NAMED]
        edit.save()
    return before


def _end(
    edit: Edit, after: Checkpoint | None, changes: list[Change], refusal: Refused | None
) -> None:
    if edit.before and after:
        after.save()
        revision = Revision(
            channel_id=edit.channel_id,
            kind=edit.kind,
            ticket_id=edit.ticket_id,
            actor_id=edit.actor_id,
            before=edit.before,
            after=after,
        )
        save_revision(revision, changes)
        if edit.reverts and not refusal:
            note_undone(edit, revision)
        change(edit, revision=revision if revision.id else None)
    if refusal:
        paths = [readable(path) for path in refusal.paths[:MAX_CONFLICTS_NAMED]]
        change(edit, state=Edit.State.REFUSED, problem=refusal.problem, conflicts=paths)
    else:
        change(edit, state=Edit.State.APPLIED)
    leases.vacate(edit.claim)
    leases.release(edit.claim)
    if changes:
        trimming.ask_if_due(edit.channel_id)
    show_queue(edit.channel_id)
    show_undo(edit)
    poke(edit.channel.workspace_id, "files")


@contextmanager
def _confirmed(edit: Edit, epoch: int) -> Iterator[None]:
    with leases.channel_locked(edit.channel_id):
        if not Lease.objects.filter(holder_id=edit.claim_id, epoch=epoch).exists():
            raise leases.LeaseError("Another runner has taken this edit over.")
        yield
