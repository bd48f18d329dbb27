"""At most one run writes a channel's folder. A row alone cannot stop a process, hence these rules:

1. Every writer holds a kernel lock on the folder's lock file (workers.worker).
2. It takes the lock, then has its epoch confirmed, then writes (runs.socket).
3. Expiry ends a run, never the ticket's hold: `revoke` leaves the holder as it is.
4. A run closes in one order: `revoke`, confirm the sandbox gone, checkpoint, `vacate`. Until then
   `admit_writer` and `release` refuse (runs.closing).
5. A worker saves its result before sending it, and closing a run reads it (runs.closing).
6. A hold is given up only in the transaction that finds nothing left to do under it: every
   function here runs inside `channel_locked`, which posting a message takes too.
7. The lease comes first, then a worker slot: only a holder is offered one (runs.starting).
8. A slot is a run, and no run waits for another's slot (runs.starting).
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from channels_app.rooms.models import Channel
from tickets.leases.models import Claim, Lease
from tickets.wakeups import wake_runners, wake_workers


class LeaseError(Exception):
    """A move that would let two writers overlap."""


@contextmanager
def channel_locked(channel_id: int) -> Iterator[None]:
    """One lock for a channel's queue, tickets and messages, so there is no order to get wrong."""
    with transaction.atomic():
        Channel.objects.select_for_update(no_key=True).values_list("id").get(id=channel_id)
        yield


def queue(channel_id: int) -> QuerySet[Claim]:
    """The open claims, in order. The holder, if there is one, is the first."""
    claims = Claim.objects.filter(channel_id=channel_id)
    return claims.exclude(state=Claim.State.RELEASED).order_by("id")


def ask(channel_id: int, round_id: int | None = None) -> Claim:
    Lease.objects.get_or_create(channel_id=channel_id)
    return Claim.objects.create(channel_id=channel_id, round_id=round_id, state=Claim.State.PENDING)


def make_ready(claim: Claim) -> None:
    Claim.objects.filter(id=claim.id, state=Claim.State.PENDING).update(state=Claim.State.READY)
    _pass_on(claim.channel_id)


def release(claim: Claim) -> None:
    held = Lease.objects.filter(holder=claim)
    if held.filter(occupied=True).exists():
        raise LeaseError("The writer is not confirmed gone.")
    held.update(holder=None)
    Claim.objects.filter(id=claim.id).update(state=Claim.State.RELEASED)
    _pass_on(claim.channel_id)


def admit_writer(claim: Claim) -> int:
    """Return the epoch under which one new writer may work."""
    held = Lease.objects.filter(holder=claim)
    if not held.filter(occupied=False).update(occupied=True, epoch=F("epoch") + 1):
        raise LeaseError("The claim does not hold the lease, or its last writer is not gone.")
    return held.get().epoch


def revoke(claim: Claim) -> None:
    """From this commit on, nothing from the claim's writer is accepted."""
    if Lease.objects.filter(holder=claim, occupied=True).update(epoch=F("epoch") + 1):
        wake_workers(claim.channel_id)
        wake_runners()


def vacate(claim: Claim) -> None:
    """Only after a runner on the writer's host has confirmed that it is gone."""
    Lease.objects.filter(holder=claim).update(occupied=False, epoch=F("epoch") + 1)


def _pass_on(channel_id: int) -> None:
    first = queue(channel_id).first()
    free = Lease.objects.filter(channel_id=channel_id, holder=None)
    if first and first.state == Claim.State.READY and free.update(holder=first):
        Claim.objects.filter(id=first.id).update(granted_at=Now())
        wake_runners()
