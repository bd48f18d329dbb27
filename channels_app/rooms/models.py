from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member, Workspace


class Channel(models.Model):
    class Kind(models.TextChoices):
        WORK = "work", _("Work channel")
        TALK = "talk", _("Talk channel")

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=80)
    kind = models.CharField(max_length=8, choices=Kind)
    private = models.BooleanField(default=False)
    agent_working = models.BooleanField(default=False)
    members: "models.ManyToManyField[Member, ChannelMember]" = models.ManyToManyField(
        Member, through="ChannelMember", related_name="channels"
    )
    # Sequence numbers come from here under a lock: auto-increment ids commit out of order.
    last_seq = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            # Private names may repeat, or a refusal would reveal that such a channel exists.
            models.UniqueConstraint(
                "workspace",
                Lower("name"),
                condition=models.Q(private=False),
                name="one_public_channel_per_name",
            )
        ]

    @property
    def is_work(self) -> bool:
        return self.kind == self.Kind.WORK


class ChannelMember(models.Model):
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "channel"], name="in_a_channel_once")
        ]
