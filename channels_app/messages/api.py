from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers

from channels_app.accounts.access import access_member
from channels_app.messages.access import access_root, events_after, messages_in
from channels_app.messages.actions import post_message
from channels_app.messages.models import ChannelEvent, Message
from channels_app.messages.serializers import EventSerializer, MessageSerializer
from channels_app.rooms.access import access_channel


class MessagesQuery(serializers.Serializer[None]):
    thread = serializers.IntegerField(default=None, help_text="List the replies to this message.")
    newest_first = serializers.BooleanField(default=False)


class EventsQuery(serializers.Serializer[None]):
    after = serializers.IntegerField(default=0, help_text="The last sequence number seen.")


@extend_schema_view(get=extend_schema(parameters=[MessagesQuery]))
class Messages(generics.ListCreateAPIView[Message]):
    """A channel's top-level messages, or the replies in one of its threads."""

    serializer_class = MessageSerializer

    def get_queryset(self) -> QuerySet[Message]:
        channel = access_channel(access_member(self.request), self.kwargs["channel_id"])
        query = MessagesQuery(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        self.ordering = "-seq" if query.validated_data["newest_first"] else "seq"
        root_id = query.validated_data["thread"]
        return messages_in(channel, None if root_id is None else access_root(channel, root_id))

    def perform_create(self, serializer: serializers.BaseSerializer[Message]) -> None:
        author = access_member(self.request)
        channel = access_channel(author, self.kwargs["channel_id"])
        given = dict(serializer.validated_data)
        root_id = given.pop("thread_id")
        thread = None if root_id is None else access_root(channel, root_id)
        serializer.instance = post_message(author, channel, thread=thread, **given)


@extend_schema_view(get=extend_schema(parameters=[EventsQuery]))
class Events(generics.ListAPIView[ChannelEvent]):
    """Every change to a channel since a sequence number."""

    serializer_class = EventSerializer
    ordering = "seq"

    def get_queryset(self) -> QuerySet[ChannelEvent]:
        channel = access_channel(access_member(self.request), self.kwargs["channel_id"])
        query = EventsQuery(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return events_after(channel.id, query.validated_data["after"])
