from django.db import models


class Claim(models.Model):
    """A place in a folder's queue. Places are served by rising rank."""

    class State(models.TextChoices):
        PENDING = "pending"  # still being planned: later claims wait to see what it becomes
        READY = "ready"
        ASIDE = "aside"  # keeps its rank, but blocks nobody
        RELEASED = "released"

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    # Null for a writer that is no ticket.
    round = models.OneToOneField("tickets.Round", models.CASCADE, null=True, related_name="claim")
    state = models.CharField(max_length=12, choices=State)
    rank = models.BigIntegerField()
    asked_at = models.DateTimeField(auto_now_add=True)
    granted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["channel", "rank"],
                condition=~models.Q(state="released"),
                name="open_claims",
            )
        ]


class Lease(models.Model):
    """Which claim may write a channel's folder. It never belongs to a server."""

    channel = models.OneToOneField(
        "channels_app.Channel", models.CASCADE, primary_key=True, related_name="lease"
    )
    holder = models.OneToOneField(Claim, models.RESTRICT, null=True, related_name="lease")
    epoch = models.BigIntegerField(default=0)
    # True from a writer's start until it is confirmed gone, which may be long after it is revoked.
    occupied = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(occupied=False) | models.Q(holder__isnull=False),
                name="a_writer_has_a_holder",
            )
        ]
