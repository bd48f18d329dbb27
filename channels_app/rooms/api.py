from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from rest_framework import generics, serializers

from channels_app.accounts.access import access_colleague, access_member
from channels_app.accounts.models import Member
from channels_app.rooms.access import access_channel, visible_channels
from channels_app.rooms.actions import add_to_channel, create_channel
from channels_app.rooms.models import Channel


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    class Meta:
        model = Channel
        fields = ["id", "name", "kind", "private", "agent_working", "last_seq"]
        read_only_fields = ["agent_working", "last_seq"]
        extra_kwargs = {"kind": {"error_messages": {"invalid_choice": _("Choose work or talk.")}}}


class ChannelMemberSerializer(serializers.Serializer[Member]):
    member = serializers.IntegerField(source="id")
    name = serializers.CharField(read_only=True)


class Channels(generics.ListCreateAPIView[Channel]):
    serializer_class = ChannelSerializer

    def get_queryset(self) -> QuerySet[Channel]:
        return visible_channels(access_member(self.request))

    def perform_create(self, serializer: serializers.BaseSerializer[Channel]) -> None:
        actor = access_member(self.request)
        serializer.instance = create_channel(actor, **serializer.validated_data)


class OneChannel(generics.RetrieveAPIView[Channel]):
    serializer_class = ChannelSerializer

    def get_object(self) -> Channel:
        return access_channel(access_member(self.request), self.kwargs["channel_id"])


class ChannelMembers(generics.ListCreateAPIView[Member]):
    """Those who were added. A public channel is also open to every admin and member."""

    serializer_class = ChannelMemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return access_channel(access_member(self.request), self.kwargs["channel_id"]).members.all()

    def perform_create(self, serializer: serializers.BaseSerializer[Member]) -> None:
        actor = access_member(self.request)
        channel = access_channel(actor, self.kwargs["channel_id"])
        serializer.instance = access_colleague(actor, serializer.validated_data["id"])
        add_to_channel(actor, channel, serializer.instance)
