"""The hub's looks at the database. They run in a thread and return frames ready to send."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from channels_app.accounts.models import Member
from channels_app.compiled import Select, where
from channels_app.live import frames
from channels_app.live.identity import identify
from channels_app.live.reader import Reader
from channels_app.messages.access import events_after, fetch_parts, noting_parts
from channels_app.rooms.access import ids_admitted_to, visible_channels
from channels_app.rooms.listing import Listing
from channels_app.rooms.models import Channel

EVENTS_PER_FRAME = 100
# A frame ends with the message that takes it beyond this many characters.
FRAME_LENGTH = 2**17

# A cursor and a language: readers who share both get the very same frame.
Position = tuple[int, str | None]


class Access(NamedTuple):
    last_seqs: dict[int, int]
    version: str
    frame: str | None  # only if the reader has another version


class Batch(NamedTuple):
    last_seq: int
    frame: str


class News(NamedTuple):
    last_seq: int
    agent_working: bool
    batches: dict[Position, Batch]
    admitted: set[int]


def access_of(reader: Reader) -> Access | None:
    member = identify(reader.handshake)
    if member is None:
        return None
    listing = Listing(member)
    is_new = listing.version != reader.channels_version
    return Access(
        {each.channel.id: each.channel.last_seq for each in listing.entries},
        listing.version,
        frames.channels_frame(listing, reader.language) if is_new else None,
    )


def news_of(channel_id: int, positions: set[Position]) -> News:
    [channel] = where(Channel, id=channel_id)
    batches = {}
    for cursor in {cursor for cursor, _ in positions if cursor < channel.last_seq}:
        events = list(_one_frame_of(_missed(channel_id=channel_id, cursor=cursor)))
        fetch_parts([(each.message, each.has_parts) for each in events])
        for language in {language for at, language in positions if at == cursor}:
            frame = frames.events_frame(channel_id, events, language)
            batches[cursor, language] = Batch(events[-1].seq, frame)
    # Read after the events, so that nobody is sent one that followed their removal.
    admitted = ids_admitted_to(channel)
    return News(channel.last_seq, channel.agent_working, batches, admitted)


@Select
def _missed(*, channel_id: int, cursor: int) -> QuerySet[Any]:
    events = events_after(channel_id, cursor).select_related(
        "channel", "message__newest_card", "message__thread__newest_card"
    )
    return noting_parts(events, "message")[:EVENTS_PER_FRAME]


def _one_frame_of(events: Iterable[Any]) -> Iterator[Any]:
    length = 0
    for event in events:
        yield event
        length += len(event.message.html)
        if length > FRAME_LENGTH:
            return


def last_seqs(member: Member) -> dict[int, int]:
    return dict(visible_channels(member).values_list("id", "last_seq"))
