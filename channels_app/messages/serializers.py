from rest_framework import serializers

from channels_app.messages.models import ChannelEvent, Message


class MessageSerializer(serializers.ModelSerializer[Message]):
    # Kept as typed; the posting action says what is wrong with an empty one.
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)
    thread = serializers.IntegerField(source="thread_id", default=None, allow_null=True)
    client_id = serializers.CharField(default=None, allow_null=True, allow_blank=True)
    to_agent = serializers.BooleanField(default=None, allow_null=True, write_only=True)
    author_name = serializers.CharField(source="author.name", read_only=True)

    class Meta:
        model = Message
        read_only_fields = [
            "id",
            "seq",
            "channel",
            "author",
            "html",
            "kind",
            "data",
            "addressed",
            "reply_count",
            "label",
            "created_at",
        ]
        fields = [*read_only_fields, "author_name", "text", "thread", "client_id", "to_agent"]
        validators: list[object] = []


class EventSerializer(serializers.ModelSerializer[ChannelEvent]):
    message = MessageSerializer(help_text="The message as it is now.")

    class Meta:
        model = ChannelEvent
        fields = ["seq", "type", "message", "created_at"]
