"""What a person has not read: a cursor for each channel joined and for each thread followed.

Counts are taken from the messages beyond a cursor, so nothing but a message that is still there
to be read can keep a badge alight.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import IntegerField, OuterRef, QuerySet, Subquery

from channels_app.accounts.models import Member
from channels_app.compiled import Select, Update, where
from channels_app.live import hints
from channels_app.messages.events import lock_channel
from channels_app.messages.models import Message, ThreadFollower
from channels_app.rooms.access import admitted_to
from channels_app.rooms.models import Channel, ChannelMember

# Counting stops here, so that a long absence costs no more than a short one.
MAX_COUNT = 100


@dataclass
class Unread:
    channel: int
    read_seq: int
    messages: int
    mentioned: bool
    muted: bool
    # For each followed thread with news, by its root's id, how many replies.
    threads: dict[int, int] = field(default_factory=dict)


class _Count(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) AS counted)"
    output_field = IntegerField()


def _beyond_cursor(messages: QuerySet[Message]) -> _Count:
    # In the index's order, or PostgreSQL may hope to meet enough of them in a scan of the table.
    fresh = messages.filter(seq__gt=OuterRef("read_seq"), deleted_at=None).order_by("seq")
    return _Count(fresh.values("id")[:MAX_COUNT])


def unread_of(member: Member) -> list[Unread]:
    """One entry for each channel in the member's sidebar."""
    by_channel = {
        channel_id: Unread(channel_id, read_seq, news, news > 0 and mention_seq > read_seq, muted)
        for channel_id, read_seq, mention_seq, muted, news in _in_channels(member_id=member.id)
    }
    for channel_id, root_id, count in _in_threads(member_id=member.id):
        if count and channel_id in by_channel:
            by_channel[channel_id].threads[root_id] = count
    return list(by_channel.values())


@Select
def _in_channels(*, member_id: int) -> QuerySet[Any, Any]:
    news = _beyond_cursor(Message.objects.filter(channel=OuterRef("channel"), thread=None))
    places = ChannelMember.objects.filter(member=member_id, channel__archived_at=None)
    return places.order_by("channel").values_list(
        "channel", "read_seq", "mention_seq", "muted", news
    )


@Select
def _in_threads(*, member_id: int) -> QuerySet[Any, Any]:
    news = _beyond_cursor(Message.objects.filter(thread=OuterRef("root")))
    followed = ThreadFollower.objects.filter(member=member_id, behind=True)
    return followed.values_list("root__channel", "root", news)


@transaction.atomic
def mark_read(
    member: Member, channel: Channel, seq: int | None = None, thread: Message | None = None
) -> None:
    """Read the timeline or one thread up to `seq`; with neither given, all of the channel."""
    # Under the lock, no reply can slip in between reading a thread and calling it read.
    last_seq = lock_channel(channel.id, member).last_seq
    upto = last_seq if seq is None else min(seq, last_seq)
    followed = ThreadFollower.objects.filter(member=member, behind=True, read_seq__lt=upto)
    if thread:
        behind = thread.replies.filter(seq__gt=upto).exists()
        moved = followed.filter(root=thread).update(read_seq=upto, behind=behind)
    else:
        place = ChannelMember.objects.filter(member=member, channel=channel, read_seq__lt=upto)
        moved = place.update(read_seq=upto)
        if seq is None:
            moved += followed.filter(root__channel=channel).update(read_seq=upto, behind=False)
    if moved:
        hints.unread_changed(member.id)


def note_post(message: Message, mentioned: Collection[int]) -> None:
    """Writing is reading. It also joins the channel and follows the thread, as a mention does."""
    author = message.author
    involved = {*mentioned, author.id} if author.user_id else set(mentioned)
    own = {"channel_id": message.channel_id, "member_id": author.id, "seq": message.seq}
    has_read = author.user_id and not message.thread_id and _read_up_to(**own)
    if unsure := involved - {author.id} if has_read else involved:
        seated = _places(message, unsure).values_list("member", flat=True)
        if newcomers := unsure - set(seated):
            _bring_in(message, newcomers)
    if root := message.thread:
        _note_reply(message, root, involved)
        return
    if author.user_id and not has_read:
        _read_up_to(**own)
    if mentioned:
        _places(message, mentioned).update(mention_seq=message.seq)


def _places(message: Message, member_ids: Collection[int]) -> QuerySet[ChannelMember]:
    return ChannelMember.objects.filter(channel_id=message.channel_id, member__in=member_ids)


@Update
def _read_up_to(
    *, channel_id: int, member_id: int, seq: int
) -> tuple[QuerySet[ChannelMember], dict[str, Any]]:
    place = ChannelMember.objects.filter(channel_id=channel_id, member_id=member_id)
    return place, {"read_seq": seq}


def _bring_in(message: Message, member_ids: set[int]) -> None:
    # Asked again, now under the lock: a mention must not undo a removal.
    for member in admitted_to(message.channel).filter(id__in=member_ids):
        ChannelMember.objects.create(
            channel_id=message.channel_id, member=member, read_seq=message.seq - 1
        )
        hints.seat_changed(member.id)


def _note_reply(reply: Message, root: Message, followers: set[int]) -> None:
    if not root.deleted_at:
        followers |= {each.member_id for each in where(Message.mentioned.through, message=root.id)}
        if root.author.user_id:
            followers.add(root.author_id)
    ThreadFollower.objects.bulk_create(
        [ThreadFollower(root=root, member_id=each, read_seq=reply.seq - 1) for each in followers],
        ignore_conflicts=True,
    )
    root.followers.exclude(member=reply.author).update(behind=True)
    if reply.author.user_id:
        root.followers.filter(member=reply.author).update(read_seq=reply.seq, behind=False)
