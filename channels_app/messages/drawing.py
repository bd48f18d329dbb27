"""A message as HTML in the active language. Plain ones are remembered by all that they show."""

from functools import lru_cache
from operator import attrgetter

from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.safestring import SafeString

from channels_app.messages.access import is_known_bare
from channels_app.messages.models import Message

_MAX_REMEMBERED_LENGTH = 2000
_columns = attrgetter(*(each.attname for each in Message._meta.fields if each.name != "data"))


class _Version(tuple[object, ...]):
    """All that a message shows. The message itself only rides along."""

    message: Message


def draw(message: Message) -> SafeString:
    return draw_all([message])[0]


def draw_all(messages: list[Message]) -> list[SafeString]:
    locale = translation.get_language(), timezone.get_current_timezone()
    return [_recall(each, locale) for each in messages]


def _recall(message: Message, locale: object) -> SafeString:
    is_long = len(message.text) + len(message.html) > _MAX_REMEMBERED_LENGTH
    has_card = message.is_card or message.label or message.newest_card_id
    if is_long or has_card or not is_known_bare(message):
        return _draw(message)
    author = message.author
    version = _Version((locale, author.name, author.is_bot, _columns(message)))
    version.message = message
    return _remembered(version)


@lru_cache(maxsize=1000)
def _remembered(version: _Version) -> SafeString:
    return _draw(vars(version).pop("message"))  # or the cache would keep it


def _draw(message: Message) -> SafeString:
    return render_to_string("messages/message.html", {"message": message})
