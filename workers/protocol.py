"""What a worker and the control plane say to each other.

A worker boots from one `Boot`, takes the folder's lock, opens one WebSocket through the door and
says `hello`. It touches the folder only after `start`, which confirms its epoch. Everything it
reports is a numbered event, resent until acknowledged.
"""

from typing import Any, Literal, NotRequired, TypedDict

VERSION = 1

# Paths inside every sandbox.
FOLDER = "/work"
STATE = "/state"
INBOX = "/inbox"  # read-only: files that people have sent
OUTBOX = "/outbox"  # where a run that only reads puts the files that it hands in
LOCK = "/run/axit/folder.lock"
DOOR = "/run/axit/door"
DOOR_SOCKET = "door.sock"

# What stands behind the door. Both take the run's token as `Authorization: Bearer`;
# the gateway also takes it as `x-api-key`.
SOCKET_PATH = "/worker/"
GATEWAY_PATH = "/gateway"
# The door's egress proxy asks here, with the run's token and `?host=`, before every connection:
# 204 lets it through, and the text of a 403 goes to the agent.
EGRESS_PATH = "/egress"
# A connection that opens with this, the token and a line feed is for the proxy itself.
EGRESS_GREETING = b"EGRESS "

BOOT_VARIABLE = "AXIT_BOOT"

# A worker cuts longer text in the middle, so no frame outgrows MAX_FRAME_BYTES.
MAX_TEXT_CHARS = 60_000
MAX_COMMAND_CHARS = 2_000
MAX_OUTPUT_CHARS = 2_000  # the end of the output
MAX_FRAME_BYTES = 1_000_000
MAX_FAREWELL_BYTES = 16_000_000

# The server's close code for a run that may not go on. The worker stops everything and ends.
REVOKED = 4001

EngineName = Literal["claude", "codex", "workflow"]


def farewell_file(run_id: int) -> str:
    """In the state folder: a JSON list of the events not yet acknowledged, the outcome last."""
    return f"farewell-{run_id}.json"


class Tool(TypedDict):
    name: str
    description: str
    schema: dict[str, Any]


class Boot(TypedDict):
    """Enough to start the engine, which then waits for its task."""

    run_id: int
    token: str
    epoch: int
    engine: EngineName
    model: str
    context_tokens: int | None
    reasoning: Literal["low", "medium", "high"] | None  # None: the engine's default
    web_search: bool  # offer the provider's web search
    writes: bool  # otherwise the folder is a read-only copy, and there is no lock to take
    instructions: str
    tools: list[Tool]
    session: str | None  # the engine's saved conversation to resume
    memory_bytes: int
    heartbeat_seconds: float
    give_up_seconds: float  # without a renewal for this long, stop everything


# Events, from the worker.


class Session(TypedDict):
    kind: Literal["session"]
    id: str
    rebuilt: bool  # the saved conversation would not resume, so this one is new


class Said(TypedDict):
    kind: Literal["message"]
    text: str


class Used(TypedDict):
    """A finished call of one of the engine's own tools."""

    kind: Literal["tool"]
    tool: str  # "shell" for a command
    command: str  # the command, or the path that the tool worked on
    output: str
    failed: bool
    exit_code: int | None  # commands only


class Called(TypedDict):
    """A call of one of `Boot.tools`. Its acknowledgement carries the answer."""

    kind: Literal["call"]
    tool: str
    arguments: dict[str, Any]


class Delivered(TypedDict):
    """A follow-up has reached the model. Without this, the next run is given it again."""

    kind: Literal["delivered"]
    id: int


Ending = Literal[
    "success",
    "model_error",  # the engine gave up on the model API
    "engine_error",  # the engine crashed, or reported an error of its own
    "no_result",  # the engine ended well and reported nothing
    "engine_silent",  # the engine never spoke
    "out_of_memory",
    "too_many_processes",
    "cut_off",  # no renewal came in time
    "stopped",
]


class Outcome(TypedDict):
    kind: Literal["outcome"]
    ending: Ending
    text: str  # the agent's report, or what went wrong


Event = Session | Said | Used | Called | Delivered | Outcome


# Frames, from the worker.


class Hello(TypedDict):
    type: Literal["hello"]
    version: int
    epoch: int


class Heartbeat(TypedDict):
    type: Literal["heartbeat"]


class Activity(TypedDict):
    """What the agent has just begun. It is shown, but neither numbered nor stored."""

    type: Literal["activity"]
    tool: str
    text: str


class Numbered(TypedDict):
    type: Literal["event"]
    seq: int  # from 1, without gaps
    event: Event


WorkerFrame = Hello | Heartbeat | Activity | Numbered


# Frames, from the server.


class Start(TypedDict):
    """Answers every `hello` and renews the run. After a reconnect it begins nothing anew."""

    type: Literal["start"]
    prompt: str  # for a new conversation: the whole task
    resume_prompt: str  # for a resumed one: only what is new
    follow_ups: list[int]  # those whose text both prompts hold


class FollowUp(TypedDict):
    """More for the running agent. It is sent again after a reconnect, and used once."""

    type: Literal["follow_up"]
    id: int
    text: str


class Renewed(TypedDict):
    """Answers one `heartbeat`. The worker counts from when it sent that heartbeat."""

    type: Literal["renewed"]


class Answer(TypedDict):
    ok: bool
    text: str


class Ack(TypedDict):
    """Answers one event. A resent event is stored once and answered the same."""

    type: Literal["ack"]
    seq: int
    answer: NotRequired[Answer]


class Stop(TypedDict):
    type: Literal["stop"]


ServerFrame = Start | FollowUp | Renewed | Ack | Stop
