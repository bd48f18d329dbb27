"""@channel. Unlike a mention by name, it joins nobody to a channel or a thread."""

from typing import Any

from channels_app.messages.mentions import calls_everyone
from channels_app.messages.models import Message
from channels_app.push.actions import notify
from channels_app.push.models import Notification
from channels_app.rooms.access import people_in
from channels_app.rooms.models import ChannelMember


def announce(message: Message, **_signal: Any) -> None:
    """Only a person can call everyone: the agent repeats words from files and web pages."""
    if not calls_everyone(message.html) or message.author.is_bot or message.channel.is_direct:
        return
    listening = ChannelMember.objects.filter(channel_id=message.channel_id, muted=False)
    if message.thread:
        listening = listening.filter(member__in=message.thread.followers.values("member"))
    else:
        listening.update(mention_seq=message.seq)
    audience = people_in(message.channel).filter(id__in=listening.values("member"))
    notify(message, audience, Notification.Kind.MENTION)
