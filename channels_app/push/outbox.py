"""From a stored notification to a person's devices. A push may arrive twice, and is never lost."""

import logging
from datetime import timedelta

from celery import shared_task
from django.db.models import F, Q
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from kombu.exceptions import OperationalError

from channels_app.accounts.models import Member
from channels_app.live.presence import is_looking
from channels_app.messages.models import Message, ThreadFollower
from channels_app.push.actions import preferences_of
from channels_app.push.models import Device, Notification
from channels_app.push.quiet_hours import end_of_quiet
from channels_app.push.sending import Push, send
from channels_app.rooms.access import is_muted, visible_channels
from channels_app.rooms.models import ChannelMember
from channels_app.search.plain_text import plain_text

logger = logging.getLogger(__name__)

Kind = Notification.Kind

CLAIM = timedelta(seconds=60)
RETRY_AFTER = [timedelta(seconds=each) for each in (10, 60, 300, 1800, 7200)]
WAKE_AT_ONCE = 50
# A task stands still until these are answered, so muting its channel does not hide them.
WAITING_FOR_THE_PERSON = (Kind.QUESTION, Kind.APPROVAL)


def wake_due() -> None:
    """For the sweep. Someone with no device needs no job."""
    due = Notification.objects.filter(due_at__lte=Now()).order_by("due_at")
    if not due.exists():
        return
    due.exclude(member__user__in=Device.objects.values("user")).update(due_at=None)
    try:
        for notification_id in due.values_list("id", flat=True)[:WAKE_AT_ONCE]:
            deliver.apply_async((notification_id,), expires=10, retry=False)
    except OperationalError as error:
        logger.warning("Notifications wait for the next sweep: %s", error)


@shared_task(name="push.deliver")
def deliver(notification_id: int) -> None:
    row = Notification.objects.filter(id=notification_id)
    if not row.filter(due_at__lte=Now()).update(due_at=Now() + CLAIM, attempts=F("attempts") + 1):
        return
    notification = row.select_related("member__user", "message__channel", "message__author").get()
    claimed = row.filter(attempts=notification.attempts)
    user = notification.member.user
    assert user
    devices = list(user.devices.exclude(id__in=notification.settled))
    preferences = preferences_of(user)
    is_spent = notification.attempts > len(RETRY_AFTER) + 1
    is_wanted = devices and notification.kind in preferences.kinds
    if is_spent or not is_wanted or not _is_news_to_them(notification):
        claimed.update(due_at=None)
    elif morning := end_of_quiet(preferences, user.zone, timezone.now()):
        claimed.update(due_at=morning, attempts=0)
    else:
        settled, waits = notification.settled, []
        for outcome in send(_push_for(notification, preferences.show_text), devices):
            if outcome.is_worth_retrying:
                waits.append(outcome.wait)
            else:
                settled.append(outcome.device.id)
                claimed.update(settled=settled)
        pauses = RETRY_AFTER[notification.attempts - 1 :] if waits else []
        claimed.update(due_at=Now() + max(pauses[0], *waits) if pauses else None)


def _is_news_to_them(notification: Notification) -> bool:
    member, message = notification.member, notification.message
    return (
        member.is_active
        and not message.deleted_at
        and visible_channels(member).filter(id=message.channel_id).exists()
        and (notification.kind in WAITING_FOR_THE_PERSON or not is_muted(member, message.channel))
        and not is_looking(member.id, message.channel_id)
        and not _has_read(member, message)
    )


def _has_read(member: Member, message: Message) -> bool:
    is_past = Q(member=member, read_seq__gte=message.seq)
    if message.thread_id:
        return ThreadFollower.objects.filter(is_past, root=message.thread_id).exists()
    return ChannelMember.objects.filter(is_past, channel=message.channel_id).exists()


def _push_for(notification: Notification, show_text: bool) -> Push:
    message = notification.message
    with translation.override(notification.member.language):
        titles: dict[str, str] = {
            Kind.RESULT: _("Result in #%(channel)s"),
            Kind.FAILURE: _("A task failed in #%(channel)s"),
            Kind.QUESTION: _("AXIT has a question in #%(channel)s"),
            Kind.APPROVAL: _("Approval needed in #%(channel)s"),
            Kind.MENTION: _("%(name)s mentioned you in #%(channel)s"),
            Kind.DIRECT: "%(name)s",
        }
        title = titles[Kind.DIRECT if message.channel.is_direct else notification.kind]
        return Push(
            title=title % {"channel": message.channel.name, "name": message.author.name},
            body=plain_text(message) if show_text else _("Open AXIT to read it."),
            url=reverse("message", args=[message.id]),
            tag=f"message-{message.id}",
        )
