"""A stretch of a timeline or thread, found by index, so its cost is the same at any depth."""

from dataclasses import dataclass

from channels_app.messages.access import messages_in
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.models import Message
from channels_app.rooms.models import Channel

PAGE_SIZE = 50


@dataclass
class Stretch:
    channel: Channel
    root: Message | None
    messages: list[Message]
    has_earlier: bool = False
    has_later: bool = False

    @property
    def to_agent(self) -> bool:
        return addressed_by_default(self.channel, self.root)


def before(
    channel: Channel, root: Message | None, seq: int | None = None, size: int = PAGE_SIZE
) -> Stretch:
    """With no `seq`, the newest messages."""
    messages = messages_in(channel, root).order_by("-seq")
    found = list((messages if seq is None else messages.filter(seq__lt=seq))[: size + 1])
    return Stretch(channel, root, found[:size][::-1], has_earlier=len(found) > size)


def after(channel: Channel, root: Message | None, seq: int) -> Stretch:
    found = list(messages_in(channel, root).filter(seq__gt=seq).order_by("seq")[: PAGE_SIZE + 1])
    return Stretch(channel, root, found[:PAGE_SIZE], has_later=len(found) > PAGE_SIZE)


def around(channel: Channel, root: Message | None, seq: int | None) -> Stretch:
    if seq is None:
        return before(channel, root)
    earlier, later = before(channel, root, seq, PAGE_SIZE // 2), after(channel, root, seq - 1)
    messages = earlier.messages + later.messages
    return Stretch(channel, root, messages, earlier.has_earlier, later.has_later)
