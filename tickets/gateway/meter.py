"""Reads usage out of an answer as it passes, streamed or whole."""

import json
from contextlib import suppress
from typing import Any

from genai_prices import Usage, extract_usage

from tickets.gateway.apis import Api
from tickets.gateway.errors import DECLINED

MAX_HELD_BYTES = 32 * 2**20


class Meter:
    def __init__(self, api: Api, streamed: bool) -> None:
        self.api = api
        self.streamed = streamed
        self.whole = False  # the answer came to its proper end
        self.error = ""
        self.spoke = False  # more than keep-alives came since this was last reset
        self._held = bytearray()
        self._usage: dict[str, Any] = {}

    def feed(self, chunk: bytes) -> None:
        self._held += chunk
        if self.streamed and b"\n" in chunk:
            *lines, self._held = self._held.split(b"\n")
            for line in lines:
                if line.startswith(b"data:"):
                    self._read(line[5:])
        if len(self._held) > MAX_HELD_BYTES:
            self._held.clear()

    def end(self) -> None:
        """The server closed the answer in good order."""
        if not self.streamed:
            self.whole = self._read(self._held)

    def usage(self) -> Usage | None:
        with suppress(ValueError, TypeError):
            answer = {"usage": self._usage}
            found = extract_usage(answer, provider_id=self.api.provider, api_flavor=self.api.flavor)
            return found.usage
        return None

    def _read(self, data: bytearray) -> bool:
        try:
            event = json.loads(data)
            kind = event.get("type")
            inner = event.get("message" if kind == "message_start" else "response") or event
            # Later events repeat or raise the counts, and may leave some out.
            self._usage |= {k: v for k, v in (inner.get("usage") or {}).items() if v is not None}
        except (ValueError, AttributeError):
            return False
        self.spoke |= kind not in ("ping", "keepalive")
        self.whole |= kind in self.api.last_events
        if kind in ("error", "response.failed") or inner.get("error"):
            self.error = json.dumps(inner.get("error") or inner, ensure_ascii=False)
        elif _is_declined(inner):
            self.error = DECLINED
        return True


def _is_declined(answer: dict[str, Any]) -> bool:
    match answer:
        case {"stop_reason": "refusal"} | {"delta": {"stop_reason": "refusal"}}:
            return True
        case {"incomplete_details": {"reason": "content_filter"}}:
            return True
    return False
