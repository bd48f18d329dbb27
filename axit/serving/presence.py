"""Signs of life that other processes can read from the data folder."""

import time
from contextlib import ExitStack

from django.conf import settings

from tickets.locks import held

SERVING = "serving"
RESTORING = "restoring"

_for_life = ExitStack()


def mark_serving() -> bool:
    """False during a restore, which replaces the secrets that this process has read."""
    with held(RESTORING, shared=True, wait=False) as free:
        return free and _for_life.enter_context(held(SERVING, shared=True))


def is_serving() -> bool:
    with held(SERVING, wait=False) as alone:
        return not alone


def mark_swept() -> None:
    """A finished sweep shows that beat, the broker, a job worker and the database all work."""
    (settings.DATA_DIR / "locks/swept").touch()


def seconds_since_sweep() -> float:
    mark = settings.DATA_DIR / "locks/swept"
    return time.time() - mark.stat().st_mtime if mark.exists() else float("inf")
