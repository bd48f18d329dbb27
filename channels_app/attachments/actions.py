import os
import re
import shutil
import unicodedata
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.models import Attachment
from channels_app.attachments.previews import draw_preview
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
    erase(Attachment.objects.filter(message=None, created_at__lt=timezone.now() - UNSENT_LIFETIME))
    if shutil.disk_usage(settings.DATA_DIR).free < settings.MIN_FREE_DISK_BYTES:
        raise ValidationError(_("The server’s disk is nearly full. Ask an admin to make room."))
    attachment = Attachment(channel=channel, author=author, name=_fit_name(name))
    attachment.path.parent.mkdir(parents=True, exist_ok=True)
    try:
        attachment.size = _copy(file, attachment)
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


@transaction.atomic
def erase(attachments: QuerySet[Attachment]) -> None:
    if doomed := list(attachments.select_for_update()):
        Attachment.objects.filter(id__in=[each.id for each in doomed]).delete()
        transaction.on_commit(partial(_remove_files, doomed))


def _copy(file: IO[bytes], attachment: Attachment) -> int:
    with attachment.path.open("xb") as stored:
        while chunk := file.read(2**18):
            if stored.tell() + len(chunk) > settings.MAX_UPLOAD_BYTES:
                raise ValidationError(
                    _("A file can be %(limit)s MB at most."),
                    params={"limit": settings.MAX_UPLOAD_BYTES >> 20},
                    code="too_large",
                )
            stored.write(chunk)
        stored.flush()
        os.fsync(stored.fileno())
        return stored.tell()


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
