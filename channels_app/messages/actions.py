from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.live import hints
from channels_app.messages import markdown
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.models import MAX_CLIENT_ID_LENGTH, PLAIN, ChannelEvent, Message
from channels_app.messages.signals import message_posted
from channels_app.rooms.access import visible_channels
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
) -> Message:
    """Posting again under the same `client_id` returns the first message and changes nothing."""
    validate_text(text)
    if client_id:
        _validate_client_id(client_id)
    if thread and (thread.channel_id != channel.id or thread.thread_id):
        raise ValidationError(_("Reply to the first message of a thread in this channel."))
    rendered = markdown.render(text)
    if to_agent is None:
        to_agent = rendered.mentions_agent or addressed_by_default(channel, thread)

    with transaction.atomic():
        seq = _lock_for_next_seq(author, channel.id)
        sent = Message.objects.filter(channel=channel, author=author, client_id=client_id)
        if client_id and (earlier := sent.first()):
            return earlier
        message = Message.objects.create(
            channel=channel,
            author=author,
            thread=thread,
            text=text,
            html=rendered.html,
            kind=kind,
            data=data or {},
            client_id=client_id or None,
            addressed=to_agent and not author.is_bot,
            seq=seq,
        )
        if thread:
            Message.objects.filter(id=thread.id).update(reply_count=F("reply_count") + 1)
        _record(ChannelEvent.Type.POSTED, message, seq)
        message_posted.send(Message, message=message, addressed=message.addressed)
    return message


def update_card(message: Message, *, text: str, data: dict[str, Any]) -> None:
    validate_text(text)
    message.text, message.html, message.data = text, markdown.render(text).html, data
    with transaction.atomic():
        seq = _lock_for_next_seq(message.author, message.channel_id)
        message.save(update_fields=["text", "html", "data"])
        _record(ChannelEvent.Type.CARD_UPDATED, message, seq)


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


def validate_text(text: str) -> None:
    if not text.strip():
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


def _lock_for_next_seq(author: Member, channel_id: int) -> int:
    """The channel stays locked until the commit, so its events commit in order."""
    locked = visible_channels(author).select_for_update(no_key=True).filter(id=channel_id)
    last_seq = locked.values_list("last_seq", flat=True).first()
    if last_seq is None:
        raise Http404
    return last_seq + 1


def _record(change: ChannelEvent.Type, message: Message, seq: int) -> None:
    Channel.objects.filter(id=message.channel_id).update(last_seq=seq)
    ChannelEvent.objects.create(
        channel_id=message.channel_id, seq=seq, type=change, message=message
    )
    if message.is_card and message.thread_id:
        Message.objects.filter(id=message.thread_id).update(newest_card=message)
    hints.channel_changed(message.channel_id)
