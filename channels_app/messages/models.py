import html
import re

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
    mentioned = models.ManyToManyField(Member, related_name="mentions")
    # Drawn under the message by `templates/cards/labels/<label>.html`.
    label = models.CharField(max_length=32, default="")
    created_at = models.DateTimeField(auto_now_add=True)
    edited_at = models.DateTimeField(null=True)
    pinned_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)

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
            models.Index(
                fields=["channel", "pinned_at"],
                condition=models.Q(pinned_at__isnull=False),
                name="pins",
            ),
        ]

    @property
    def is_card(self) -> bool:
        return self.kind != PLAIN

    @property
    def is_gone(self) -> bool:
        """A deleted message keeps its place only while it has replies."""
        return self.deleted_at is not None and not self.reply_count

    @property
    def excerpt(self) -> str:
        """Its opening as plain text, or else its files' names."""
        opening = html.unescape(re.sub("<[^>]*>?", "", self.html[:2000])).strip()
        return opening[:300] or ", ".join(each.name for each in self.attachments.all())

    @property
    def reactors(self) -> list[tuple[str, list[Member]]]:
        """Each emoji in the order of its first use, with those who chose it."""
        people: dict[str, list[Member]] = {}
        for reaction in self.reactions.all():
            people.setdefault(reaction.emoji, []).append(reaction.member)
        return list(people.items())


class Reaction(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="reactions", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    emoji = models.CharField(max_length=32)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["message", "member", "emoji"], name="react_once")
        ]


class ThreadFollower(models.Model):
    """Someone who started a thread, replied in it or was mentioned in it."""

    root = models.ForeignKey(Message, models.CASCADE, related_name="followers", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    read_seq = models.BigIntegerField()
    # Whether a reply came after `read_seq`: it spares a look into every thread ever followed.
    behind = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["root", "member"], name="follow_once")]
        indexes = [models.Index(fields=["member"], condition=models.Q(behind=True), name="behind")]


class Pace(models.Model):
    """How much a member has written in one minute of the clock."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="+")
    minute = models.BigIntegerField(default=0)
    count = models.IntegerField(default=0)


class ChannelEvent(models.Model):
    """One change to a channel. Its `seq` rises by one, so a reader can tell what it missed."""

    class Type(models.TextChoices):
        POSTED = "message.posted"
        EDITED = "message.edited"
        DELETED = "message.deleted"
        REACTED = "message.reacted"
        PINNED = "message.pinned"
        UNPINNED = "message.unpinned"
        LABELLED = "message.labelled"
        CARD_UPDATED = "card.updated"

    # What makes a card its thread's newest.
    CARD_NEWS = (Type.POSTED, Type.CARD_UPDATED)

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="events", db_index=False)
    seq = models.BigIntegerField()
    type = models.CharField(max_length=32, choices=Type)
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "seq"], name="one_event_per_seq")]
