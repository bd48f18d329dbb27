from datetime import time

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member, User
from channels_app.messages.models import Message


class Notification(models.Model):
    """The outbox: one person is to hear of one message."""

    class Kind(models.TextChoices):
        RESULT = "result", _("A task of mine is finished")
        FAILURE = "failure", _("A task of mine failed")
        QUESTION = "question", _("The agent has a question")
        APPROVAL = "approval", _("Something needs my approval")
        MENTION = "mention", _("Someone mentions me")
        DIRECT = "direct", _("I get a direct message")

    message = models.ForeignKey(Message, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="notifications")
    kind = models.CharField(max_length=16, choices=Kind)
    # When to try next, or when a sender's claim runs out. Null once there is nothing left to do.
    due_at = models.DateTimeField(null=True, db_default=Now())
    attempts = models.PositiveSmallIntegerField(default=0)
    # Ids of the devices that are dealt with, so that a retry passes over them.
    settled = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["message", "member"], name="told_once_per_message")
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="outbox")
        ]


class Device(models.Model):
    """One browser's push subscription."""

    user = models.ForeignKey(User, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=80, blank=True)
    endpoint = models.CharField(max_length=2000, unique=True)
    p256dh = models.CharField(max_length=100)
    auth = models.CharField(max_length=32)
    # Why the latest push did not get through; blank if it did.
    error = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


def _every_kind() -> list[str]:
    return Notification.Kind.values


class PushPreferences(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    kinds = models.JSONField(default=_every_kind)
    show_text = models.BooleanField(default=True)
    quiet = models.BooleanField(default=False)
    quiet_from = models.TimeField(default=time(22))
    quiet_until = models.TimeField(default=time(7))
