"""One call straight to the engine's API, for the roles that only think: no CLI and no folder."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import cache

from django.db import DatabaseError, connection

from tickets.clock import job_seconds
from tickets.gateway.errors import error_for, without_key
from tickets.gateway.ledger import Caller, begin_call, end_call
from tickets.gateway.models import Engine
from tickets.gateway.questions import Answer, CallFailed, Question
from workers.loop_thread import LoopThread

_starting = threading.Lock()  # `cache` alone would give two first callers a loop each


class Abandoned(Exception):
    """Nobody wants the answer any more."""


def warm_up() -> None:
    """Spares the first request the seconds that the imports take."""
    from tickets.gateway import sdk

    with suppress(DatabaseError), closing(connection):
        for engine in Engine.objects.all()[:8]:
            sdk.model_of(engine)


def ask_model(
    caller: Caller,
    question: Question,
    *,
    still_wanted: Callable[[], bool] = lambda: True,
    on_text: Callable[[str], None] | None = None,
) -> Answer:
    """Return the whole answer, or raise ModelError. With `on_text` the call is streamed.

    Both callbacks run on the calling thread: `on_text` with all the text so far, and
    `still_wanted` often enough for a job to renew its claim.
    """
    from tickets.gateway import sdk

    sdk.model_of(caller.engine)  # its first making is slow, and must not hold up the shared loop
    call = begin_call(caller)
    answer = Answer()
    request = sdk.request(caller, question, answer, streamed=on_text is not None)
    with _starting:
        future = _loop().start(request)
    shown, renewed_at = "", time.monotonic()
    try:
        # Each showing renders the whole text, so a long one is shown less often.
        while not _done(future, within=0.05 + len(shown) / 50_000):
            if on_text and answer.text != shown:
                on_text(shown := answer.text)
            if time.monotonic() - renewed_at > min(job_seconds() / 3, 2):
                renewed_at = time.monotonic()
                if not still_wanted():
                    end_call(call, None, answer.usage, "Abandoned.")
                    raise Abandoned
        future.result()
    except CallFailed as failed:
        detail = without_key(failed.detail, caller.engine.key())
        end_call(call, failed.status, answer.usage, detail, failed.retry_after)
        raise error_for(failed.status, detail, failed.retry_after) from None
    finally:
        future.cancel()
    end_call(call, 200, answer.usage)
    return answer


def _done(future: Future[None], within: float) -> bool:
    # A pooled connection goes back meanwhile, or a few slow calls would starve every other job.
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
    return bool(wait([future], timeout=within).done)


@cache
def _loop() -> LoopThread:
    """One loop for all calls, so that they share connections."""
    return LoopThread("model-calls")
