from django.db import models

from channels_app.accounts.models import Member
from channels_app.rooms.models import Channel

PLAIN = "text"
MAX_CLIENT_ID_LENGTH = 128


class Message(models.Model):
    """Any `kind` but "text" is a card, drawn from `data` by `templates/cards/<kind>.html`."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="messages", db_index=False)
    author = models.ForeignKey(Member, models.PROTECT, related_name="messages")
    thread = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="replies", db_index=False
    )
    text = models.TextField()
    html = models.TextField()
    kind = models.CharField(max_length=32, default=PLAIN)
    data = models.JSONField(default=dict)
    client_id = models.CharField(max_length=MAX_CLIENT_ID_LENGTH, null=True)  # noqa: DJ001
    addressed = models.BooleanField(default=False)
    seq = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    # Kept on a thread's root, so that a timeline needs no look into its threads.
    reply_count = models.PositiveIntegerField(default=0)
    newest_card = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "seq"], name="one_message_per_seq"),
            models.UniqueConstraint(
                fields=["channel", "author", "client_id"],
                name="one_message_per_client_id",
            ),
        ]
        indexes = [
            models.Index(
                fields=["channel", "seq"], condition=models.Q(thread=None), name="timeline"
            ),
            models.Index(
                fields=["thread", "seq"], condition=models.Q(thread__isnull=False), name="replies"
            ),
        ]

    @property
    def is_card(self) -> bool:
        return self.kind != PLAIN


class ChannelEvent(models.Model):
    """One change to a channel. Its `seq` rises by one, so a reader can tell what it missed."""

    class Type(models.TextChoices):
        POSTED = "message.posted"
        CARD_UPDATED = "card.updated"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="events", db_index=False)
    seq = models.BigIntegerField()
    type = models.CharField(max_length=32, choices=Type)
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "seq"], name="one_event_per_seq")]
