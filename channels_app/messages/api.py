from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import generics, serializers, status
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_member
from channels_app.api.bodies import body_of, query_of
from channels_app.attachments.models import Attachment
from channels_app.messages import changes
from channels_app.messages.access import (
    access_message,
    access_root,
    drawable,
    events_after,
    messages_in,
    pins_in,
)
from channels_app.messages.actions import post_message
from channels_app.messages.models import ChannelEvent, Message
from channels_app.messages.pace import TooFast
from channels_app.messages.serializers import (
    EditSerializer,
    EventSerializer,
    MessageSerializer,
    PostSerializer,
    ReadSerializer,
    UnreadSerializer,
)
from channels_app.messages.unread import mark_read, unread_of
from channels_app.rooms.api import InChannel

# Shared, because working out its fields costs more than using them.
_MESSAGE = MessageSerializer()


class MessagesQuery(serializers.Serializer[None]):
    thread = serializers.IntegerField(default=None, help_text="List the replies to this message.")
    newest_first = serializers.BooleanField(default=False)


class EventsQuery(serializers.Serializer[None]):
    after = serializers.IntegerField(default=0, help_text="The last sequence number seen.")


class Writing(InChannel):
    def handle_exception(self, error: Exception) -> Response:
        if not isinstance(error, TooFast):
            return super().handle_exception(error)
        response = super().handle_exception(Throttled(detail=error.messages[0]))
        response["Retry-After"] = str(error.seconds)
        return response

    def root(self, root_id: int | None) -> Message | None:
        return None if root_id is None else access_root(self.channel, root_id)


@extend_schema_view(get=extend_schema(parameters=[MessagesQuery]))
class Messages(Writing, generics.ListAPIView[Message]):
    """A channel's top-level messages, or the replies in one of its threads."""

    serializer_class = MessageSerializer

    def get_queryset(self) -> QuerySet[Message]:
        query = query_of(self.request, MessagesQuery)
        self.ordering = "-seq" if query["newest_first"] else "seq"
        return messages_in(self.channel, self.root(query["thread"]))

    @extend_schema(request=PostSerializer, responses={201: MessageSerializer})
    def post(self, request: Request, channel_id: int) -> Response:
        """Post a message, or with `thread` a reply."""
        given = body_of(request, PostSerializer)
        given["thread"] = self.root(given["thread"])
        # The action checks that they are the author's own and unsent.
        given["attachments"] = [Attachment(id=each) for each in given["attachments"]]
        message = post_message(self.member, self.channel, **given)
        return Response(_MESSAGE.to_representation(message), status.HTTP_201_CREATED)


class AtMessage(Writing):
    def message(self) -> Message:
        return access_message(self.channel, self.kwargs["message_id"])

    def as_it_is_now(self) -> Response:
        return Response(_MESSAGE.to_representation(self.message()))


class OneMessage(AtMessage):
    @extend_schema(responses=MessageSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """One message."""
        return self.as_it_is_now()

    @extend_schema(request=EditSerializer, responses=MessageSerializer)
    def patch(self, request: Request, **ids: int) -> Response:
        """Edit one's own message. That starts no work."""
        changes.edit_message(self.member, self.message(), **body_of(request, EditSerializer))
        return self.as_it_is_now()

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **ids: int) -> Response:
        """Erase a message's text and files. Its replies stay."""
        changes.delete_message(self.member, self.message())
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(request=None, responses={200: MessageSerializer})
class Reactions(AtMessage):
    def put(self, request: Request, emoji: str, **ids: int) -> Response:
        """React with one emoji."""
        changes.set_reaction(self.member, self.message(), emoji, True)
        return self.as_it_is_now()

    def delete(self, request: Request, emoji: str, **ids: int) -> Response:
        """Take a reaction back."""
        changes.set_reaction(self.member, self.message(), emoji, False)
        return self.as_it_is_now()


@extend_schema(request=None, responses={200: MessageSerializer})
class Pin(AtMessage):
    def put(self, request: Request, **ids: int) -> Response:
        """Pin a message."""
        changes.set_pinned(self.member, self.message(), True)
        return self.as_it_is_now()

    def delete(self, request: Request, **ids: int) -> Response:
        """Unpin a message."""
        changes.set_pinned(self.member, self.message(), False)
        return self.as_it_is_now()


class Pins(InChannel, generics.ListAPIView[Message]):
    """A channel's pinned messages."""

    serializer_class = MessageSerializer

    def get_queryset(self) -> QuerySet[Message]:
        # Found by the index of pins, which ordering by id would pass over.
        found = list(pins_in(self.channel).values_list("id", flat=True))
        return drawable(Message.objects.filter(id__in=found))


@extend_schema_view(get=extend_schema(parameters=[EventsQuery]))
class Events(InChannel, generics.ListAPIView[ChannelEvent]):
    """Every change to a channel's messages since a sequence number."""

    serializer_class = EventSerializer
    ordering = "seq"

    def get_queryset(self) -> QuerySet[ChannelEvent]:
        query = query_of(self.request, EventsQuery)
        return events_after(self.channel.id, query["after"])


class Read(Writing):
    @extend_schema(request=ReadSerializer, responses={204: None})
    def post(self, request: Request, channel_id: int) -> Response:
        """Mark the timeline or a thread as read up to `seq`. An empty body marks all of both."""
        given = body_of(request, ReadSerializer)
        mark_read(self.member, self.channel, given["seq"], self.root(given["thread"]))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Unread(APIView):
    @extend_schema(
        responses=inline_serializer(
            "UnreadList",
            {
                "results": UnreadSerializer(many=True),
                "next": serializers.CharField(allow_null=True),
            },
        )
    )
    def get(self, request: Request) -> Response:
        """What the caller has not read, for each channel joined."""
        found = UnreadSerializer(unread_of(access_member(request)), many=True)
        return Response({"results": found.data, "next": None})
