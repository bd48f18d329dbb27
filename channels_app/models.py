from channels_app.accounts.models import ApiToken, FailedSignIn, Invite, Member, User, Workspace
from channels_app.attachments.models import Attachment
from channels_app.live.models import Look
from channels_app.messages.models import ChannelEvent, Message, Pace, Reaction, ThreadFollower
from channels_app.push.models import Device, Notification, PushPreferences
from channels_app.rooms.models import Channel, ChannelMember
from channels_app.search.models import SearchEntry

__all__ = [
    "ApiToken",
    "Attachment",
    "Channel",
    "ChannelEvent",
    "ChannelMember",
    "Device",
    "FailedSignIn",
    "Invite",
    "Look",
    "Member",
    "Message",
    "Notification",
    "Pace",
    "PushPreferences",
    "Reaction",
    "SearchEntry",
    "ThreadFollower",
    "User",
    "Workspace",
]
