from django.urls import path

from channels_app.activity import activity
from channels_app.messages import views as messages
from channels_app.rooms import views as rooms

_channel = "channels/<int:channel_id>/"
_thread = f"{_channel}threads/<int:root_id>/"

urlpatterns = [
    path("", rooms.home, name="home"),
    path("activity/", activity, name="activity"),
    path("mentions/", messages.draft_mentions, name="draft_mentions"),
    path("messages/<int:message_id>/", messages.permalink, name="message"),
    path("channels/", rooms.browse, name="browse"),
    path("directs/new/", rooms.new_direct, name="new_direct"),
    path("channels/new/", rooms.new_channel, name="new_channel"),
    path(_channel, messages.channel, name="channel"),
    path(f"{_channel}details/", rooms.channel_details, name="channel_details"),
    path(f"{_channel}heading/", messages.heading, name="heading"),
    path(f"{_channel}pins/", messages.pins, name="pins"),
    path(f"{_channel}history/", messages.stretch, name="history"),
    path(_thread, messages.channel, name="thread"),
    path(f"{_thread}history/", messages.stretch, name="history"),
]
