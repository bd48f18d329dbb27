from channels_app.messages.models import Message
from channels_app.rooms.models import Channel


def addressed_by_default(channel: Channel, thread: Message | None) -> bool:
    """Whether a post goes to the agent when its author neither mentions it nor chooses."""
    return channel.is_work and (thread is None or thread.addressed)
