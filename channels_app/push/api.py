from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from channels_app.accounts.access import access_user
from channels_app.push import actions, devices, sending
from channels_app.push.models import Device, Notification, PushPreferences


class SubscriptionKeysSerializer(serializers.Serializer[Any]):
    p256dh = serializers.RegexField(r"^[\w-]+={0,2}$", max_length=100)
    auth = serializers.RegexField(r"^[\w-]+={0,2}$", max_length=32)


class DeviceSerializer(serializers.ModelSerializer[Device]):
    endpoint = serializers.CharField(write_only=True, max_length=2000)
    keys = SubscriptionKeysSerializer(write_only=True)

    class Meta:
        model = Device
        read_only_fields = ["id", "error", "created_at"]
        fields = [*read_only_fields, "name", "endpoint", "keys"]


class PushSettingsSerializer(serializers.ModelSerializer[PushPreferences]):
    kinds = serializers.ListField(child=serializers.ChoiceField(Notification.Kind.choices))
    public_key = serializers.SerializerMethodField(help_text="The `applicationServerKey`.")

    class Meta:
        model = PushPreferences
        fields = ["kinds", "show_text", "quiet", "quiet_from", "quiet_until", "public_key"]

    def get_public_key(self, preferences: PushPreferences) -> str:
        return sending.public_key()


class PushOutcomeSerializer(serializers.Serializer[Any]):
    device = serializers.IntegerField(source="device.id")
    error = serializers.CharField(allow_blank=True)


class PushTestSerializer(serializers.Serializer[Any]):
    results = PushOutcomeSerializer(many=True)


class Devices(generics.ListCreateAPIView[Device]):
    """The browsers that get your pushes. Post a `PushSubscription` as JSON to add one."""

    serializer_class = DeviceSerializer

    def get_queryset(self) -> QuerySet[Device]:
        return access_user(self.request).devices.all()

    def perform_create(self, serializer: serializers.BaseSerializer[Device]) -> None:
        user = access_user(self.request)
        serializer.instance = device = devices.add_device(user, **serializer.validated_data)
        if self.request.session.session_key:
            self.request.session[devices.SESSION_KEY] = device.id


class OneDevice(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, device_id: int) -> Response:
        """Stop pushing to a browser."""
        devices.remove_device(access_user(request), device_id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Settings(generics.RetrieveUpdateAPIView[PushPreferences]):
    """What you are told of, and your quiet hours, which follow your profile's time zone."""

    http_method_names = ["get", "patch"]
    serializer_class = PushSettingsSerializer

    def get_object(self) -> PushPreferences:
        return actions.preferences_of(access_user(self.request))

    def perform_update(self, serializer: serializers.BaseSerializer[PushPreferences]) -> None:
        user = access_user(self.request)
        serializer.instance = actions.set_preferences(user, **serializer.validated_data)


class Test(APIView):
    @extend_schema(request=None, responses=PushTestSerializer)
    def post(self, request: Request) -> Response:
        """Push to all your devices now, and learn what each one's service answered."""
        outcomes = devices.send_test(access_user(request))
        return Response(PushTestSerializer({"results": outcomes}).data)
