"""Each type's payload, and what holds for it until an admin says otherwise."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _

from channels_app.compiled import where
from tickets.proposals.models import Type, WritePolicy
from tickets.proposals.reasons import NotAllowed, Reason

MAX_PAYLOAD_BYTES = 100_000

# These leave room within GitHub's limits for the prefix and the opening line.
Title = Annotated[str, msgspec.Meta(max_length=200, pattern=r"\S")]
Body = Annotated[str, msgspec.Meta(max_length=50_000, pattern=r"\S")]
Id = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]
ProposalName = Annotated[str, msgspec.Meta(pattern=r"^so_\w{1,20}\Z")]
# A proposal's name stands for the issue or pull request that it opens.
Number = Id | ProposalName


class Payload(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Opening(Payload):
    title: Title
    body: Body


class Comment(Payload):
    number: Number
    body: Body


class Push(Payload):
    number: Number
    message: Title


class Labels(Payload):
    number: Number
    labels: Annotated[list[Title], msgspec.Meta(min_length=1, max_length=100)]


class Merge(Payload):
    number: Number


class Post(Payload):
    channel: Id
    text: Body


class Call(Payload):
    name: Title
    data: dict[str, Any]


class Mode(models.TextChoices):
    OFF = "off", _("Off")
    ASK = "ask", _("A person approves")
    AUTO = "auto", _("Without asking")


@dataclass(frozen=True)
class Kind:
    payload: type[Payload]
    mode: Mode
    cap: int = 1
    on_github: bool = True
    modes: tuple[Mode, ...] = tuple(Mode)


KINDS: dict[str, Kind] = {
    Type.CREATE_ISSUE: Kind(Opening, Mode.AUTO),
    Type.ADD_COMMENT: Kind(Comment, Mode.AUTO),
    Type.CREATE_PULL_REQUEST: Kind(Opening, Mode.AUTO),
    Type.PUSH_TO_PULL_REQUEST: Kind(Push, Mode.AUTO),
    Type.ADD_LABELS: Kind(Labels, Mode.AUTO, cap=3),
    Type.MERGE_PULL_REQUEST: Kind(Merge, Mode.OFF, modes=(Mode.OFF, Mode.ASK)),
    Type.POST_MESSAGE: Kind(Post, Mode.ASK, on_github=False),
    Type.CALL_WEBHOOK: Kind(Call, Mode.ASK, on_github=False),
}


def write_policy(channel_id: int) -> WritePolicy:
    saved = where(WritePolicy, channel=channel_id)
    return saved[0] if saved else WritePolicy(channel_id=channel_id)


def rule_for(policy: WritePolicy, type: str) -> dict[str, Any]:
    """Its `mode` and its `cap`."""
    default = {"mode": KINDS[type].mode.value, "cap": KINDS[type].cap}
    return default | dict(policy.rules.get(type, {}))


def comma_separated(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def checked_payload(type: str, payload: dict[str, Any]) -> dict[str, Any]:
    if type not in KINDS:
        raise NotAllowed(Reason.MALFORMED, f"The types are: {', '.join(KINDS)}.")
    try:
        written = msgspec.json.encode(msgspec.convert(payload, KINDS[type].payload, strict=False))
    except (msgspec.ValidationError, UnicodeEncodeError, RecursionError) as error:
        raise NotAllowed(Reason.MALFORMED, str(error)) from None
    if len(written) > MAX_PAYLOAD_BYTES or b"\\u0000" in written.replace(b"\\\\", b""):
        raise NotAllowed(Reason.MALFORMED, "It is over 100 kB long, or holds a NUL.")
    return msgspec.json.decode(written, type=dict[str, Any])
