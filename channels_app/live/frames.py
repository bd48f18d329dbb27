"""What a socket is sent. A screen gets HTML in its language; an API client gets REST's JSON."""

import json
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

from channels_app.accounts.models import Member
from channels_app.messages import markdown
from channels_app.messages.models import ChannelEvent
from channels_app.messages.serializers import EventSerializer
from channels_app.rooms.models import Channel


def events_frame(channel_id: int, events: list[ChannelEvent], language: str | None) -> str:
    if language is None:
        entries: Any = EventSerializer(events, many=True).data
    else:
        with translation.override(language):
            entries = [_drawn(event) for event in events]
    return json.dumps({"type": "events", "channel": channel_id, "events": entries})


def channels_frame(member: Member, channels: list[Channel], language: str | None) -> str:
    frame: dict[str, Any] = {"type": "channels", "channels": [each.id for each in channels]}
    if language is not None:
        with translation.override(language):
            context = {"member": member, "channels": channels}
            frame["html"] = render_to_string("shell/channels.html", context)
    return json.dumps(frame)


def working_frame(channel_id: int, working: bool) -> str:
    return json.dumps({"type": "working", "channel": channel_id, "working": working})


def progress_frame(progress: dict[str, Any]) -> str:
    if progress["type"] == "stream":
        progress = {**progress, "html": markdown.render(progress["text"]).html}
    return json.dumps(progress)


def _drawn(event: ChannelEvent) -> dict[str, Any]:
    message = event.message
    entry = {
        "seq": event.seq,
        "type": event.type,
        "thread": message.thread_id,
        "html": render_to_string("messages/message.html", {"message": message}),
    }
    if message.thread:
        entry["summary"] = render_to_string("messages/summary.html", {"message": message.thread})
    return entry
