import os
import re
import unicodedata
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import IO

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.models import Attachment
from channels_app.attachments.previews import draw_preview
from channels_app.attachments.receiving import receive
from channels_app.messages.models import Message
from channels_app.messages.pace import count_action
from channels_app.rooms.access import access_channel, refuse_if_archived
from channels_app.rooms.models import Channel

MAX_PER_MESSAGE = 20
MAX_NAME_BYTES = 200
UNSENT_LIFETIME = timedelta(days=7)

# Separators, control characters, and marks that reverse text to disguise an extension.
_UNFIT_FOR_A_NAME = re.compile("[/\\\\\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def store_attachment(author: Member, channel: Channel, name: str, file: IO[bytes]) -> Attachment:
    """Keep the rest of an open file, to be sent with `post_message`."""
    refuse_if_archived(author, access_channel(author, channel.id))
    count_action(author)
    # What the agent hands in waits for its task's result, however long that takes.
    erase(long_unsent().exclude(author__user=None))
    attachment = Attachment(channel=channel, author=author, name=_fit_name(name))
    try:
        attachment.size = receive(file, attachment.path)
        if size := draw_preview(attachment.path, attachment.preview_path):
            attachment.preview_width, attachment.preview_height = size
        attachment.save()
    except BaseException:
        _remove_files([attachment])
        raise
    return attachment


def attach(message: Message, attachments: Iterable[Attachment]) -> None:
    ids = {attachment.id for attachment in attachments}
    if len(ids) > MAX_PER_MESSAGE:
        raise ValidationError(
            _("A message can have %(limit)s files at most. Send them in parts."),
            params={"limit": MAX_PER_MESSAGE},
        )
    unsent = Attachment.objects.filter(
        id__in=ids, message=None, author=message.author, channel_id=message.channel_id
    )
    if ids and unsent.update(message=message) != len(ids):
        raise ValidationError(_("A file is no longer available. Attach it again."))


def long_unsent() -> QuerySet[Attachment]:
    return Attachment.objects.filter(message=None, created_at__lt=timezone.now() - UNSENT_LIFETIME)


@transaction.atomic
def erase(attachments: QuerySet[Attachment]) -> None:
    if doomed := list(attachments.select_for_update()):
        Attachment.objects.filter(id__in=[each.id for each in doomed]).delete()
        transaction.on_commit(partial(_remove_files, doomed))


def _remove_files(attachments: list[Attachment]) -> None:
    for attachment in attachments:
        attachment.path.unlink(missing_ok=True)
        attachment.preview_path.unlink(missing_ok=True)


def _fit_name(name: str) -> str:
    """Composed, as a Mac's names are not, and fit to be a file's name anywhere."""
    name = _UNFIT_FOR_A_NAME.sub("_", unicodedata.normalize("NFC", name)).strip()
    if not name.strip("."):
        return "file"
    stem, extension = os.path.splitext(name)
    room = MAX_NAME_BYTES - len(extension[:20].encode())
    return stem.encode()[:room].decode(errors="ignore") + extension[:20]
