from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404

from channels_app.messages.models import ChannelEvent, Message, Reaction
from channels_app.rooms.models import Channel


def drawable(messages: QuerySet[Message]) -> QuerySet[Message]:
    """With all that drawing them needs."""
    return messages.select_related("author__user", "newest_card").prefetch_related(*_parts(""))


def messages_in(channel: Channel, thread: Message | None = None) -> QuerySet[Message]:
    """A channel's top-level messages, or one thread's replies."""
    messages = thread.replies.all() if thread else channel.messages.filter(thread=None)
    return drawable(messages.exclude(deleted_at__isnull=False, reply_count=0))


def pins_in(channel: Channel) -> QuerySet[Message]:
    return drawable(channel.messages.filter(pinned_at__isnull=False)).order_by("-pinned_at")


def access_root(channel: Channel, root_id: int) -> Message:
    return get_object_or_404(drawable(channel.messages.filter(thread=None)), id=root_id)


def access_message(channel: Channel, message_id: int) -> Message:
    return get_object_or_404(drawable(channel.messages.all()), id=message_id)


def events_after(channel_id: int, seq: int) -> QuerySet[ChannelEvent]:
    events = ChannelEvent.objects.filter(channel_id=channel_id, seq__gt=seq).order_by("seq")
    return events.select_related("message__author__user").prefetch_related(*_parts("message__"))


def _parts(path: str) -> list["str | Prefetch[str]"]:
    reactions = Reaction.objects.select_related("member__user")
    return [f"{path}attachments", Prefetch(f"{path}reactions", reactions)]
