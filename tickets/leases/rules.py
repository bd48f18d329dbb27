"""At most one run writes a channel's folder. A row alone cannot stop a process, hence these rules:

1. Every writer holds a kernel lock on the folder's lock file (workers.worker).
2. It takes the lock, then has its epoch confirmed, then writes (runs.socket).
3. Expiry ends a run, never the ticket's hold: `revoke` leaves the holder as it is.
4. A run closes in one order: `revoke`, confirm the sandbox gone, checkpoint, `vacate`. Until then
   `admit_writer` and `release` refuse (runs.closing).
5. A worker saves its result before sending it, and closing a run reads it (runs.closing).
6. A ticket parks only if no reply is unused, checked inside `channel_locked`, which posting a
   message takes too (lifecycle.waiting).
7. The lease comes first, then a worker slot: only a holder is offered one (runs.starting).
8. A parent's run ends before its children start, so they have its slot and any free one. They
   cannot start children of their own (runs.tools).
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.db.models.functions import Now

from channels_app.compiled import Select, where
from channels_app.messages.events import lock_channel
from tickets.leases.models import Claim, Lease
from tickets.wakeups import wake_runners


class LeaseError(Exception):
    """A move that would let two writers overlap."""


@contextmanager
def channel_locked(channel_id: int) -> Iterator[None]:
    """One lock for a channel's queue, tickets and messages, so there is no order to get wrong."""
    with transaction.atomic():
        lock_channel(channel_id)
        yield


def line(channel_id: int, length: int) -> tuple[int | None, list[int]]:
    """The holding claim's id, and those of the next ones in line."""
    holder = next((lease.holder_id for lease in where(Lease, channel=channel_id)), None)
    behind = [each.id for each in _front(length + 1, channel_id=channel_id) if each.id != holder]
    return holder, behind[:length]


def ask(channel_id: int, round_id: int | None = None) -> Claim:
    if not where(Lease, channel=channel_id):
        Lease.objects.create(channel_id=channel_id)
    rank = (_last_rank.first(channel_id=channel_id) or 0) + 1
    return Claim.objects.create(
        channel_id=channel_id, round_id=round_id, state=Claim.State.PENDING, rank=rank
    )


def make_ready(claim: Claim, at_front: bool = False) -> None:
    unreleased = _unreleased(claim.channel_id)
    rank = unreleased.aggregate(first=Min("rank"))["first"] - 1 if at_front else F("rank")
    unreleased.filter(id=claim.id).update(state=Claim.State.READY, rank=rank)
    _pass_on(claim.channel_id)


def set_aside(claim: Claim) -> None:
    _give_up(claim, Claim.State.ASIDE)


def release(claim: Claim) -> None:
    _give_up(claim, Claim.State.RELEASED)


def rejoin(channel_id: int, round_id: int) -> Claim:
    """For a round that began by only reading: a place at the back, unless it has one."""
    claims = Claim.objects.filter(round_id=round_id)
    claims.filter(state=Claim.State.RELEASED).delete()
    return claims.first() or ask(channel_id, round_id)


def admit_writer(claim: Claim) -> int:
    """Return the epoch under which one new writer may work."""
    held = Lease.objects.filter(holder=claim)
    if not held.filter(occupied=False).update(occupied=True, epoch=F("epoch") + 1):
        raise LeaseError("The claim does not hold the lease, or its last writer is not gone.")
    return where(Lease, holder=claim.id)[0].epoch


def revoke(claim: Claim) -> None:
    """From this commit on, nothing from the claim's writer is accepted."""
    Lease.objects.filter(holder=claim, occupied=True).update(epoch=F("epoch") + 1)


def vacate(claim: Claim) -> None:
    """Only after a runner on the writer's host has confirmed that it is gone."""
    Lease.objects.filter(holder=claim).update(occupied=False, epoch=F("epoch") + 1)


def _unreleased(channel_id: int) -> QuerySet[Claim]:
    return Claim.objects.filter(channel_id=channel_id).exclude(state=Claim.State.RELEASED)


@Select
def _last_rank(*, channel_id: int) -> QuerySet[Claim, int]:
    return _unreleased(channel_id).order_by("-rank").values_list("rank", flat=True)[:1]


@Select
def _front(length: int, *, channel_id: int) -> QuerySet[Claim]:
    return _unreleased(channel_id).exclude(state=Claim.State.ASIDE).order_by("rank")[:length]


def _give_up(claim: Claim, state: Claim.State) -> None:
    held = Lease.objects.filter(holder=claim)
    if held.filter(occupied=True).exists():
        raise LeaseError("The writer is not confirmed gone.")
    held.update(holder=None)
    _unreleased(claim.channel_id).filter(id=claim.id).update(state=state)
    _pass_on(claim.channel_id)


def _pass_on(channel_id: int) -> None:
    first = _front.first(1, channel_id=channel_id)
    free = Lease.objects.filter(channel_id=channel_id, holder=None)
    if first and first.state == Claim.State.READY and free.update(holder=first):
        Claim.objects.filter(id=first.id).update(granted_at=Now())
        wake_runners()
