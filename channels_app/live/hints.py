"""What actions tell the hubs of all processes."""

from typing import Any

from channels_app.live import bus

CHANNEL_CHANGED = "chat.channel"
ACCESS_CHANGED = "chat.access"
PROGRESS = "chat.progress"


def channel_changed(channel_id: int) -> None:
    bus.publish_on_commit(CHANNEL_CHANGED, channel_id)


def access_changed(workspace_id: int) -> None:
    """Someone there may now see more, or less."""
    bus.publish_on_commit(ACCESS_CHANGED, workspace_id)


def progress(frame: dict[str, Any]) -> None:
    """Never stored. Of the frames with one `type`, `channel` and `key`, only the last matters."""
    bus.publish(PROGRESS, frame)
