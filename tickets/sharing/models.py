import secrets

from django.db import models
from django.db.models.functions import Now

from channels_app.accounts.models import Member
from tickets.folders.models import Checkpoint
from tickets.lifecycle.models import Round


def new_key() -> str:
    return secrets.token_urlsafe(24)


class Shares(models.QuerySet["Share"]):
    def unexpired(self) -> "Shares":
        return self.filter(revoked_at=None, expires_at__gt=Now())


class Share(models.Model):
    """A link to one result as it was, for people with no account."""

    key = models.CharField(max_length=40, unique=True, default=new_key)
    round = models.ForeignKey(Round, models.CASCADE, related_name="shares")
    version = models.CharField(max_length=20, blank=True)
    # While the link lasts, trimming the history spares this.
    checkpoint = models.ForeignKey(Checkpoint, models.RESTRICT, null=True, related_name="shares")
    paths = models.JSONField(default=list)  # all that the link gives away, the deliverable first
    made_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    objects = Shares.as_manager()
