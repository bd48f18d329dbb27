from django.db import models

from channels_app.accounts.models import Member
from channels_app.rooms.models import Channel


class Look(models.Model):
    """A visible, focused page with a channel open. The page renews it, or it lapses."""

    page = models.UUIDField(primary_key=True)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    until = models.DateTimeField()
