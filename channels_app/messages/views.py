from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from channels_app.accounts.access import access_member, agent_of
from channels_app.messages import markdown
from channels_app.messages.access import access_root, messages_in
from channels_app.messages.actions import MAX_TEXT_LENGTH
from channels_app.messages.addressing import addressed_by_default
from channels_app.messages.models import Message
from channels_app.rooms.access import access_channel, visible_channels
from channels_app.rooms.models import Channel

PAGE_SIZE = 50


@login_required
@never_cache
def channel(request: HttpRequest, channel_id: int, root_id: int | None = None) -> HttpResponse:
    """A channel, with one of its threads open or not. htmx asks for the thread alone."""
    channel = access_channel(access_member(request), channel_id)
    context: dict[str, Any] = {"channel": channel}
    if root_id is not None:
        context["thread"] = _page(channel, access_root(channel, root_id))
        if request.headers.get("HX-Request"):
            return render(request, "messages/thread.html", context)
    context |= {"timeline": _page(channel, None), "agent": agent_of(channel.workspace_id)}
    return render(request, "messages/channel.html", context)


@login_required
def earlier(
    request: HttpRequest, channel_id: int, before: int, root_id: int | None = None
) -> HttpResponse:
    channel = access_channel(access_member(request), channel_id)
    root = None if root_id is None else access_root(channel, root_id)
    context = {"channel": channel, "page": _page(channel, root, before)}
    return render(request, "messages/page.html", context)


@login_required
@require_POST
def draft_mentions(request: HttpRequest) -> HttpResponse:
    """Lets the composer say where a draft will go, with no second parser in the browser."""
    draft = request.POST.get("text", "")[:MAX_TEXT_LENGTH]
    return JsonResponse({"agent": markdown.render(draft).mentions_agent})


def _page(channel: Channel, root: Message | None, before: int | None = None) -> dict[str, Any]:
    messages = messages_in(channel, root).order_by("-seq")
    if before is not None:
        messages = messages.filter(seq__lt=before)
    newest = list(messages[: PAGE_SIZE + 1])
    return {
        "root": root,
        "messages": newest[:PAGE_SIZE][::-1],
        "has_earlier": len(newest) > PAGE_SIZE,
        "to_agent": addressed_by_default(channel, root),
    }


@login_required
def permalink(request: HttpRequest, message_id: int) -> HttpResponse:
    readable = Message.objects.filter(channel__in=visible_channels(access_member(request)))
    message = get_object_or_404(readable, id=message_id)
    thread = [message.thread_id] if message.thread_id else []
    query = {**request.GET.dict(), "at": message.seq}
    return redirect(
        reverse("thread" if thread else "channel", args=[message.channel_id, *thread], query=query)
    )
