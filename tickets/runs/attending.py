"""One run on its runner's host, from launch to closing. A new runner can take it up anywhere."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.db import connection

from tickets.failures import Failure
from tickets.folders.checkpoints import reopen, take_checkpoint
from tickets.folders.copies import copy_files, copy_for_reader, latest_checkpoint
from tickets.folders.models import Checkpoint
from tickets.folders.places import Places
from tickets.leases.rules import channel_locked
from tickets.rows import change
from tickets.runs.aftermath import KILLED, OUTAGE
from tickets.runs.closing import close_run, revoke_run
from tickets.runs.models import Run
from tickets.wakeups import wake_workers
from workers.launchers.base import Exit, KilledAtStart, Launcher, LaunchError, Sandbox
from workers.protocol import Boot

logger = logging.getLogger(__name__)


def attend(run: Run, boot: Boot | None, launcher: Launcher, door: Path) -> None:
    """`boot` is None for a run that an earlier runner, or an earlier try, began."""
    try:
        if boot:
            _launch(run, boot, launcher, door)
        elif run.handle and run.opening_id is None:
            _open(run, take_checkpoint(run.channel_id))
    except KilledAtStart as error:
        revoke_run(run, KILLED, error.detail)
        return close_run(run, Exit(None))
    except LaunchError as error:
        logger.error("run=%s has no sandbox: %s\n%s", run.id, error.detail, error.fix)
        revoke_run(run, Failure.SANDBOX, error.detail)
        return close_run(run, Exit(None), error.fix)
    except OSError as error:
        revoke_run(run, Failure.FOLDER, str(error))
    if not run.handle:
        # Whatever was launched has no opening checkpoint, so it is never let in and writes nothing.
        revoke_run(run, OUTAGE)
        return close_run(run, Exit(None))
    connection.close()  # the wait can take hours
    close_run(run, launcher.wait(run.handle))
    launcher.remove(run.handle)


def _launch(run: Run, boot: Boot, launcher: Launcher, door: Path) -> None:
    """The checkpoint is taken meanwhile. The worker waits for it before it touches the folder."""
    sandbox = _sandbox(run, boot, door)
    with ThreadPoolExecutor(1) as beside:
        opening = None if run.opening else beside.submit(take_checkpoint, run.channel_id)
        handle = launcher.start(sandbox)
        with channel_locked(run.channel_id):
            run.handle = handle
            run.save(update_fields=["handle", "opening"])
            wake_workers(run.channel_id)
        if opening:
            _open(run, opening.result())


def _sandbox(run: Run, boot: Boot, door: Path) -> Sandbox:
    places = Places(run.channel_id)
    places.prepare(run.ticket_id)
    state = places.state(run.ticket_id)
    for mounted in (places.folder, state):
        reopen(mounted, mounted.stat().st_mode)
    if run.ticket.inherits_id and not any(state.iterdir()):
        copy_files(places.state(run.ticket.inherits_id), state)
    folder = places.folder
    if run.epoch is None:
        # Before any writer there is no checkpoint, and nothing in the folder.
        run.opening = latest_checkpoint(run.channel_id) or Checkpoint.objects.create(
            channel_id=run.channel_id
        )
        folder = copy_for_reader(run.opening, run.id)
    inbox, outbox = places.inbox(run.ticket_id), places.outbox(run.ticket_id)
    return Sandbox(boot, folder, state, places.lock, inbox, outbox, door, places.log(run.id))


def _open(run: Run, opening: Checkpoint) -> None:
    with channel_locked(run.channel_id):
        opening.save()
        change(run, opening=opening)
        wake_workers(run.channel_id)
