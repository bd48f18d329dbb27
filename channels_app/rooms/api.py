from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_colleague, access_member, visible_members
from channels_app.accounts.models import Member
from channels_app.api.bodies import body_of
from channels_app.rooms import actions
from channels_app.rooms.access import access_channel, people_in, visible_channels
from channels_app.rooms.models import Channel, ChannelMember


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    kind = serializers.ChoiceField(
        Channel.Kind.choices, error_messages={"invalid_choice": _("Choose work or talk.")}
    )
    joined = serializers.BooleanField(read_only=True)
    muted = serializers.BooleanField(read_only=True)

    class Meta:
        model = Channel
        read_only_fields = ["id", "archived_at", "agent_working", "last_seq"]
        fields = [*read_only_fields, "name", "kind", "private", "topic", "joined", "muted"]


class ChannelChangeSerializer(serializers.Serializer[None]):
    name = serializers.CharField(required=False)
    topic = serializers.CharField(required=False, allow_blank=True)
    # Without a default of None, a form that leaves these out would mean "false".
    archived = serializers.BooleanField(allow_null=True, default=None)
    muted = serializers.BooleanField(
        allow_null=True, default=None, help_text="For the caller alone."
    )


class DirectSerializer(serializers.Serializer[None]):
    members = serializers.ListField(child=serializers.IntegerField(), max_length=100)


class ChannelMemberSerializer(serializers.Serializer[Member]):
    member = serializers.IntegerField(source="id")
    name = serializers.CharField(read_only=True)
    username = serializers.CharField(read_only=True)


def _channels_of(member: Member) -> QuerySet[Channel]:
    place = ChannelMember.objects.filter(member=member, channel=OuterRef("id"))
    return visible_channels(member).annotate(
        joined=Exists(place), muted=Exists(place.filter(muted=True))
    )


def _described(member: Member, channel_id: int) -> Response:
    return Response(ChannelSerializer(get_object_or_404(_channels_of(member), id=channel_id)).data)


class InChannel(APIView):
    """An address under `channels/{id}/`, which is missing for those who may not see the channel."""

    member: Member
    channel: Channel

    def initial(self, request: Request, *arguments: Any, **named: Any) -> None:
        super().initial(request, *arguments, **named)
        self.member = access_member(request)
        self.channel = access_channel(self.member, named["channel_id"])


class Channels(generics.ListCreateAPIView[Channel]):
    """Every channel that the caller may read, joined or not."""

    serializer_class = ChannelSerializer

    def get_queryset(self) -> QuerySet[Channel]:
        return _channels_of(access_member(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer[Channel]) -> None:
        actor = access_member(self.request)
        channel = actions.create_channel(actor, **serializer.validated_data)
        serializer.instance = _channels_of(actor).get(id=channel.id)


class Directs(APIView):
    @extend_schema(request=DirectSerializer, responses=ChannelSerializer)
    def post(self, request: Request) -> Response:
        """The caller's direct channel with these people. It is made if there is none."""
        actor = access_member(request)
        ids = body_of(request, DirectSerializer)["members"]
        others = [access_colleague(actor, each) for each in ids]
        return _described(actor, actions.open_direct(actor, others).id)


class OneChannel(InChannel):
    @extend_schema(responses=ChannelSerializer)
    def get(self, request: Request, channel_id: int) -> Response:
        """One channel."""
        return _described(self.member, channel_id)

    @extend_schema(request=ChannelChangeSerializer, responses=ChannelSerializer)
    def patch(self, request: Request, channel_id: int) -> Response:
        """Rename, set the topic, archive or mute."""
        words = body_of(request, ChannelChangeSerializer)
        archived, muted = words.pop("archived", None), words.pop("muted", None)
        with transaction.atomic():
            if archived is False:
                actions.set_archived(self.member, self.channel, False)
            if words:
                actions.describe_channel(self.member, self.channel, **words)
            if archived:
                actions.set_archived(self.member, self.channel, True)
            if muted is not None:
                actions.set_muted(self.member, self.channel, muted)
        return _described(self.member, channel_id)


class ChannelMembers(InChannel, generics.ListCreateAPIView[Member]):
    """Those who joined or were added. A public channel is also open to every admin and member."""

    serializer_class = ChannelMemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.channel.members.all()

    def perform_create(self, serializer: serializers.BaseSerializer[Member]) -> None:
        serializer.instance = access_colleague(self.member, serializer.validated_data["id"])
        actions.add_to_channel(self.member, self.channel, serializer.instance)


class OneChannelMember(InChannel):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, channel_id: int, member_id: int) -> Response:
        """Remove someone. With the caller's own id, leave."""
        leaving = get_object_or_404(self.channel.members, id=member_id)
        actions.remove_from_channel(self.member, self.channel, leaving)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Mentionable(InChannel, generics.ListAPIView[Member]):
    """Those whom `@username` reaches here."""

    serializer_class = ChannelMemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return visible_members(self.member).filter(id__in=people_in(self.channel))
