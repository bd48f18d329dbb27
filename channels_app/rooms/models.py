from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from channels_app.accounts.models import Member, Workspace


class Channel(models.Model):
    class Kind(models.TextChoices):
        WORK = "work", _("Work channel")
        TALK = "talk", _("Talk channel")
        DIRECT = "direct", _("Direct message")

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=80)
    kind = models.CharField(max_length=8, choices=Kind)
    private = models.BooleanField(default=False)
    topic = models.CharField(max_length=250, blank=True)
    # In a direct channel, its people's ids in order: the same people always meet in the same one.
    direct_key = models.CharField(max_length=200, blank=True)
    creator = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="+")
    archived_at = models.DateTimeField(null=True, blank=True)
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
            ),
            models.UniqueConstraint(
                fields=["workspace", "direct_key"],
                condition=models.Q(kind="direct"),
                name="one_direct_channel_per_group",
            ),
        ]

    @property
    def is_work(self) -> bool:
        return self.kind == self.Kind.WORK

    @property
    def is_direct(self) -> bool:
        return self.kind == self.Kind.DIRECT

    def title_for(self, reader: Member) -> str:
        """A direct channel is called after the others in it."""
        if not self.is_direct:
            return self.name
        others = sorted(each.name for each in self.members.all() if each.id != reader.id)
        return ", ".join(others) or reader.name


class ChannelMember(models.Model):
    """Puts a channel in a sidebar. It also lets a guest in, or anyone into a private channel."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    muted = models.BooleanField(default=False)
    # Outside threads: how far they have read, and where they were last mentioned.
    read_seq = models.BigIntegerField(default=0)
    mention_seq = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["member", "channel"], name="in_a_channel_once")
        ]
