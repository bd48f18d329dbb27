from django.urls import path

from channels_app.messages import views as messages
from channels_app.rooms import views as rooms

_channel = "channels/<int:channel_id>/"
_thread = f"{_channel}threads/<int:root_id>/"

urlpatterns = [
    path("", rooms.home, name="home"),
    path("mentions/", messages.draft_mentions, name="draft_mentions"),
    path("messages/<int:message_id>/", messages.permalink, name="message"),
    path("channels/new/", rooms.new_channel, name="new_channel"),
    path(_channel, messages.channel, name="channel"),
    path(f"{_channel}people/", rooms.channel_people, name="channel_people"),
    path(f"{_channel}before/<int:before>/", messages.earlier, name="earlier"),
    path(_thread, messages.channel, name="thread"),
    path(f"{_thread}before/<int:before>/", messages.earlier, name="earlier"),
]
