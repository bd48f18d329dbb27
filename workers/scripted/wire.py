"""What the two APIs have in common."""

import json
import re
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Protocol

from workers.scripted.script import Call, Conversation, HttpError, Json, ModelRequest, Shell, Stop


class Api(Protocol):
    name: Literal["anthropic", "openai"]
    wrong_key: str

    def read(self, body: Json) -> Conversation: ...

    def response(
        self, request: ModelRequest, text: str, calls: Sequence[Call | Shell], stop: Stop
    ) -> Json:
        """The whole answer, as an unstreamed request gets it."""

    def events(self, response: Json) -> Iterator[Json]:
        """The same answer as a stream."""

    def error(self, error: HttpError) -> Json: ...

    def error_event(self, response: Json, error: HttpError) -> Json: ...


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"


def count_tokens(value: Any) -> int:
    """An estimate, at four characters a token."""
    return len(json.dumps(value, ensure_ascii=False)) // 4 + 1


def words(text: str) -> list[str]:
    return re.findall(r"\S+\s*|\s+", text)


def blocks(content: str | list[Json]) -> list[Json]:
    """Both APIs take a bare string in place of a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content: str | list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks(content) if "text" in block)
