"""A message as HTML in the active language. Plain ones are remembered by all that they show."""

from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.safestring import SafeString

from channels_app.messages.models import Message

_MAX_REMEMBERED_LENGTH = 2000
_columns = attrgetter(*(each.attname for each in Message._meta.fields if each.name != "data"))


@dataclass(frozen=True)
class _Version:
    shown: tuple[object, ...]
    message: Message = field(compare=False)


def draw(message: Message) -> SafeString:
    is_long = len(message.text) + len(message.html) > _MAX_REMEMBERED_LENGTH
    has_card = message.is_card or message.label or message.newest_card_id
    if is_long or has_card or message.attachments.all() or message.reactions.all():
        return _draw(message)
    locale = translation.get_language(), timezone.get_current_timezone()
    author = message.author.name, message.author.is_bot
    return _remembered(_Version((locale, author, _columns(message)), message))


@lru_cache(maxsize=1000)
def _remembered(version: _Version) -> SafeString:
    return _draw(version.message)


def _draw(message: Message) -> SafeString:
    return render_to_string("messages/message.html", {"message": message})
