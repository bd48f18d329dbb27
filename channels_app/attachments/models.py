import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from channels_app.accounts.models import Member
from channels_app.messages.models import Message
from channels_app.rooms.models import Channel


class Attachment(models.Model):
    """Until it is sent with a message, only its author can reach it."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="attachments")
    author = models.ForeignKey(Member, models.PROTECT, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="attachments")
    # The name on disk: nothing that a person chose becomes part of a path.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    preview_width = models.PositiveIntegerField(null=True)
    preview_height = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    @property
    def path(self) -> Path:
        return Path(settings.DATA_DIR, "uploads", self.key.hex[:2], self.key.hex)

    @property
    def preview_path(self) -> Path:
        return self.path.with_suffix(".webp")

    @property
    def has_preview(self) -> bool:
        return self.preview_width is not None

    @property
    def url(self) -> str:
        return reverse("attachment", args=[self.channel_id, self.id])

    @property
    def preview_url(self) -> str | None:
        return f"{self.url}preview/" if self.has_preview else None

    @property
    def shown_size(self) -> tuple[int, int]:
        """Under a message: small enough to scroll past, and large enough to tap."""
        width, height = self.preview_width or 1, self.preview_height or 1
        scale = min(1, 400 / width, 260 / height)
        return max(48, round(width * scale)), max(48, round(height * scale))
