from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from channels_app.accounts.addresses import shareable_url
from channels_app.accounts.invites import DEFAULT_DAYS, MAX_DAYS
from channels_app.accounts.models import ApiToken, Invite, Member, User, Workspace


def _role(**options: Any) -> serializers.ChoiceField:
    errors: dict[str, Any] = {"invalid_choice": _("Choose admin, member or guest.")}
    return serializers.ChoiceField(Member.Role.choices, error_messages=errors, **options)


def _password(**options: Any) -> serializers.CharField:
    return serializers.CharField(write_only=True, trim_whitespace=False, **options)


class SignInSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(write_only=True)
    password = _password()
    name = serializers.CharField(write_only=True, default="", allow_blank=True)
    token = serializers.CharField(read_only=True)


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        read_only_fields = fields = ["id", "name", "last_used_on", "created_at"]


class MemberSerializer(serializers.Serializer[Member]):
    id = serializers.IntegerField(read_only=True)
    workspace = serializers.IntegerField(source="workspace_id", read_only=True)
    username = serializers.CharField()
    password = _password()
    role = _role(default=Member.Role.MEMBER)
    name = serializers.CharField(default="", allow_blank=True)
    title = serializers.CharField(read_only=True)
    is_bot = serializers.BooleanField(read_only=True)
    is_active = serializers.BooleanField(read_only=True)


class StandingSerializer(serializers.Serializer[Any]):
    role = _role(required=False)
    # Without a default of None, a form that leaves it out would mean "false".
    is_active = serializers.BooleanField(allow_null=True, default=None)


class ProfileSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        read_only_fields = ["username"]
        fields = ["username", "name", "title", "language", "time_zone"]


class NewPasswordSerializer(serializers.Serializer[Any]):
    password = _password()


class PasswordChangeSerializer(NewPasswordSerializer):
    current_password = _password(default="")


class LinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField()


class JoinSerializer(serializers.Serializer[Any]):
    """Left empty by someone who is signed in."""

    username = serializers.CharField(default="")
    password = _password(default="")
    name = serializers.CharField(default="", allow_blank=True)


class ChannelIds(serializers.ListField):
    child = serializers.IntegerField()

    def get_attribute(self, instance: Invite) -> list[int]:
        return [each.id for each in instance.channels.all()]


class InviteSerializer(serializers.ModelSerializer[Invite]):
    role = _role(default=Member.Role.MEMBER)
    days = serializers.IntegerField(
        write_only=True, default=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS
    )
    channels = ChannelIds(default=list)
    url = serializers.SerializerMethodField()

    class Meta:
        model = Invite
        read_only_fields = ["id", "code", "uses", "created_by", "expires_at"]
        fields = [*read_only_fields, "role", "days", "channels", "url"]

    def get_url(self, invite: Invite) -> str:
        return shareable_url(self.context["request"], reverse("join", args=[invite.code]))


class WorkspaceSerializer(serializers.ModelSerializer[Workspace]):
    class Meta:
        model = Workspace
        fields = ["id", "name", "language"]
