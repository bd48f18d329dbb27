"""The one place that decides what a failed model call means."""

from collections.abc import Mapping
from contextlib import suppress

from tickets.failures import Failure
from tickets.text import storable

MAX_ERROR_CHARS = 1000

_REFUSALS = {
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.BAD_KEY,
    404: Failure.UNKNOWN_MODEL,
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
        return ModelError(Failure.MODEL_UNREACHABLE, detail)
    if status in (408, 429) or status >= 500:
        return ModelError(Failure.MODEL_BUSY, f"HTTP {status}: {detail}", retry_after)
    return ModelError(_REFUSALS.get(status, Failure.MODEL_REFUSED), f"HTTP {status}: {detail}")


def without_key(text: str, key: str) -> str:
    """Some servers quote the key that they refuse."""
    return text.replace(key, "[key]") if key else text


def retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(min(int(headers["retry-after"]), 86_400))
    return None
