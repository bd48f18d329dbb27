from django.urls import path

from channels_app.attachments import api as attachments
from channels_app.messages import api as messages
from channels_app.rooms import api as rooms

_channel = "channels/<int:channel_id>/"
_message = f"{_channel}messages/<int:message_id>/"
_attachment = f"{_channel}attachments/<int:attachment_id>/"

urlpatterns = [
    path("channels/", rooms.Channels.as_view()),
    path("directs/", rooms.Directs.as_view()),
    path("unread/", messages.Unread.as_view()),
    path(_channel, rooms.OneChannel.as_view()),
    path(f"{_channel}members/", rooms.ChannelMembers.as_view()),
    path(f"{_channel}members/<int:member_id>/", rooms.OneChannelMember.as_view()),
    path(f"{_channel}mentionable/", rooms.Mentionable.as_view()),
    path(f"{_channel}messages/", messages.Messages.as_view()),
    path(f"{_channel}events/", messages.Events.as_view()),
    path(f"{_channel}pins/", messages.Pins.as_view()),
    path(f"{_channel}read/", messages.Read.as_view()),
    path(_message, messages.OneMessage.as_view()),
    path(f"{_message}pin/", messages.Pin.as_view()),
    path(f"{_message}reactions/<str:emoji>/", messages.Reactions.as_view()),
    path(f"{_channel}attachments/", attachments.Attachments.as_view()),
    path(_attachment, attachments.OneAttachment.as_view(), name="attachment"),
    path(f"{_attachment}preview/", attachments.Preview.as_view()),
]
