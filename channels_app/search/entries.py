"""Entries are written in the transaction of their message, so search is never behind."""

from typing import Any

from channels_app.compiled import insert
from channels_app.messages.models import PLAIN, Message
from channels_app.search.models import SearchEntry
from channels_app.search.plain_text import plain_text
from channels_app.search.terms import fold, label, terms_of_text

SEARCHED_KINDS = (PLAIN, "result")
# Each entry is labelled with its stretch of message ids at these scales, which lets a search
# ask the index for recent matches alone.
STRETCHES = (2**9, 2**12, 2**15, 2**18)


def stretch_label(size: int, message_id: int) -> str:
    return label(str(size), message_id // size)


def searched_text(message: Message) -> str:
    return " ".join([plain_text(message), *(each.name for each in message.attachments.all())])


def entry_for(message: Message) -> SearchEntry:
    folded = fold(searched_text(message))
    labels = [
        label("in", message.channel_id),
        label("by", message.author_id),
        label("is", message.kind),
        *(stretch_label(size, message.id) for size in STRETCHES),
    ]
    terms = " ".join([*labels, *terms_of_text(folded)])
    return SearchEntry(
        message=message, terms=terms, folded_text=folded, created_at=message.created_at
    )


def add(message: Message, **_signal: Any) -> None:
    if message.kind in SEARCHED_KINDS:
        insert(entry_for(message))


def renew(message: Message, **_signal: Any) -> None:
    remove(message)
    add(message)


def remove(message: Message, **_signal: Any) -> None:
    SearchEntry.objects.filter(message=message).delete()
