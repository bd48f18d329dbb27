import re
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member, agent_of
from channels_app.attachments.actions import MAX_PER_MESSAGE
from channels_app.messages import history, markdown
from channels_app.messages.access import access_root, pins_in
from channels_app.messages.actions import MAX_TEXT_LENGTH
from channels_app.messages.models import Message
from channels_app.rooms.access import access_channel, visible_channels
from channels_app.shell import access_entry


@login_required
@never_cache
def channel(request: HttpRequest, channel_id: int, root_id: int | None = None) -> HttpResponse:
    """A channel, with one of its threads open or not. htmx asks for the thread alone.

    `?at=SEQ` opens the thread, or else the timeline, at that message.
    """
    entry = access_entry(request, channel_id)
    channel, at = entry.channel, _seq_in(request, "at")
    context: dict[str, Any] = {"channel": channel, "entry": entry}
    if root_id is not None:
        context["thread"] = history.around(channel, access_root(channel, root_id), at)
        if request.headers.get("HX-Request"):
            return render(request, "messages/thread.html", context)
    context |= {
        "timeline": history.around(channel, None, at if root_id is None else None),
        "agent": agent_of(channel.workspace_id),
        "max_upload_mb": settings.MAX_UPLOAD_BYTES >> 20,
        "max_files": MAX_PER_MESSAGE,
    }
    return render(request, "messages/channel.html", context)


@login_required
@never_cache
def stretch(request: HttpRequest, channel_id: int, root_id: int | None = None) -> HttpResponse:
    """Messages `?before=`, `?after=` or `?at=` a sequence number; otherwise the newest."""
    channel = access_channel(access_member(request), channel_id)
    root = None if root_id is None else access_root(channel, root_id)
    if (seq := _seq_in(request, "before")) is not None:
        page = history.before(channel, root, seq)
    elif (seq := _seq_in(request, "after")) is not None:
        page = history.after(channel, root, seq)
    else:
        page = history.around(channel, root, _seq_in(request, "at"))
    return HttpResponse(render_to_string("messages/page.html", {"channel": channel, "page": page}))


@login_required
@never_cache
def heading(request: HttpRequest, channel_id: int) -> HttpResponse:
    entry = access_entry(request, channel_id)
    return render(request, "messages/heading.html", {"channel": entry.channel, "entry": entry})


@login_required
@never_cache
def pins(request: HttpRequest, channel_id: int) -> HttpResponse:
    channel = access_channel(access_member(request), channel_id)
    return render(request, "messages/pins.html", {"pins": pins_in(channel)})


@login_required
def permalink(request: HttpRequest, message_id: int) -> HttpResponse:
    readable = Message.objects.filter(channel__in=visible_channels(access_member(request)))
    message = get_object_or_404(readable, id=message_id)
    query = {**request.GET.dict(), "at": str(message.seq)}
    if message.thread_id:
        return redirect(
            reverse("thread", args=[message.channel_id, message.thread_id], query=query)
        )
    return redirect(reverse("channel", args=[message.channel_id], query=query))


@login_required
@require_POST
def draft_mentions(request: HttpRequest) -> HttpResponse:
    """Lets the composer say where a draft will go, with no second parser in the browser."""
    draft = request.POST.get("text", "")[:MAX_TEXT_LENGTH]
    return JsonResponse({"agent": markdown.render(draft).to_agent})


def _seq_in(request: HttpRequest, name: str) -> int | None:
    given = request.GET.get(name, "")
    return int(given) if re.fullmatch("[0-9]{1,18}", given) else None
