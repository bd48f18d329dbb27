"""The socket at /ws/events/. Its frames are listed in docs/chat.md."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer

from channels_app.live import hints, presence, snapshots
from channels_app.live.hub import hub, in_thread
from channels_app.live.identity import handshake_of, identify, uses_token
from channels_app.live.reader import Reader

SIGNED_OUT = 4401
NOT_UNDERSTOOD = 4400
SECONDS_BETWEEN_TYPING_MARKS = 1


class EventSocket(AsyncWebsocketConsumer):
    reader: Reader | None = None
    is_looking = False
    typed_at = 0.0

    async def __call__(self, *connection: Any, **named: Any) -> None:
        # Unlike `disconnect`, this also runs when the server cancels the connection.
        try:
            await super().__call__(*connection, **named)
        finally:
            if self.reader:
                hub.leave(self.reader)
                self.writing.cancel()
                await self._look_away()

    async def connect(self) -> None:
        handshake = handshake_of(self.scope)
        member = await in_thread(identify, handshake)
        if member is None:
            await self.close()
            return
        self.page, self.name = uuid4(), member.name
        language = None if uses_token(handshake) else member.language
        reader = Reader(handshake, member.id, member.workspace_id, language, self._sign_out)
        # Cursors are set before accepting, so that nothing posted after that is missed.
        reader.cursors = await in_thread(snapshots.last_seqs, member)
        await self.accept()
        self.reader = reader
        self.writing = asyncio.create_task(reader.write(self._send, hub.resume))
        hub.join(reader)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        assert self.reader
        request = None
        with suppress(ValueError, RecursionError):
            request = json.loads(text_data or "")
        match request:
            case {"channel": int(channel_id), "after": int(seq)} if seq >= 0:
                hub.rewind(self.reader, channel_id, seq)
            case {"typing": int(channel_id), "thread": int() | None as root_id}:
                await self._type(self.reader, channel_id, root_id)
            case {"looking": int(channel_id)} if channel_id in self.reader.cursors:
                self.is_looking = True
                await in_thread(presence.look, self.page, self.reader.member_id, channel_id)
            case {"looking": int() | None}:
                await self._look_away()
            case _:
                await self.close(NOT_UNDERSTOOD, 'Send {"channel": ID, "after": SEQ}.')

    async def _type(self, reader: Reader, channel_id: int, root_id: int | None) -> None:
        now = time.monotonic()
        if channel_id in reader.cursors and now - self.typed_at >= SECONDS_BETWEEN_TYPING_MARKS:
            self.typed_at = now
            mark = {"channel": channel_id, "thread": root_id, "key": reader.member_id}
            await asyncio.to_thread(hints.progress, {"type": "typing", "name": self.name, **mark})

    async def _look_away(self) -> None:
        if self.is_looking:
            self.is_looking = False
            await in_thread(presence.look_away, self.page)

    async def _send(self, frame: str) -> None:
        with suppress(Disconnected):
            await self.send(frame)

    async def _sign_out(self) -> None:
        await self.close(SIGNED_OUT)
