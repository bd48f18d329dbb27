"""How code calls upward: it stores a row, then says that someone should look.

Losing or repeating a wake-up changes nothing but the delay, for the sweep and the runner find the
same rows every second.
"""

from functools import partial
from typing import Literal

from celery import current_app
from django.db import transaction

from channels_app.live import bus

RUNNERS = "runners"
# A message that waited this long is dropped, since the sweep has sent newer ones.
JOB_EXPIRES_SECONDS = 10

Job = Literal["plan", "review", "supervise", "readmit", "propose", "poll_github", "bring_in"]


def workers_topic(channel_id: int) -> str:
    return f"workers.{channel_id}"


def wake_runners() -> None:
    bus.publish_on_commit(RUNNERS)


def wake_workers(channel_id: int) -> None:
    bus.publish_on_commit(workers_topic(channel_id))


def wake_job(job: Job, row_id: int) -> None:
    send = partial(current_app.send_task, f"tickets.{job}", [row_id], expires=JOB_EXPIRES_SECONDS)
    transaction.on_commit(send)
