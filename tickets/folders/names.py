"""Paths that people give. A Mac spells a Korean name decomposed, and Windows composed."""

import os
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tickets.folders.reading import MAX_PATH_BYTES, opened_folder, status_of

MAX_NAME_BYTES = 240  # leaves room for a number

# Control characters, and marks that reverse text to disguise an extension.
_UNFIT = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def readable(path: str | bytes) -> str:
    """A name on disk need not be text."""
    return os.fsencode(path).decode(errors="backslashreplace")


def check_inside(path: str) -> None:
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValidationError(_("Give a path inside the folder, such as reports/May.xlsx."))


def check_new(path: str) -> None:
    check_inside(path)
    if _UNFIT.search(path) or ".git" in path.lower().split("/"):
        raise ValidationError(_("A name cannot be .git or hold control characters."))
    names = composed(path).encode().split(b"/")
    if len(path.encode()) > MAX_PATH_BYTES or max(map(len, names)) > MAX_NAME_BYTES:
        raise ValidationError(_("This name is too long. Shorten it and try again."))


def on_disk(root: Path, path: str) -> str:
    """The path as the folder spells it. What does not exist yet is composed."""
    spelled: list[str] = []
    wanted = path.split("/")
    with suppress(OSError, ValueError):
        for name in wanted:
            if not status_of(root, "/".join([*spelled, name])):
                with opened_folder(root, spelled) as folder:
                    names = {composed(readable(each)): each for each in os.listdir(folder)}
                name = names.get(composed(name), composed(name))
            spelled.append(name)
    return "/".join([*spelled, *map(composed, wanted[len(spelled) :])])


def unused(root: Path, path: str) -> str:
    stem, extension = os.path.splitext(path)
    names = (path if number == 1 else f"{stem} ({number}){extension}" for number in count(1))
    return next(each for each in (on_disk(root, n) for n in names) if not status_of(root, each))
