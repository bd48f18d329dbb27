import os
from functools import partial
from typing import Any

from celery import Celery
from django.conf import settings

from channels_app.live.bus import Courier

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "axit.settings")

_courier = Courier("jobs")


class App(Celery):
    def send_task(self, *args: Any, **kwargs: Any) -> Any:
        """A job's message is a hint, so nobody waits for Redis to take it."""
        send = partial(super().send_task, *args, **kwargs)
        return _courier.take(send) if settings.REDIS_URL else send()


app = App("axit", include=["tickets.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
