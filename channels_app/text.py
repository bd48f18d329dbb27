import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

# PostgreSQL refuses NUL, and half of a surrogate pair cannot be encoded at all.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def validate_storable(text: str) -> None:
    if _UNSTORABLE.search(text):
        raise ValidationError(
            _("This text holds a broken or null character. Remove it and try again."),
            code="unstorable",
        )
