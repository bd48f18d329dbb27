from collections.abc import Sequence
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import UserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Upper
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from channels_app.rooms.models import Channel

AGENT_NAME = "AXIT"


class Users(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Phones capitalise the first letter of what is typed.
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(max_length=80, blank=True)
    title = models.CharField(max_length=80, blank=True)
    # Blank follows the workspace.
    language = models.CharField(max_length=8, choices=settings.LANGUAGES, blank=True)
    # Blank until their browser has said.
    time_zone = models.CharField(max_length=64, blank=True)
    # Whether any of their memberships is.
    is_active = models.BooleanField(default=True)
    password_chosen_by_admin = models.BooleanField(default=False)
    # Raising it ends every session.
    session_generation = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    memberships_just_read: "Sequence[Member]" = ()  # used once, by `access`

    objects = Users()

    USERNAME_FIELD = "username"

    class Meta:
        # Upper, because that is how `iexact` compares.
        constraints = [models.UniqueConstraint(Upper("username"), name="one_user_per_username")]

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.time_zone) if self.time_zone else UTC

    def get_session_auth_hash(self) -> str:
        salt = f"session {self.session_generation}"
        return salted_hmac(salt, self.password, algorithm="sha256").hexdigest()


class Workspace(models.Model):
    name = models.CharField(max_length=80)
    language = models.CharField(max_length=8, choices=settings.LANGUAGES)
    demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Members(models.Manager["Member"]):
    def get_queryset(self) -> models.QuerySet["Member"]:
        # A member's name and language live on these two.
        return super().get_queryset().select_related("user", "workspace")


class Member(models.Model):
    """A person in a workspace, or its agent."""

    class Role(models.TextChoices):
        ADMIN = "admin", _("Admin")
        MEMBER = "member", _("Member")
        GUEST = "guest", _("Guest")

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    role = models.CharField(max_length=8, choices=Role, default=Role.MEMBER)
    is_bot = models.BooleanField(default=False)
    # A deactivated member cannot get in, and what they wrote stays.
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Members()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "user"], name="one_member_per_user"),
            models.UniqueConstraint(
                fields=["workspace"], condition=models.Q(user=None), name="one_agent_per_workspace"
            ),
            models.CheckConstraint(
                condition=models.Q(user__isnull=False) | models.Q(is_bot=True),
                name="people_have_a_user",
            ),
        ]

    @property
    def username(self) -> str:
        return self.user.username if self.user else AGENT_NAME

    @property
    def name(self) -> str:
        return (self.user and self.user.name) or self.username

    @property
    def title(self) -> str:
        return self.user.title if self.user else ""

    @property
    def language(self) -> str:
        return (self.user and self.user.language) or self.workspace.language

    @property
    def is_admin(self) -> bool:
        return self.role == self.Role.ADMIN

    @property
    def is_guest(self) -> bool:
        return self.role == self.Role.GUEST


class Invite(models.Model):
    """A link with which any number of people can join, until it expires or is revoked."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invites")
    created_by = models.ForeignKey(Member, models.CASCADE, related_name="invites")
    code = models.CharField(max_length=32, unique=True)
    role = models.CharField(max_length=8, choices=Member.Role, default=Member.Role.MEMBER)
    channels = models.ManyToManyField("channels_app.Channel", related_name="+")
    uses = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def channels_in_order(self) -> list["Channel"]:
        """A team's own come before those that everyone shares."""
        return sorted(self.channels.all(), key=lambda each: (not each.private, each.id))

    @property
    def private_channels(self) -> list[str]:
        return [each.name for each in self.channels_in_order if each.private]


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    last_used_on = models.DateField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class FailedSignIn(models.Model):
    # Both are keyed digests: people sometimes type their password as their name.
    username = models.CharField(max_length=64, db_index=True, default="")
    address = models.CharField(max_length=64, db_index=True, default="")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
