from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet, prefetch_related_objects
from django.shortcuts import get_object_or_404

from channels_app.attachments.models import Attachment
from channels_app.messages.models import ChannelEvent, Message, Reaction
from channels_app.rooms.models import Channel

_NO_PARTS = {"attachments": Attachment.objects.none(), "reactions": Reaction.objects.none()}
for _nothing in _NO_PARTS.values():
    _nothing._result_cache = []


def drawable(messages: QuerySet[Message]) -> QuerySet[Message]:
    """With all that drawing them needs."""
    return messages.select_related("author__user", "newest_card").prefetch_related(*_parts(""))


def messages_in(channel: Channel, thread: Message | None = None) -> QuerySet[Message]:
    """A channel's top-level messages, or one thread's replies."""
    return drawable(shown_in(channel.id, thread.id if thread else None))


def posted_in(channel_id: int, root_id: int | None) -> QuerySet[Message]:
    place = {"channel": channel_id, "thread": None} if root_id is None else {"thread": root_id}
    return Message.objects.filter(**place)


def shown_in(channel_id: int, root_id: int | None) -> QuerySet[Message]:
    return posted_in(channel_id, root_id).exclude(deleted_at__isnull=False, reply_count=0)


def pins_in(channel: Channel) -> QuerySet[Message]:
    return drawable(channel.messages.filter(pinned_at__isnull=False)).order_by("-pinned_at")


def access_root(channel: Channel, root_id: int) -> Message:
    return get_object_or_404(drawable(channel.messages.filter(thread=None)), id=root_id)


def access_message(channel: Channel, message_id: int) -> Message:
    return get_object_or_404(drawable(channel.messages.all()), id=message_id)


def events_after(channel_id: int, seq: int) -> QuerySet[ChannelEvent]:
    events = ChannelEvent.objects.filter(channel_id=channel_id, seq__gt=seq).order_by("seq")
    return events.select_related("message__author__user").prefetch_related(*_parts("message__"))


def noting_parts(rows: QuerySet[Any], message_id: str) -> QuerySet[Any]:
    """Each with `has_parts`: whether its message has files or reactions, which few have."""
    files, reactions = (
        Exists(part.objects.filter(message=OuterRef(message_id))) for part in (Attachment, Reaction)
    )
    noted: QuerySet[Any] = rows.prefetch_related(None).annotate(has_parts=files | reactions)
    return noted


def fetch_parts(noted: list[tuple[Message, bool]]) -> None:
    for message, has_parts in noted:
        if not has_parts:
            mark_bare(message)
    prefetch_related_objects([message for message, has_parts in noted if has_parts], *_parts(""))


def mark_bare(message: Message) -> None:
    """It has neither files nor reactions, so until it is read again nobody need ask."""
    vars(message)["_prefetched_objects_cache"] = dict(_NO_PARTS)


def is_known_bare(message: Message) -> bool:
    return vars(message).get("_prefetched_objects_cache") == _NO_PARTS


def _parts(path: str) -> list["str | Prefetch[str]"]:
    reactions = Reaction.objects.select_related("member__user")
    return [f"{path}attachments", Prefetch(f"{path}reactions", reactions)]
