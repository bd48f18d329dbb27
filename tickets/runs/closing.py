"""Every run closes here, in one order, after its runner has seen the sandbox gone."""

import logging
from datetime import datetime

import msgspec
from django.db.models import Max, Min, Q
from django.utils import timezone

from channels_app.attachments.actions import MAX_PER_MESSAGE
from tickets.edits import trimming
from tickets.edits.offering import withdraw_offers
from tickets.failures import Failure
from tickets.folders import checkpoints
from tickets.folders.copies import remove_folder
from tickets.folders.models import Change, Checkpoint, Revision
from tickets.folders.places import Places
from tickets.folders.reading import open_file
from tickets.folders.revisions import save_revision
from tickets.leases import rules as leases
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.rows import change
from tickets.runs.aftermath import decide_next
from tickets.runs.events import Numbered, end_run, record_event
from tickets.runs.expiry import seconds_at_work
from tickets.runs.models import Run, still_live
from tickets.runs.outbox import collect_outbox
from workers import protocol
from workers.launchers.base import Exit

logger = logging.getLogger(__name__)

MAX_LEFT_OUT_SHOWN = 20


def revoke_run(known: Run, ending: str = "", text: str = "") -> None:
    with ticket_locked(known.ticket_id, known.channel_id) as ticket:
        if run := still_live.first(run_id=known.id):
            end_run(ticket, run, ending, text)


def close_run(known: Run, exit: Exit, fix: str = "") -> None:
    """Safe to repeat after a crash: nothing counts until the one transaction at the end."""
    revoke_run(known)
    run = Run.objects.select_related("opening").get(id=known.id)
    farewell = _farewell(run)
    closing, changes, trouble = None, list[Change](), ""
    handed_in, left = dict[str, int](), list[str]()
    try:
        if run.epoch is None:
            remove_folder(Places(run.channel_id).copy(run.id))
            handed_in, left = collect_outbox(run)
        elif run.opening:
            closing = checkpoints.take_checkpoint(run.channel_id)
            changes = checkpoints.changes_between(run.opening, closing)
    except OSError as error:
        logger.exception("run=%s has no closing checkpoint", run.id)
        closing, trouble = None, str(error)

    with ticket_locked(run.ticket_id, run.channel_id) as ticket:
        if not Run.objects.open().filter(id=run.id).exists():
            return
        for numbered in farewell:
            record_event(ticket, run, numbered)
        if trouble:
            change(run, ending=Failure.FOLDER, ending_text=trouble)
        if run.opening and closing:
            closing.save()
            _keep_changes(ticket, run.opening, closing, changes)
        now = timezone.now()
        if ticket.parent:
            _spend_parents_time(ticket.parent, run, now)
        change(run, closing=closing, closed_at=now, exit_status=exit.status)
        round = ticket.round
        seconds = round.seconds_run + seconds_at_work(run, now)
        change(round, seconds_run=seconds, loop=None, unconfirmed=False)
        if run.epoch is None:
            files = list((round.handed_in | handed_in).items())
            change(round, handed_in=dict(files[-MAX_PER_MESSAGE:]))
            change(ticket, left_out=[*left, *dict(files[:-MAX_PER_MESSAGE])])
        else:
            leases.vacate(ticket.claim)
        withdraw_offers(ticket)
        decide_next(ticket, run, exit, fix)
        # Before the commit, so that the ticket's next run is given a new one.
        remove_folder(Places(run.channel_id).outbox(ticket.id))
    logger.info("ticket=%s run=%s closed: %s", run.ticket_id, run.id, run.ending)


def _spend_parents_time(parent: Ticket, run: Run, now: datetime) -> None:
    """Before a child's run is closed. Time in which several children ran counts once."""
    known = Run.objects.filter(ticket__parent=parent).aggregate(
        first_open=Min("created_at", filter=Q(closed_at=None)), last_closed=Max("closed_at")
    )
    since = max(filter(None, known.values()))
    outage = (now - run.created_at).total_seconds() - seconds_at_work(run, now)
    seconds = max(0, (now - since).total_seconds() - outage)
    change(parent.round, seconds_run=parent.round.seconds_run + seconds)


def _keep_changes(
    ticket: Ticket, opening: Checkpoint, closing: Checkpoint, changes: list[Change]
) -> None:
    ticket = ticket.root
    revision = Revision(
        channel_id=ticket.channel_id,
        kind=Revision.Kind.RUN,
        ticket=ticket,
        before=opening,
        after=closing,
    )
    save_revision(revision, changes)
    if changes:
        trimming.ask_if_due(ticket.channel_id)
    large = ticket.changed_large_files or checkpoints.large_files_differ(opening, closing)
    change(
        ticket, left_out=sorted(closing.left_out)[:MAX_LEFT_OUT_SHOWN], changed_large_files=large
    )


def _farewell(run: Run) -> list[Numbered]:
    """What the worker could not get acknowledged, its result among it."""
    state = Places(run.channel_id).state(run.ticket_id)
    try:
        with open_file(state, protocol.farewell_file(run.id)) as file:
            return msgspec.json.decode(file.read(protocol.MAX_FAREWELL_BYTES), type=list[Numbered])
    except (OSError, msgspec.DecodeError, RecursionError):
        return []
