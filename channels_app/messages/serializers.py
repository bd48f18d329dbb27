from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from channels_app.attachments.serializers import AttachmentSerializer
from channels_app.messages.models import ChannelEvent, Message


class EditSerializer(serializers.Serializer[Message]):
    # Kept as typed; the action says what is wrong with an empty one.
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)


class PostSerializer(serializers.Serializer[Message]):
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, default="")
    thread = serializers.IntegerField(default=None, allow_null=True, help_text="The root's id.")
    client_id = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, help_text="Makes a repeat harmless."
    )
    to_agent = serializers.BooleanField(default=None, allow_null=True)
    attachments = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1), default=list
    )


class ReactionSerializer(serializers.Serializer[dict[str, Any]]):
    emoji = serializers.CharField()
    members = serializers.ListField(child=serializers.IntegerField())


class MessageSerializer(serializers.ModelSerializer[Message]):
    author_name = serializers.CharField(source="author.name", read_only=True)
    attachments = AttachmentSerializer(many=True, read_only=True)
    reactions = serializers.SerializerMethodField()

    class Meta:
        model = Message
        read_only_fields = [
            "id",
            "seq",
            "channel",
            "thread",
            "author",
            "client_id",
            "text",
            "html",
            "kind",
            "data",
            "addressed",
            "label",
            "reply_count",
            "created_at",
            "edited_at",
            "pinned_at",
            "deleted_at",
        ]
        fields = [*read_only_fields, "author_name", "attachments", "reactions"]
        validators: list[object] = []

    @extend_schema_field(ReactionSerializer(many=True))
    def get_reactions(self, message: Message) -> list[dict[str, Any]]:
        return [
            {"emoji": emoji, "members": [each.id for each in people]}
            for emoji, people in message.reactors
        ]


class EventSerializer(serializers.ModelSerializer[ChannelEvent]):
    message = MessageSerializer(help_text="The message as it is now.")

    class Meta:
        model = ChannelEvent
        fields = ["seq", "type", "message", "created_at"]


class ReadSerializer(serializers.Serializer[None]):
    seq = serializers.IntegerField(default=None, min_value=0, help_text="Left out: everything.")
    thread = serializers.IntegerField(default=None, allow_null=True)


class UnreadSerializer(serializers.Serializer[Any]):
    channel = serializers.IntegerField()
    read_seq = serializers.IntegerField()
    messages = serializers.IntegerField(help_text="Outside threads; 100 stands for 100 or more.")
    mentioned = serializers.BooleanField()
    muted = serializers.BooleanField()
    threads = serializers.DictField(
        child=serializers.IntegerField(), help_text="Unread replies, by the root's id."
    )
