"""The one place that decides what a failed model call means."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from django.utils import timezone

from tickets.failures import Failure
from tickets.text import storable

MAX_ERROR_CHARS = 1000
MAX_RETRY_AFTER_SECONDS = 86_400
SHORT_KEY_CHARS = 4

# Recorded for answers that began with status 200.
CUT = "The answer was cut."
DECLINED = "The answer ended in a refusal (content_filter)."

# These outrank the status: an empty account is a 400 at Anthropic and a 429 at OpenAI.
_BY_WORDING = {
    Failure.NO_CREDIT: (
        "insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded"
        "|spend_limit_(reached|exceeded)|billing_error|credit balance is too low"
        "|reached your specified (workspace )?API usage limits"
    ),
    Failure.TOO_LONG: (
        "context_length_exceeded|prompt is too long|request_too_large|exceed_context_size_error"
    ),
    Failure.DECLINED: "content_filter|invalid_prompt|(bio|cyber)_policy|policy_violation",
    Failure.UNKNOWN_MODEL: "model_not_found",
}
# An error inside a stream has no status of its own.
_IN_A_STREAM = {
    Failure.MODEL_BUSY: r"overloaded|slow_down|rate_limit|\b(api|server|timeout)_error",
    Failure.MODEL_REFUSED: r"invalid_request_error|\b(invalid|unsupported)_\w*image|\bimage_\w+",
}
_BY_STATUS = {
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.BAD_KEY,
    404: Failure.UNKNOWN_MODEL,
    408: Failure.MODEL_BUSY,
    409: Failure.MODEL_BUSY,
    413: Failure.TOO_LONG,
    429: Failure.MODEL_BUSY,
}


class ModelError(Exception):
    def __init__(self, failure: Failure, detail: str = "", retry_after: float | None = None):
        super().__init__(detail)
        self.failure = failure
        self.detail = storable(detail, MAX_ERROR_CHARS)
        self.retry_after = retry_after

    @property
    def passing(self) -> bool:
        """Waiting may mend it."""
        return self.failure in (Failure.MODEL_BUSY, Failure.MODEL_UNREACHABLE)


def error_for(status: int | None, detail: str, retry_after: float | None = None) -> ModelError:
    """`status` is None when no whole answer came."""
    if status is None:
        failure = _named_in(detail, _BY_WORDING | _IN_A_STREAM) or Failure.MODEL_UNREACHABLE
        return ModelError(failure, _message_in(detail))
    otherwise = Failure.MODEL_BUSY if status >= 500 else Failure.MODEL_REFUSED
    failure = _named_in(detail, _BY_WORDING) or _BY_STATUS.get(status, otherwise)
    return ModelError(failure, f"HTTP {status}: {_message_in(detail)}", retry_after)


def without_key(text: str, key: str) -> str:
    """Some servers quote the key that they refuse."""
    if 0 < len(key) < SHORT_KEY_CHARS:  # a local server's, such as "x", is also part of other words
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    return text.replace(key, "[key]") if key else text


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The header holds seconds or a date."""
    given = headers.get("retry-after", "")
    with suppress(ValueError, TypeError, OverflowError):
        if re.fullmatch(r"[0-9.]+", given):
            seconds = float(given)
        else:
            seconds = (parsedate_to_datetime(given) - timezone.now()).total_seconds()
        return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)
    return None


def _message_in(detail: str) -> str:
    """The part of an error's body that is written for people."""
    with suppress(ValueError, RecursionError):
        match json.loads(detail):
            case {"error": {"message": str(message)}} | {"message": str(message)}:
                return message
    return detail


def _named_in(detail: str, wordings: dict[Failure, str]) -> Failure | None:
    return next((each for each, words in wordings.items() if re.search(words, detail)), None)
