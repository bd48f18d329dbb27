from django.db.models import QuerySet
from django.http import Http404

from channels_app.messages.models import ChannelEvent, Message
from channels_app.rooms.models import Channel


def messages_in(channel: Channel, thread: Message | None = None) -> QuerySet[Message]:
    """A channel's top-level messages, or one thread's replies, with all that drawing them needs."""
    messages = thread.replies.all() if thread else channel.messages.filter(thread=None)
    return messages.select_related("author__user", "newest_card")


def access_root(channel: Channel, root_id: int) -> Message:
    if root := messages_in(channel).filter(id=root_id).first():
        return root
    raise Http404


def events_after(channel_id: int, seq: int) -> QuerySet[ChannelEvent]:
    events = ChannelEvent.objects.filter(channel_id=channel_id, seq__gt=seq).order_by("seq")
    return events.select_related("message__author__user")
