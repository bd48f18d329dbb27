"""Celery's worker and beat, on whichever thread calls them."""

import importlib
import threading
from typing import Any

from celery.beat import Scheduler, Service
from celery.signals import task_success
from celery.worker import state

from axit.celery import app
from axit.serving.presence import mark_swept


def work_on_jobs() -> None:
    # The model libraries take seconds to load, which the first request should not wait for.
    threading.Thread(target=importlib.import_module, args=["tickets.gateway.sdk"]).start()
    app.WorkController().start()


def finish_jobs() -> None:
    """Have `work_on_jobs` take no more, and return when those in hand are done."""
    state.should_stop = True  # type: ignore[assignment]


@task_success.connect
def _note_sweep(sender: Any, **_: Any) -> None:
    if sender.name == "tickets.sweep":
        mark_swept()


def keep_beat() -> None:
    Service(app, max_interval=1, scheduler_cls=Scheduler).start()
