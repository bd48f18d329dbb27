"""What people do to a message that is already there. None of it starts work or counts as unread."""

import emoji
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.attachments.actions import erase
from channels_app.messages.actions import validate_text
from channels_app.messages.addressing import render_for
from channels_app.messages.events import lock_channel, record
from channels_app.messages.models import ChannelEvent, Message
from channels_app.messages.pace import count_action
from channels_app.messages.signals import message_deleted, message_edited
from channels_app.rooms.access import refuse_if_archived
from channels_app.rooms.models import Channel

MAX_KINDS_OF_REACTION = 50
MAX_PINS = 100


def edit_message(actor: Member, message: Message, text: str) -> None:
    if message.is_card or message.author_id != actor.id:
        raise PermissionDenied(_("You can edit only your own messages."))
    validate_text(text, may_be_empty=message.attachments.exists())
    rendered = render_for(message.channel, text)
    with transaction.atomic():
        locked = _begin_change(actor, message)
        if text == message.text:
            return
        message.text, message.html, message.edited_at = text, rendered.html, timezone.now()
        message.save(update_fields=["text", "html", "edited_at"])
        message.mentioned.set(rendered.mentioned)
        record(ChannelEvent.Type.EDITED, message, locked)
        message_edited.send(Message, message=message)


@transaction.atomic
def delete_message(actor: Member, message: Message) -> None:
    """The row stays, for its replies and whatever else points at it. All that it said is erased."""
    if message.is_card:
        raise PermissionDenied(_("A card is the record of a task, so it cannot be deleted."))
    if message.author_id != actor.id and not actor.is_admin:
        raise PermissionDenied(_("Only its author or an admin can delete a message."))
    locked = lock_channel(message.channel_id, actor)
    message.refresh_from_db()
    if message.deleted_at:
        return
    message.text = message.html = message.label = ""
    message.deleted_at, message.pinned_at = timezone.now(), None
    message.save(update_fields=["text", "html", "label", "deleted_at", "pinned_at"])
    erase(message.attachments.all())
    message.mentioned.clear()
    message.reactions.all().delete()
    message.followers.all().delete()
    if message.thread_id:
        Message.objects.filter(id=message.thread_id).update(reply_count=F("reply_count") - 1)
    record(ChannelEvent.Type.DELETED, message, locked)
    message_deleted.send(Message, message=message)


@transaction.atomic
def set_reaction(actor: Member, message: Message, symbol: str, present: bool) -> None:
    if not emoji.is_emoji(symbol):
        raise ValidationError(_("A reaction is one emoji."))
    locked = _begin_change(actor, message)
    if present:
        others = message.reactions.exclude(emoji=symbol).order_by().values("emoji").distinct()
        if others.count() >= MAX_KINDS_OF_REACTION:
            raise ValidationError(
                _("A message can have %(limit)s different reactions at most."),
                params={"limit": MAX_KINDS_OF_REACTION},
            )
        changed = message.reactions.get_or_create(member=actor, emoji=symbol)[1]
    else:
        changed = message.reactions.filter(member=actor, emoji=symbol).delete()[0] > 0
    if changed:
        record(ChannelEvent.Type.REACTED, message, locked)


@transaction.atomic
def set_pinned(actor: Member, message: Message, pinned: bool) -> None:
    locked = _begin_change(actor, message)
    if pinned == bool(message.pinned_at):
        return
    if pinned and locked.messages.filter(pinned_at__isnull=False).count() >= MAX_PINS:
        raise ValidationError(
            _("A channel can have %(limit)s pins at most. Unpin an old one first."),
            params={"limit": MAX_PINS},
        )
    message.pinned_at = timezone.now() if pinned else None
    message.save(update_fields=["pinned_at"])
    record(ChannelEvent.Type.PINNED if pinned else ChannelEvent.Type.UNPINNED, message, locked)


def _begin_change(actor: Member, message: Message) -> Channel:
    """Lock the channel, and bring `message` up to date under that lock."""
    locked = lock_channel(message.channel_id, actor)
    refuse_if_archived(actor, locked)
    message.refresh_from_db()
    if message.deleted_at:
        raise Http404
    count_action(actor)
    return locked
