"""A channel's history may take only so much disk beyond the folder itself. The oldest goes."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Now

from tickets.edits.models import Edit
from tickets.edits.queueing import enqueue, waiting_edits
from tickets.folders.copies import latest_checkpoint
from tickets.folders.models import Checkpoint, Revision
from tickets.folders.store import Store

# So that it is not due again with the very next change.
TRIMMED_TO = 3 / 4


def ask_if_due(channel_id: int) -> None:
    """Inside `channel_locked`. It queues, since no checkpoint may be taken while objects go."""
    kept = _kept(channel_id)
    is_due = kept.aggregate(all=Sum("weight", default=0))["all"] > settings.HISTORY_BYTES
    if is_due and kept.count() > 1 and not waiting_edits(channel_id).filter(kind=Edit.Kind.TRIM):
        enqueue(Edit(channel_id=channel_id, kind=Edit.Kind.TRIM))


def trim(channel_id: int) -> None:
    """The newest revision stays whatever it weighs, so the last change can always be undone."""
    room = settings.HISTORY_BYTES * TRIMMED_TO
    newest_first = _kept(channel_id).order_by("-id").values_list("id", "weight")
    for position, (revision_id, weight) in enumerate(newest_first):
        room -= weight
        if position and room < 0:
            with transaction.atomic():
                _kept(channel_id).filter(id__lte=revision_id).update(forgotten=True)
            break
    trees = {
        tree
        for pair in _kept(channel_id).values_list("before__tree", "after__tree")
        for tree in pair
    }
    shared = Checkpoint.objects.filter(
        channel_id=channel_id, shares__expires_at__gt=Now(), shares__revoked_at=None
    )
    trees.update(shared.values_list("tree", flat=True))
    if latest := latest_checkpoint(channel_id):
        Store(channel_id).keep_only(trees | {latest.tree})


def _kept(channel_id: int) -> QuerySet[Revision]:
    return Revision.objects.filter(channel_id=channel_id, forgotten=False)
