"""Celery's worker and beat, on whichever thread calls them."""

import gc
import threading
from typing import Any

from celery.beat import Scheduler, Service
from celery.signals import task_success
from celery.worker import state

from axit.celery import app
from axit.serving.presence import mark_swept
from tickets.gateway.asking import warm_up


def work_on_jobs() -> None:
    threading.Thread(target=_load_model_libraries).start()
    # Jobs are found again by the sweep, so workers need know nothing of each other.
    app.WorkController(without_mingle=True, without_gossip=True, without_heartbeat=True).start()


def _load_model_libraries() -> None:
    """They take seconds to load, which the first request should not wait for."""
    warm_up()
    gc.freeze()  # or each full collection would stop the process to walk through them


def finish_jobs() -> None:
    """Have `work_on_jobs` take no more, and return when those in hand are done."""
    state.should_stop = True  # type: ignore[assignment]


@task_success.connect
def _note_sweep(sender: Any, **_: Any) -> None:
    if sender.name == "tickets.sweep":
        mark_swept()


def keep_beat() -> None:
    Service(app, max_interval=1, scheduler_cls=Scheduler).start()
