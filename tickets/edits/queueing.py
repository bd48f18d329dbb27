from django.db.models import QuerySet

from channels_app.live.hints import poke
from tickets.edits.models import Edit
from tickets.leases import rules as leases


def enqueue(edit: Edit) -> None:
    """Inside `channel_locked`."""
    edit.claim = leases.ask(edit.channel_id)
    edit.save()
    leases.make_ready(edit.claim)
    poke(edit.channel.workspace_id, "files")


def waiting_edits(channel_id: int) -> QuerySet[Edit]:
    return Edit.objects.filter(channel_id=channel_id, state=Edit.State.WAITING).order_by("id")
