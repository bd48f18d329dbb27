"""The channels as one member sees them: in the sidebar, over a timeline, and when browsing."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, prefetch_related_objects

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.rooms.access import Reach, channels_within, may_manage, reach_of
from channels_app.rooms.models import Channel, ChannelMember


@dataclass
class Entry:
    reader: Member
    channel: Channel
    joined: bool
    muted: bool

    @cached_property
    def title(self) -> str:
        return self.channel.title_for(self.reader)

    @property
    def face(self) -> Member | None:
        """Whose picture stands for a direct channel; nobody's for a group."""
        if not self.channel.is_direct:
            return None
        others = [each for each in self.channel.members.all() if each != self.reader]
        return None if len(others) > 1 else next(iter(others), self.reader)

    @property
    def may_manage(self) -> bool:
        return may_manage(self.reader, self.channel)

    @property
    def shown(self) -> tuple[object, ...]:
        """All that the sidebar and the heading over the timeline say of it."""
        channel, face = self.channel, self.face
        own = (channel.id, channel.kind, channel.private, channel.topic, channel.archived_at)
        return (*own, self.title, self.joined, self.muted, face and face.id)

    @property
    def version(self) -> int:
        return zlib.crc32(repr(self.shown).encode())


@Select
def _channels(reach: Reach, *, workspace_id: int, member_id: int) -> QuerySet[Any]:
    place = ChannelMember.objects.filter(member_id=member_id, channel=OuterRef("id"))
    visible = channels_within(reach, workspace_id, member_id)
    return visible.annotate(muted=Subquery(place.values("muted")))


@dataclass
class Listing:
    """Reads the database once, and only if it is asked."""

    reader: Member

    @cached_property
    def entries(self) -> list[Entry]:
        reader = self.reader
        found = _channels(reach_of(reader), workspace_id=reader.workspace_id, member_id=reader.id)
        prefetch_related_objects([each for each in found if each.is_direct], "members")
        return [
            Entry(self.reader, each, each.muted is not None, bool(each.muted)) for each in found
        ]

    @cached_property
    def version(self) -> str:
        """Two listings with one version look the same."""
        shown = [(each.shown, each.channel.agent_working) for each in self.entries]
        return hashlib.sha256(repr((self.reader.is_guest, shown)).encode()).hexdigest()

    @property
    def named(self) -> list[Entry]:
        return [each for each in self.entries if not each.channel.is_direct]

    @property
    def joined(self) -> list[Entry]:
        return [each for each in self.named if each.joined and not each.channel.archived_at]

    @property
    def direct(self) -> list[Entry]:
        return [each for each in self.entries if each.channel.is_direct]
