"""Whom a message is for."""

from channels_app.messages import markdown, mentions
from channels_app.messages.models import Message
from channels_app.rooms.access import people_in
from channels_app.rooms.models import Channel


def addressed_by_default(channel: Channel, thread: Message | None) -> bool:
    """Whether a post goes to the agent when its author neither mentions it nor chooses."""
    if thread is None:
        return channel.is_work
    return thread.newest_card_id is not None or (channel.is_work and thread.addressed)


def render_for(channel: Channel, text: str) -> markdown.Rendered:
    """Only someone who can read the channel can be mentioned in it."""
    return markdown.render(text, mentions.handles_of(people_in(channel)) if "@" in text else {})
