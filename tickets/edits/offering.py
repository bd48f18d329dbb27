"""An upload that waits its turn reaches running agents through their read-only inbox."""

import posixpath
from collections.abc import Iterable

from tickets.edits.models import Edit
from tickets.edits.queueing import waiting_edits
from tickets.folders.copies import remove_folder
from tickets.folders.names import composed
from tickets.folders.places import Places
from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.states import State
from tickets.prompts import as_material, prompt
from tickets.wakeups import wake_workers
from workers.protocol import INBOX

UPLOADS = "uploads"
MAX_OFFERED_AT_START = 100


def offer_to_running(edit: Edit) -> None:
    if edit.kind == Edit.Kind.UPLOAD:
        for ticket in Ticket.objects.filter(channel_id=edit.channel_id, state=State.RUNNING):
            _offer(ticket, [edit])


def offer_waiting(ticket: Ticket) -> None:
    """As its run starts."""
    uploads = waiting_edits(ticket.channel_id).filter(kind=Edit.Kind.UPLOAD)
    _offer(ticket, uploads[:MAX_OFFERED_AT_START])


def withdraw_offers(ticket: Ticket) -> None:
    """As its run closes. The next one finds them in the folder, or is offered them anew."""
    offers = Places(ticket.channel_id).inbox(ticket.id) / UPLOADS
    if offers.exists():
        notes = ticket.replies.filter(author=None, message=None, steers=False)
        notes.filter(state=Reply.State.QUEUED).delete()
        remove_folder(offers)


def _offer(ticket: Ticket, uploads: Iterable[Edit]) -> None:
    offered = []
    for edit in () if ticket.script else uploads:
        path = composed(edit.path)
        within = f"{UPLOADS}/{edit.key.hex[:8]}/{posixpath.basename(path)}"
        place = Places(ticket.channel_id).inbox(ticket.id) / within
        place.parent.mkdir(parents=True, exist_ok=True)
        place.unlink(missing_ok=True)
        place.hardlink_to(edit.given(0))
        offered.append({"uploaded_as": path, "read_it_at": f"{INBOX}/{within}"})
    if offered:
        # It does not steer, so it calls no finished agent back.
        text = prompt("executor_uploads", material=as_material(offered))
        Reply.objects.create(ticket=ticket, text=text, steers=False)
        wake_workers(ticket.channel_id)
