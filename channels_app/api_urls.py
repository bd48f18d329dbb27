from django.urls import path

from channels_app.messages.api import Events, Messages
from channels_app.rooms.api import ChannelMembers, Channels, OneChannel

urlpatterns = [
    path("channels/", Channels.as_view()),
    path("channels/<int:channel_id>/", OneChannel.as_view()),
    path("channels/<int:channel_id>/members/", ChannelMembers.as_view()),
    path("channels/<int:channel_id>/messages/", Messages.as_view(), name="api_messages"),
    path("channels/<int:channel_id>/events/", Events.as_view()),
]
