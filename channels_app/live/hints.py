"""What actions tell the hubs of all processes."""

from typing import Any

from channels_app.live import bus

CHANNEL_CHANGED = "chat.channel"
CHANNELS_CHANGED = "chat.channels"
SEAT_CHANGED = "chat.seat"
PROGRESS = "chat.progress"
POKE = "chat.poke"
UNREAD_CHANGED = "chat.unread"


def channel_changed(channel_id: int) -> None:
    bus.publish_on_commit(CHANNEL_CHANGED, channel_id)


def channels_changed(workspace_id: int) -> None:
    """One was made, renamed or archived. Nobody may see less for it, so it is not urgent."""
    bus.publish_on_commit(CHANNELS_CHANGED, workspace_id)


def seat_changed(member_id: int) -> None:
    """One member may now see more, or less. Their sockets are sent nothing until that is known."""
    bus.publish_on_commit(SEAT_CHANGED, member_id)


def progress(frame: dict[str, Any]) -> None:
    """Never stored. Of the frames with one `type`, `channel` and `key`, only the last matters."""
    bus.publish(PROGRESS, frame)


def poke(workspace_id: int, name: str) -> None:
    """After the commit, every open page there dispatches the event `axit:<name>` on its body."""
    bus.publish_on_commit(POKE, [workspace_id, name])


def unread_changed(member_id: int) -> None:
    """What is read on one screen is read on all of them."""
    bus.publish_on_commit(UNREAD_CHANGED, member_id)
