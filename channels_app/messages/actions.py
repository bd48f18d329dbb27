"""Posting, and what the agent does to its cards. What people do afterwards is in `changes`."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.actions import attach
from channels_app.attachments.models import Attachment
from channels_app.compiled import insert, where
from channels_app.live import hints
from channels_app.messages import markdown, unread
from channels_app.messages.access import mark_bare
from channels_app.messages.addressing import addressed_by_default, render_for
from channels_app.messages.events import lock_channel, record
from channels_app.messages.models import MAX_CLIENT_ID_LENGTH, PLAIN, ChannelEvent, Message
from channels_app.messages.pace import count_action
from channels_app.messages.signals import message_posted
from channels_app.rooms.access import refuse_if_archived
from channels_app.rooms.models import Channel
from channels_app.text import validate_storable

MAX_TEXT_LENGTH = 100_000


def post_message(
    author: Member,
    channel: Channel,
    text: str,
    *,
    thread: Message | None = None,
    client_id: str | None = None,
    to_agent: bool | None = None,
    kind: str = PLAIN,
    data: dict[str, Any] | None = None,
    attachments: Sequence[Attachment] = (),
) -> Message:
    """Posting again under the same `client_id` returns the first message and changes nothing."""
    validate_text(text, may_be_empty=bool(attachments))
    if client_id:
        _validate_client_id(client_id)
    if thread and (thread.channel_id != channel.id or thread.thread_id):
        raise ValidationError(_("Reply to the first message of a thread in this channel."))
    rendered = render_for(channel, text)
    if to_agent is None:
        to_agent = rendered.to_agent
    if to_agent is None:
        to_agent = addressed_by_default(channel, thread)

    with transaction.atomic():
        locked = lock_channel(channel.id, author)
        sender = {"channel": channel.id, "author": author.id}
        if client_id and (earlier := where(Message, client_id=client_id, **sender)):
            return earlier[0]
        refuse_if_archived(author, locked)
        count_action(author)
        message = Message(
            channel=channel,
            author=author,
            thread=thread,
            text=text,
            html=rendered.html,
            kind=kind,
            data=data or {},
            client_id=client_id or None,
            addressed=to_agent and not author.is_bot,
            seq=locked.last_seq + 1,
        )
        insert(message)
        if attachments:
            attach(message, attachments)
        else:
            mark_bare(message)
        if rendered.mentioned:
            message.mentioned.add(*rendered.mentioned)
        if thread:
            Message.objects.filter(id=thread.id).update(reply_count=F("reply_count") + 1)
        unread.note_post(message, rendered.mentioned)
        record(ChannelEvent.Type.POSTED, message, locked)
        message_posted.send(Message, message=message, addressed=message.addressed)
    return message


def update_card(message: Message, *, text: str, data: dict[str, Any]) -> None:
    validate_text(text)
    message.text, message.html, message.data = text, markdown.render(text).html, data
    with transaction.atomic(savepoint=False):
        locked = lock_channel(message.channel_id)
        message.save(update_fields=["text", "html", "data"])
        record(ChannelEvent.Type.CARD_UPDATED, message, locked)


@transaction.atomic
def set_label(message: Message, kind: str) -> None:
    """Have `templates/cards/labels/<kind>.html` drawn under a message. "" removes it."""
    locked = lock_channel(message.channel_id)
    if (
        Message.objects.filter(id=message.id, deleted_at=None)
        .exclude(label=kind)
        .update(label=kind)
    ):
        message.label = kind
        record(ChannelEvent.Type.LABELLED, message, locked)


def stream_text(root: Message, key: str, text: str) -> None:
    """Show the agent's whole answer so far, until a message with `key` as client id is posted."""
    hints.progress(
        {
            "type": "stream",
            "channel": root.channel_id,
            "thread": root.id,
            "key": key,
            "text": text[:MAX_TEXT_LENGTH],
        }
    )


def show_activity(card: Message, text: str) -> None:
    hints.progress({"type": "activity", "channel": card.channel_id, "key": card.id, "text": text})


def validate_text(text: str, *, may_be_empty: bool = False) -> None:
    if not (text.strip() or may_be_empty):
        raise ValidationError(_("The message is empty. Write something first."), code="empty")
    if len(text) > MAX_TEXT_LENGTH:
        raise ValidationError(
            _("This has %(length)s characters and the limit is %(limit)s. Send it in parts."),
            params={"length": f"{len(text):,}", "limit": f"{MAX_TEXT_LENGTH:,}"},
            code="too_long",
        )
    validate_storable(text)


def _validate_client_id(client_id: str) -> None:
    validate_storable(client_id)
    if len(client_id) > MAX_CLIENT_ID_LENGTH:
        raise ValidationError(
            _("A client id can have %(limit)s characters at most."),
            params={"limit": MAX_CLIENT_ID_LENGTH},
        )
