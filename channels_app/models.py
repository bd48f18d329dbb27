from channels_app.accounts.models import ApiToken, FailedSignIn, Member, User, Workspace
from channels_app.messages.models import ChannelEvent, Message
from channels_app.rooms.models import Channel, ChannelMember

__all__ = [
    "ApiToken",
    "Channel",
    "ChannelEvent",
    "ChannelMember",
    "FailedSignIn",
    "Member",
    "Message",
    "User",
    "Workspace",
]
