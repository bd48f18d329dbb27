"""Celery's in-memory transport, with a worker that waits on its queue and does not poll it."""

from typing import Any

from kombu.transport import memory


class Channel(memory.Channel):
    def _get_many(self: Any, queues: list[str], timeout: float | None = None) -> None:
        (queue,) = queues
        self.connection._deliver(self._queue_for(queue).get(timeout=timeout), queue)


class Transport(memory.Transport):
    Channel = Channel
    polling_interval = 0.01  # only while the worker has all the jobs that it may hold
