"""Asking for an edit. It is accepted at once, and a runner applies it when its turn comes."""

import shutil
from collections.abc import Iterable
from typing import IO, NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.receiving import receive
from channels_app.messages.pace import count_action
from channels_app.rooms.access import access_channel, refuse_if_archived
from channels_app.rooms.models import Channel
from tickets.edits.models import Edit
from tickets.edits.offering import offer_to_running
from tickets.edits.queueing import enqueue
from tickets.folders.names import check_inside, check_new
from tickets.folders.store import PLAIN
from tickets.leases.rules import channel_locked
from tickets.lifecycle.history import audit
from tickets.policy.rules import Rules
from tickets.text import storable


class NewFile(NamedTuple):
    content: IO[bytes]
    mode: str = PLAIN  # as git writes it


def upload_file(
    actor: Member, channel_id: int, path: str, content: IO[bytes], *, keep_both: bool = False
) -> Edit:
    edit = _by_hand(actor, channel_id, Edit.Kind.UPLOAD, path)
    check_new(path)
    edit.gives_way = keep_both
    return _accept(edit, [(path, NewFile(content))])


def rename_file(actor: Member, channel_id: int, path: str, target: str) -> Edit:
    """A file or a folder. It never replaces anything."""
    edit = _by_hand(actor, channel_id, Edit.Kind.RENAME, path)
    check_new(target)
    edit.target = target
    return _accept(edit)


def delete_file(actor: Member, channel_id: int, path: str) -> Edit:
    return _accept(_by_hand(actor, channel_id, Edit.Kind.DELETE, path))


def lay_over(
    channel: Channel,
    files: Iterable[tuple[str, NewFile | None]],
    *,
    actor: Member | None,
    note: str,
) -> Edit:
    """Write these files and delete those with None, all or nothing. The caller checks rights."""
    edit = Edit(channel=channel, kind=Edit.Kind.LAY, actor=actor, note=storable(note, 200))
    return _accept(edit, files)


def require_editor(actor: Member, channel: Channel) -> None:
    if not Rules(channel).may_delegate(actor):
        raise PermissionDenied(_("You may not change this channel's files. Ask someone who may."))
    refuse_if_archived(actor, channel)


def _by_hand(actor: Member, channel_id: int, kind: Edit.Kind, path: str) -> Edit:
    channel = access_channel(actor, channel_id)
    require_editor(actor, channel)
    check_inside(path)
    count_action(actor)
    return Edit(channel=channel, kind=kind, actor=actor, path=path)


def _accept(edit: Edit, files: Iterable[tuple[str, NewFile | None]] = ()) -> Edit:
    try:
        for number, (path, new) in enumerate(files):
            check_new(path)
            if new:
                receive(new.content, edit.given(number))
                edit.given(number).chmod(0o644)  # an agent may read it as another user
            edit.files.append([path, new.mode if new else ""])
        with channel_locked(edit.channel_id):
            enqueue(edit)
            if edit.actor:
                asked = {"edit": edit.id, "path": edit.path or edit.note}
                audit(edit.actor, f"{edit.kind}_asked", channel_id=edit.channel_id, **asked)
            offer_to_running(edit)
    except BaseException:
        shutil.rmtree(edit.staging, ignore_errors=True)
        raise
    return edit
