"""What people reach. What sandboxes reach is `tickets.inside`, on a port of its own."""

import os
from typing import Any, cast

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "axit.settings")
_pages = get_asgi_application()

from channels_app.live import routing  # noqa: E402 (models load only after Django is set up)

_events: Any = path("ws/events/", cast(Any, routing.application))

application: Any = ProtocolTypeRouter({"http": _pages, "websocket": URLRouter([_events])})
