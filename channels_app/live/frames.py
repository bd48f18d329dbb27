"""What a socket is sent. A screen gets HTML in its language; an API client gets REST's JSON."""

import json
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

from channels_app.messages import markdown
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.drawing import draw
from channels_app.messages.models import ChannelEvent
from channels_app.messages.serializers import EventSerializer
from channels_app.rooms.listing import Listing

_EVENT = EventSerializer()


def frame(kind: str, **content: Any) -> str:
    return json.dumps({"type": kind, **content}, ensure_ascii=False)


def events_frame(channel_id: int, events: list[ChannelEvent], language: str | None) -> str:
    if language is None:
        entries: Any = [_EVENT.to_representation(event) for event in events]
    else:
        with translation.override(language):
            entries = [_drawn(event) for event in events]
    return frame("events", channel=channel_id, events=entries)


def channels_frame(listing: Listing, language: str | None) -> str:
    ids = [entry.channel.id for entry in listing.entries]
    if language is None:
        return frame("channels", channels=ids)
    with translation.override(language):
        html = render_to_string("shell/channels.html", {"listing": listing})
    versions = {entry.channel.id: entry.version for entry in listing.entries}
    return frame("channels", channels=ids, versions=versions, html=html)


def stream_frame(progress: dict[str, Any]) -> str:
    return json.dumps({**progress, "html": markdown.render(progress["text"]).html})


def _drawn(event: ChannelEvent) -> dict[str, Any]:
    message = event.message
    entry = {
        "seq": event.seq,
        "type": event.type,
        "thread": message.thread_id,
        "author": message.author_id,
        "html": draw(message),
    }
    if root := message.thread:
        entry["to_agent"] = addressed_by_default(event.channel, root)
        entry["summary"] = render_to_string("messages/summary.html", {"message": root})
        if root.deleted_at:
            # Its place comes and goes with its replies.
            entry["root"] = draw(root)
    return entry
