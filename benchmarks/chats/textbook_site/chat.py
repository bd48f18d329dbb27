import json
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from .models import Message

markdown = MarkdownIt("js-default")


@login_required
async def post(request: HttpRequest, room: str) -> JsonResponse:
    author, text = await request.auser(), json.loads(request.body)["text"]
    message = await Message.objects.acreate(room=room, author=author, text=text)
    html = format_html(
        '<article id="message-{}"><b>{}</b> <time>{}</time>{}</article>',
        *(message.id, author.username, message.created_at, mark_safe(markdown.render(text))),
    )
    frame = json.dumps({"html": html}, ensure_ascii=False)
    await get_channel_layer().group_send(room, {"type": "chat.message", "frame": frame})
    return JsonResponse({"id": message.id})


class Listener(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.room = self.scope["url_route"]["kwargs"]["room"]
        if not self.scope["user"].is_authenticated:
            await self.close()
            return
        await self.channel_layer.group_add(self.room, self.channel_name)
        await self.accept()
        await self.send("{}")

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(self.room, self.channel_name)

    async def chat_message(self, event: dict[str, Any]) -> None:
        await self.send(event["frame"])


urlpatterns = [path("rooms/<room>/", post)]
sockets = [path("ws/<room>/", Listener.as_asgi())]
