"""The hub's looks at the database. They run in a thread and return frames ready to send."""

from typing import NamedTuple

from channels_app.accounts.models import Member
from channels_app.live import frames
from channels_app.live.identity import identify
from channels_app.live.reader import Reader
from channels_app.messages.access import events_after
from channels_app.rooms.access import visible_channels
from channels_app.rooms.models import Channel

EVENTS_PER_FRAME = 100

# A cursor and a language: readers who share both get the very same frame.
Position = tuple[int, str | None]


class Access(NamedTuple):
    last_seqs: dict[int, int]
    frame: str


class Batch(NamedTuple):
    last_seq: int
    frame: str


class News(NamedTuple):
    last_seq: int
    agent_working: bool
    batches: dict[Position, Batch]


def access_of(reader: Reader) -> Access | None:
    member = identify(reader.handshake)
    if member is None:
        return None
    channels = list(visible_channels(member))
    frame = frames.channels_frame(member, channels, reader.language)
    return Access({channel.id: channel.last_seq for channel in channels}, frame)


def news_of(channel_id: int, positions: set[Position]) -> News:
    channel = Channel.objects.get(id=channel_id)
    batches = {}
    for cursor in {cursor for cursor, _ in positions if cursor < channel.last_seq}:
        missed = events_after(channel_id, cursor).select_related(
            "message__newest_card", "message__thread__newest_card"
        )
        events = list(missed[:EVENTS_PER_FRAME])
        for language in {language for at, language in positions if at == cursor}:
            frame = frames.events_frame(channel_id, events, language)
            batches[cursor, language] = Batch(events[-1].seq, frame)
    return News(channel.last_seq, channel.agent_working, batches)


def last_seqs(member: Member) -> dict[int, int]:
    return dict(visible_channels(member).values_list("id", "last_seq"))
