"""A stretch of a timeline or thread, found by index, so its cost is the same at any depth."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.messages.access import fetch_parts, noting_parts, posted_in, shown_in
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.drawing import draw_all
from channels_app.messages.models import Message
from channels_app.rooms.models import Channel

PAGE_SIZE = 50
_BEYOND_ALL = 2**63 - 1


@dataclass
class Stretch:
    channel: Channel
    root: Message | None
    messages: list[Message]
    has_earlier: bool = False
    has_later: bool = False

    @property
    def drawn(self) -> SafeString:
        return SafeString("".join(draw_all(self.messages)))

    @property
    def to_agent(self) -> bool:
        return addressed_by_default(self.channel, self.root)


def before(
    channel: Channel, root: Message | None, seq: int | None = None, size: int = PAGE_SIZE
) -> Stretch:
    """With no `seq`, the newest messages."""
    found = _read(channel, root, _BEYOND_ALL if seq is None else seq, size + 1, backwards=True)
    return Stretch(channel, root, found[:size][::-1], has_earlier=len(found) > size)


def after(channel: Channel, root: Message | None, seq: int) -> Stretch:
    found = _read(channel, root, seq, PAGE_SIZE + 1, backwards=False)
    return Stretch(channel, root, found[:PAGE_SIZE], has_later=len(found) > PAGE_SIZE)


def around(channel: Channel, root: Message | None, seq: int | None) -> Stretch:
    if seq is None:
        return before(channel, root)
    earlier, later = before(channel, root, seq, PAGE_SIZE // 2), after(channel, root, seq - 1)
    messages = earlier.messages + later.messages
    return Stretch(channel, root, messages, earlier.has_earlier, later.has_later)


def _read(
    channel: Channel, root: Message | None, seq: int, size: int, *, backwards: bool
) -> list[Message]:
    root_id = root.id if root else 0
    found = _beside(bool(root), backwards, size, channel_id=channel.id, root_id=root_id, seq=seq)
    if found:
        _give_authors(found, channel.id, root_id)
    fetch_parts([(each, each.has_parts) for each in found])
    return found


@Select
def _beside(
    in_thread: bool, backwards: bool, size: int, *, channel_id: int, root_id: int, seq: int
) -> QuerySet[Any]:
    shown = shown_in(channel_id, root_id if in_thread else None)
    messages = noting_parts(shown.select_related("newest_card"), "id")
    if backwards:
        return messages.filter(seq__lt=seq).order_by("-seq")[:size]
    return messages.filter(seq__gt=seq).order_by("seq")[:size]


def _give_authors(messages: list[Message], channel_id: int, root_id: int) -> None:
    """A few people wrote them all, so each is read once and not with every message."""
    low, high = sorted([messages[0].seq, messages[-1].seq])
    found = _authors(bool(root_id), channel_id=channel_id, root_id=root_id, low=low, high=high)
    authors = {each.id: each for each in found}
    for message in messages:
        message.author = authors[message.author_id]


@Select
def _authors(
    in_thread: bool, *, channel_id: int, root_id: int, low: int, high: int
) -> QuerySet[Member]:
    stretch = posted_in(channel_id, root_id if in_thread else None).filter(seq__range=(low, high))
    everyone = Member.objects.select_related(None).select_related("user")
    return everyone.filter(id__in=stretch.values("author"))
