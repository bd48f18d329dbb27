"""What people reach. What sandboxes reach is `tickets.inside`, on a port of its own."""

import os
from typing import Any, cast

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import path

from axit.serving.pages import Pages

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "axit.settings")
django.setup(set_prefix=False)

from channels_app.live import routing  # noqa: E402 (models load only after Django is set up)

_events: Any = path("ws/events/", cast(Any, routing.application))

application: Any = ProtocolTypeRouter({"http": Pages(), "websocket": URLRouter([_events])})
