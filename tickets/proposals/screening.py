"""Nothing leaves unscreened: patterns look for secrets, and one model call for the rest."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from tickets.cipher import decrypt
from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.models import Engine, ModelCall
from tickets.gateway.questions import Question
from tickets.github.models import Repository
from tickets.lifecycle.context import caller_for
from tickets.lifecycle.models import Ticket
from tickets.prompts import as_material, prompt
from tickets.proposals.models import Proposal, Webhook
from tickets.proposals.reasons import Reason
from tickets.text import storable

MAX_SCREENED_CHARS = 150_000
MAX_REQUEST_CHARS = 8000
MIN_SECRET_CHARS = 8  # a model server that needs no key is often given one like "none"
TIMEOUT_SECONDS = 180

_SHAPES = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    r"(?<![A-Za-z0-9])gh[pousr]_[A-Za-z0-9]{30}",
    r"github_pat_\w{30}",
    r"glpat-[\w-]{20}",
    r"(?<![A-Za-z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"(?<![A-Za-z0-9])sk-(?:(?:ant|proj|svcacct|admin)-[\w-]{16}|[A-Za-z0-9]{32})",
    r"[rs]k_live_[A-Za-z0-9]{16}",
    r"xox[abeprs]-[A-Za-z0-9-]{16}",
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{16}",
    r"AIza[\w-]{35}",
    r"npm_[A-Za-z0-9]{36}",
    r"whsec_[A-Za-z0-9+/]{24}",
)


def secret_finder(ticket: Ticket) -> re.Pattern[str]:
    """Finds the well-known shapes of keys, and every secret that this workspace has stored."""
    workspace = ticket.channel.workspace_id
    near = {"channel__workspace": workspace}
    stored = [
        *Engine.objects.filter(workspace=workspace).values_list("encrypted_key"),
        *Repository.objects.filter(**near).values_list(
            "encrypted_token", "encrypted_webhook_secret"
        ),
        *Webhook.objects.filter(**near).values_list("encrypted_secret"),
    ]
    known = (decrypt(each) for row in stored for each in row)
    exact = [re.escape(each) for each in known if len(each) >= MIN_SECRET_CHARS]
    return re.compile("|".join([*_SHAPES, *exact]), re.ASCII)


def holds_secret(ticket: Ticket, value: Any) -> bool:
    return any(map(secret_finder(ticket).search, _texts(value)))


def screen(
    proposal: Proposal, outgoing: dict[str, Any], patch: str, still_wanted: Callable[[], bool]
) -> tuple[Reason, str] | None:
    """Why a person must look at it. Only the one word CLEAN lets it pass."""
    if len(patch) > MAX_SCREENED_CHARS:
        return Reason.UNSCREENED, ""
    material = {
        "request": storable(proposal.ticket.request, MAX_REQUEST_CHARS),
        "type": proposal.type,
        "content": outgoing | ({"patch": patch} if patch else {}),
    }
    question = Question(
        prompt("screener"),
        as_material(material),
        low_reasoning=True,
        timeout_seconds=TIMEOUT_SECONDS,
    )
    try:
        caller = caller_for(proposal.ticket, ModelCall.Role.SCREENER)
        caller = replace(caller, round_id=proposal.round_id)
        answer = ask_model(caller, question, still_wanted=still_wanted).text.strip()
    except ModelError as error:
        return Reason.UNSCREENED, error.detail
    if found := re.match(r"UNSAFE:(.*)", answer):
        return Reason.FLAGGED, storable(found[1].strip(), 500)
    return None if answer == "CLEAN" else (Reason.UNSCREENED, "")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(part)
