"""A set of files, and the right to look at them: a member's at a version, or a share's."""

from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel
from channels_app.rooms.models import Channel
from tickets.folders.addresses import file_url, version_url
from tickets.previews.sources import Source, source_at
from tickets.sharing.actions import open_share
from tickets.sharing.models import Share


@dataclass
class Showcase:
    source: Source
    base: str
    channel: Channel
    # Enough to check the same right again, for requests that carry no sign-in.
    right: dict[str, Any] = field(default_factory=dict)
    share: Share | None = None

    def url(self, way: str, path: str) -> str:
        return file_url(self.base, way, path)


def showcase_for(request: HttpRequest, **address: Any) -> Showcase:
    if "key" in address:
        return of_share(address["key"])
    return of_member(access_member(request), address["channel_id"], address["version"])


def of_member(member: Member, channel_id: int, version: str) -> Showcase:
    channel = access_channel(member, channel_id)
    right = {"member": member.id, "channel": channel.id, "version": version}
    return Showcase(
        source_at(channel.id, version), version_url(channel.id, version), channel, right
    )


def of_share(key: str) -> Showcase:
    share, source = open_share(key)
    channel = share.round.ticket.channel
    return Showcase(source, reverse("shared", args=[key]), channel, {"key": key}, share)
