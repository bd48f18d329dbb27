import os
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from channels_app import disk


def receive(content: IO[bytes], place: Path) -> int:
    """Write a new file durably, within the limits on uploads, and return its size.

    After an error, the caller removes what was written.
    """
    if disk.is_nearly_full():
        raise ValidationError(_("The server’s disk is nearly full. Ask an admin to make room."))
    place.parent.mkdir(parents=True, exist_ok=True)
    with place.open("xb") as file:
        while chunk := content.read(2**18):
            if file.tell() + len(chunk) > settings.MAX_UPLOAD_BYTES:
                raise ValidationError(
                    _("A file can be %(limit)s MB at most."),
                    params={"limit": settings.MAX_UPLOAD_BYTES >> 20},
                    code="too_large",
                )
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()
