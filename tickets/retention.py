"""Forgetting what is long past: tickets' logs, engine state and superseded files, and sign-ins."""

import time
import uuid
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from channels_app.accounts.sessions import SessionStore
from channels_app.attachments.actions import erase, long_unsent
from channels_app.attachments.models import Attachment
from tickets.clock import from_now
from tickets.folders.copies import remove_folder
from tickets.folders.places import Places
from tickets.leases.rules import channel_locked
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.states import OPEN
from tickets.locks import held
from tickets.runs.models import Run, RunEvent

DAY = 86400
EVERY_SECONDS = 3600


def forget_when_due() -> None:
    mark = settings.DATA_DIR / "locks/retention-done"
    with held("retention", wait=False) as free:
        if free and not (mark.exists() and time.time() - mark.stat().st_mtime < EVERY_SECONDS):
            mark.touch()
            forget()


def forget() -> None:
    """A ticket can be reopened, so each is looked at again under its channel's lock."""
    trash = settings.DATA_DIR / "trash"
    trash.mkdir(exist_ok=True)

    old = _ended_before(settings.KEEP_LOGS_DAYS)
    logged = old.filter(Exists(RunEvent.objects.filter(run__ticket=OuterRef("id"))))
    for ticket_id, channel_id in logged.values_list("id", "channel_id"):
        with channel_locked(channel_id):
            RunEvent.objects.filter(run__ticket__in=old.filter(id=ticket_id)).delete()
    for run_id, channel_id in Run.objects.filter(ticket__in=old).values_list("id", "channel_id"):
        Places(channel_id).log(run_id).unlink(missing_ok=True)

    old = _ended_before(settings.KEEP_ENGINE_STATE_DAYS)
    for ticket_id, channel_id in old.values_list("id", "channel_id"):
        state = Places(channel_id).state(ticket_id)
        if state.exists():
            with channel_locked(channel_id):
                if old.filter(id=ticket_id).exists():
                    state.chmod(0o700)  # a folder must be writable to be moved
                    state.rename(trash / uuid.uuid4().hex)
    remove_folder(trash)
    SessionStore.clear_expired()

    # Such as a file that a later run of the same round handed in again.
    awaited = Round.objects.filter(ended_at=None).values_list("handed_in", flat=True)
    erase(long_unsent().exclude(id__in=[id for files in awaited for id in files.values()]))


def forget_attachment(instance: Attachment, **_: object) -> None:
    """A deleted file's links in tickets' inboxes would keep its bytes, and show them to agents."""
    for link in (Places(instance.channel_id).home / "inbox").glob(f"*/{instance.id}"):
        transaction.on_commit(partial(remove_folder, link))


def _ended_before(days: int) -> QuerySet[Ticket]:
    """0 days keeps everything."""
    ended = Ticket.objects.exclude(state__in=OPEN) if days else Ticket.objects.none()
    return ended.exclude(rounds__ended_at__gt=from_now(-days * DAY))
