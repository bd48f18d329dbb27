"""The socket at /ws/events/.

It first sends `channels`, the ones that the caller may see, and then `events` for all of them
as they happen, with `working`, `stream`, `activity` and `alive` frames in between. To be sent what
it missed, a client says `{"channel": ID, "after": SEQ}`.
"""

import json
from contextlib import suppress
from typing import Any

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer

from channels_app.live import snapshots
from channels_app.live.hub import hub, in_thread
from channels_app.live.identity import handshake_of, identify, uses_token
from channels_app.live.reader import Reader

SIGNED_OUT = 4401
NOT_UNDERSTOOD = 4400


class EventSocket(AsyncWebsocketConsumer):
    reader: Reader | None = None

    async def __call__(self, *connection: Any, **named: Any) -> None:
        # Unlike `disconnect`, this also runs when the server cancels the connection.
        try:
            await super().__call__(*connection, **named)
        finally:
            if self.reader:
                hub.leave(self.reader)

    async def connect(self) -> None:
        handshake = handshake_of(self.scope)
        member = await in_thread(identify, handshake)
        if member is None:
            await self.close()
            return
        language = None if uses_token(handshake) else member.language
        reader = Reader(handshake, member.workspace_id, language, self._send, self._sign_out)
        # Cursors are set before accepting, so that nothing posted after that is missed.
        reader.cursors = await in_thread(snapshots.last_seqs, member)
        await self.accept()
        self.reader = reader
        hub.join(reader)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request = None
        with suppress(ValueError, RecursionError):
            request = json.loads(text_data or "")
        match request:
            case {"channel": int(channel_id), "after": int(seq)} if self.reader and seq >= 0:
                hub.rewind(self.reader, channel_id, seq)
            case _:
                await self.close(NOT_UNDERSTOOD, 'Send {"channel": ID, "after": SEQ}.')

    async def _send(self, frame: str) -> None:
        # A socket that is closing must not cost the readers after it their frame.
        with suppress(Disconnected):
            await self.send(frame)

    async def _sign_out(self) -> None:
        await self.close(SIGNED_OUT)
