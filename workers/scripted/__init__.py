"""A stand-in for the model, for tests, benchmarks and the demo. It speaks both makers' APIs."""

from workers.scripted.script import (
    Call,
    Calls,
    CutStream,
    HttpError,
    MalformedStream,
    ModelRequest,
    Reply,
    Script,
    Shell,
    StreamError,
    Text,
    in_order,
)
from workers.scripted.server import ScriptedModel

__all__ = [
    "Call",
    "Calls",
    "CutStream",
    "HttpError",
    "MalformedStream",
    "ModelRequest",
    "Reply",
    "Script",
    "ScriptedModel",
    "Shell",
    "StreamError",
    "Text",
    "in_order",
]
