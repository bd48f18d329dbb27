from channels_app.accounts.models import ApiToken, FailedSignIn, Invite, Member, User, Workspace
from channels_app.messages.models import ChannelEvent, Message
from channels_app.push.models import Device, Notification, PushPreferences
from channels_app.rooms.models import Channel, ChannelMember
from channels_app.search.models import SearchEntry

__all__ = [
    "ApiToken",
    "Channel",
    "ChannelEvent",
    "ChannelMember",
    "Device",
    "FailedSignIn",
    "Invite",
    "Member",
    "Message",
    "Notification",
    "PushPreferences",
    "SearchEntry",
    "User",
    "Workspace",
]
