"""Hints between threads and processes. Any one may be lost: the database is the truth."""

import json
import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import redis
from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)

Listener = Callable[[Any], None]

# Heard when hints may have been missed, so that listeners look at the database again.
GAP = "gap"

_listeners: dict[str, tuple[Listener, ...]] = {}
_changing = threading.Lock()


class Courier:
    """Carries hints to Redis in order, on a thread of its own, so that no sender waits for it."""

    MAX_WAITING = 10_000

    def __init__(self, name: str, after_loss: Callable[[], object] = lambda: None) -> None:
        self._after_loss = after_loss
        self._waiting: queue.Queue[Callable[[], object]] = queue.Queue(self.MAX_WAITING)
        self._thread = threading.Thread(target=self._carry, name=name, daemon=True)

    def take(self, send: Callable[[], object]) -> None:
        with _changing:
            if self._thread.ident is None:
                self._thread.start()
        with suppress(queue.Full):
            self._waiting.put_nowait(send)

    def _carry(self) -> None:
        while True:
            try:
                self._waiting.get()()
            except Exception as error:
                logger.warning("Hints for %s were lost: %s", self._thread.name, error)
                time.sleep(1)
                # Those behind it are stale by now, and each would wait for its own failure.
                while not self._waiting.empty():
                    self._waiting.get()
                self._after_loss()


_courier = Courier("live events", after_loss=lambda: publish(GAP))


def subscribe(topic: str, listener: Listener) -> Callable[[], None]:
    """Return the way to unsubscribe. A listener is called on any thread and must not block."""

    def unsubscribe() -> None:
        with _changing:
            if rest := tuple(each for each in _listeners.pop(topic, ()) if each is not listener):
                _listeners[topic] = rest

    with _changing:
        _listeners[topic] = (*_listeners.get(topic, ()), listener)
        if settings.REDIS_URL:
            _start_listening()
    return unsubscribe


def publish(topic: str, payload: Any = None) -> None:
    """Tell every process now. `payload` is JSON-like, and listeners must not change it."""
    if settings.REDIS_URL:
        _courier.take(partial(_redis().publish, _redis_channel(), json.dumps([topic, payload])))
    else:
        _deliver(topic, payload)


def publish_on_commit(topic: str, payload: Any = None) -> None:
    transaction.on_commit(lambda: publish(topic, payload))


def _deliver(topic: str, payload: Any) -> None:
    for listener in _listeners.get(topic, ()):
        try:
            listener(payload)
        except Exception:
            logger.exception("A listener to %s failed", topic)


@cache
def _redis() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, health_check_interval=15)


def _redis_channel() -> str:
    # Redis shares pub/sub channels between its numbered databases.
    return f"axit.{_redis().get_connection_kwargs().get('db', 0)}"


@cache
def _start_listening() -> None:
    threading.Thread(target=_listen, name="bus", daemon=True).start()


def _listen() -> None:
    while True:
        try:
            with _redis().pubsub() as subscription:
                subscription.subscribe(_redis_channel())
                while True:
                    heard = subscription.get_message(timeout=1)
                    if heard and heard["type"] == "message":
                        _deliver(*json.loads(heard["data"]))
                    elif heard and heard["type"] == "subscribe":
                        _deliver(GAP, None)
        except redis.RedisError as error:
            logger.warning("Redis cannot be reached: %s", error)
            time.sleep(1)
