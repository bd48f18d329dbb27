from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member, User
from channels_app.messages.models import Message
from channels_app.push.models import Notification, PushPreferences
from channels_app.rooms.access import people_in


def notify(message: Message, members: Iterable[Member], kind: str) -> None:
    """Only stores rows. Whether each person wants it, and may read it, is asked when it is sent.

    A person hears of a message once, as `kind`, even if it also mentions them.
    """
    Notification.objects.bulk_create(
        _rows(message, members, kind),
        update_conflicts=True,
        unique_fields=["message", "member"],
        update_fields=["kind"],
    )


def notify_addressees(message: Message, **_signal: Any) -> None:
    """Those whom a new message is meant for. A card says nothing until `notify` is called."""
    if message.is_card:
        return
    if message.channel.is_direct:
        rows = _rows(message, people_in(message.channel), Notification.Kind.DIRECT)
    elif "@" in message.text:
        rows = _rows(message, message.mentioned.all(), Notification.Kind.MENTION)
    else:
        return
    Notification.objects.bulk_create(rows, ignore_conflicts=True)


def preferences_of(user: User) -> PushPreferences:
    return PushPreferences.objects.filter(user=user).first() or PushPreferences(user=user)


def set_preferences(user: User, **changes: Any) -> PushPreferences:
    wanted = preferences_of(user)
    start = changes.get("quiet_from", wanted.quiet_from)
    if start == changes.get("quiet_until", wanted.quiet_until):
        raise ValidationError({"quiet_until": _("Choose an end that differs from the start.")})
    return PushPreferences.objects.update_or_create(user=user, defaults=changes)[0]


def _rows(message: Message, members: Iterable[Member], kind: str) -> list[Notification]:
    people = {each.id for each in members if not each.is_bot} - {message.author_id}
    return [Notification(message=message, member_id=each, kind=kind) for each in sorted(people)]
