"""What was meant for one person, in any channel: mentions, and replies in their threads."""

from dataclasses import dataclass

from django.contrib.auth.decorators import login_required
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from channels_app.accounts.access import access_member
from channels_app.accounts.models import Member
from channels_app.messages.models import Message, ThreadFollower
from channels_app.push.models import Notification
from channels_app.rooms.access import visible_channels
from channels_app.rooms.models import ChannelMember

LENGTH = 50


@dataclass(frozen=True)
class Item:
    message: Message
    is_unread: bool


@login_required
def activity(request: HttpRequest) -> HttpResponse:
    return render(request, "rooms/activity.html", {"items": items_for(access_member(request))})


def items_for(member: Member) -> list[Item]:
    """Newest first. A thread stands for itself by its latest reply from someone else."""
    readable = Message.objects.filter(channel__in=visible_channels(member), deleted_at=None)
    readable = readable.exclude(author=member)
    followed = ThreadFollower.objects.filter(member=member)
    latest = readable.filter(thread=OuterRef("root")).order_by("-seq").values("id")[:1]
    # An @channel leaves a notification, and is no mention by name.
    called = Notification.objects.filter(member=member, kind=Notification.Kind.MENTION)
    ids = [
        *_newest(readable.filter(mentioned=member)),
        *_newest(readable.filter(id__in=called.values("message"))),
        *_newest(readable.filter(id__in=followed.values(reply=Subquery(latest)))),
    ]
    found = Message.objects.filter(id__in=ids).select_related("author__user", "channel", "thread")
    messages = list(found.order_by("-id")[:LENGTH])

    roots = {each.thread_id for each in messages}
    in_threads = dict(followed.filter(root__in=roots).values_list("root", "read_seq"))
    in_channels = dict(
        ChannelMember.objects.filter(member=member).values_list("channel", "read_seq")
    )

    def is_unread(message: Message) -> bool:
        cursors = in_threads if message.thread_id else in_channels
        return message.seq > cursors.get(message.thread_id or message.channel_id, message.seq)

    return [Item(each, is_unread(each)) for each in messages]


def _newest(messages: QuerySet[Message]) -> list[int]:
    return list(messages.order_by("-id").values_list("id", flat=True)[:LENGTH])
