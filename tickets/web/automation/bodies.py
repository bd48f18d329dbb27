"""What the REST calls for workflows and for automations have in common."""

from typing import Any

from rest_framework import serializers

from tickets.lifecycle.models import Ticket

ID: dict[str, Any] = {"min_value": 1, "max_value": 2**62}
METHODS = ["get", "post", "patch", "delete"]


class InChannel(serializers.Serializer[None]):
    channel = serializers.IntegerField(required=False, **ID)


class StartedSerializer(serializers.Serializer[Ticket]):
    ticket = serializers.IntegerField(source="id")
    thread = serializers.IntegerField(source="thread_id")


def changes_in(serializer: serializers.BaseSerializer[Any]) -> dict[str, Any]:
    return {name: each for name, each in serializer.validated_data.items() if name != "channel_id"}
