"""The whole product in one process: the server on the main thread, jobs and runner beside it."""

import threading
from collections.abc import Callable

from axit.serving.http import Address
from axit.serving.jobs import keep_beat, work_on_jobs
from axit.serving.runner import make_runner
from axit.serving.web import serve_web
from tickets.sweep import take_over_jobs

# Not the host's name, which a laptop changes with its network.
RUNNER_NAME = "embedded"


def serve(host: str, port: int, announce: Callable[[list[str]], None]) -> None:
    """`announce` is given the addresses under which people reach the server."""
    runner = make_runner(RUNNER_NAME)
    take_over_jobs()

    def start_beside(urls: list[str], inside: Address) -> None:
        _in_thread("runner", lambda: runner.run_forever(inside))
        _in_thread("jobs", work_on_jobs)
        _in_thread("beat", keep_beat)
        announce(urls)

    serve_web((host, port), ("127.0.0.1", 0), start_beside)


def _in_thread(name: str, work: Callable[[], object]) -> None:
    threading.Thread(target=work, name=name, daemon=True).start()
