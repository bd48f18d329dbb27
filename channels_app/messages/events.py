"""Every change to a channel's messages is numbered, under a lock on the channel's row."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from channels_app.accounts.models import Member
from channels_app.compiled import Select, Update, insert
from channels_app.live import hints
from channels_app.messages.models import ChannelEvent, Message
from channels_app.rooms.access import access_channel
from channels_app.rooms.models import Channel


def lock_channel(channel_id: int, actor: Member | None = None) -> Channel:
    """The channel as it is now. It stays locked until the commit, so events commit in order."""
    if actor:
        return access_channel(actor, channel_id, lock=True)
    if channel := _locked.first(channel_id=channel_id):
        return channel
    raise Http404


@Select
def _locked(*, channel_id: int) -> QuerySet[Channel]:
    return Channel.objects.select_for_update(no_key=True).filter(id=channel_id)


def record(change: ChannelEvent.Type, message: Message, locked: Channel) -> None:
    locked.last_seq += 1
    _advance(channel_id=locked.id, seq=locked.last_seq)
    insert(ChannelEvent(channel=locked, seq=locked.last_seq, type=change, message=message))
    if message.is_card and message.thread_id and change in ChannelEvent.CARD_NEWS:
        Message.objects.filter(id=message.thread_id).update(newest_card=message)
    hints.channel_changed(locked.id)


@Update
def _advance(*, channel_id: int, seq: int) -> tuple[QuerySet[Channel], dict[str, Any]]:
    return Channel.objects.filter(id=channel_id), {"last_seq": seq}
