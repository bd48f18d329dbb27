"""What a script is asked and what it may answer, in neither API's terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Stop = Literal["end", "length", "refusal"]

# The engines and the worker send notes of their own in the user's name.
NOTES = ("<system-reminder>", "<environment_context>", "<task-notification>", "<turn_aborted>")


@dataclass
class Conversation:
    """What a request's body says, whichever API it is written for."""

    prompt_parts: list[str] = field(default_factory=list)
    user_texts: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    tool_results: list[str] = field(default_factory=list)
    calls_made: int = 0

    def add_text(self, role: str, text: str) -> None:
        self.prompt_parts.append(text)
        if role == "user" and not text.startswith(NOTES):
            self.user_texts.append(text)
            self.calls_made = 0

    def add_mid_turn(self, texts: list[str]) -> None:
        """The user's words, which the engine has wrapped in a text that is added already."""
        for text in texts:
            if not text.startswith(NOTES):
                self.user_texts.append(text)
                self.calls_made = 0

    def add_result(self, text: str) -> None:
        self.prompt_parts.append(text)
        self.tool_results.append(text)


@dataclass(frozen=True)
class ModelRequest:
    role: str  # the X-Axit-Role header, or ""
    api: Literal["anthropic", "openai"]
    headers: Mapping[str, str]  # names match in any letter case
    body: Json = field(repr=False)
    stream: bool
    model: str
    prompt: str = field(repr=False)  # all its text: instructions, messages and tool results
    user_texts: list[str]
    tools: list[str]
    tool_results: list[str]  # of the whole conversation, oldest first
    calls_made: int  # tool calls since the last of `user_texts`
    arrived: float  # by time.monotonic()


@dataclass(frozen=True)
class Text:
    text: str
    pace: float = 0.0  # seconds between the words of a stream
    bytewise: bool = False  # the stream goes out one byte at a time
    stop: Stop = "end"


@dataclass(frozen=True)
class Call:
    """A tool by its bare name, whatever prefix or wrapper the engine gives it."""

    name: str
    arguments: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Shell:
    """A command for the engine's own shell tool."""

    command: str
    background: bool = False  # the model goes on while it runs


@dataclass(frozen=True)
class Calls:
    """Several calls in one reply."""

    calls: Sequence[Call | Shell]


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str = "The scripted model refused this request."
    headers: Mapping[str, str] = field(default_factory=dict)
    code: str = ""  # the maker's own word for it, where the status says too little


@dataclass(frozen=True)
class StreamError:
    """Status 200, and then an error event. A request that is not streamed gets the error."""

    error: HttpError


@dataclass(frozen=True)
class CutStream:
    """The connection drops halfway through this text."""

    text: str = "This answer never reaches its end."


@dataclass(frozen=True)
class MalformedStream:
    """Status 200, and then data that is not JSON."""


Reply = Text | Call | Shell | Calls | HttpError | StreamError | CutStream | MalformedStream
Script = Callable[[ModelRequest], Reply]


def calls_in(reply: Reply) -> Sequence[Call | Shell]:
    if isinstance(reply, Calls):
        return reply.calls
    return [reply] if isinstance(reply, Call | Shell) else []


def in_order(*replies: Reply) -> Script:
    """An executor that makes these calls one after another, anew for each user message.

    It keeps no state, so it serves any number of runs. The last reply must not be a call.
    """

    def script(request: ModelRequest) -> Reply:
        calls = 0
        for reply in replies:
            if calls >= request.calls_made:
                return reply
            calls += len(calls_in(reply))
        return replies[-1]

    return script
