"""The demo's workspace. Only its model is scripted; it is set up and used as any other is."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.utils import translation
from django.utils.translation import gettext as _

from axit.operations.demo.automations import add_automation
from axit.operations.demo.script import demo_script, what_to_try
from axit.operations.demo.tasks import OPENING
from axit.operations.setup import SetupForm
from axit.serving.embedded import RUNNER_NAME
from axit.serving.runner import make_launcher
from channels_app.accounts.access import agent_of
from channels_app.messages.actions import post_message
from channels_app.rooms.access import visible_channels
from channels_app.rooms.models import Channel
from workers.scripted.server import ScriptedModel


@contextmanager
def demo_workspace(language: str) -> Iterator[None]:
    with ScriptedModel(demo_script(language)) as model, translation.override(language):
        form = SetupForm(
            {
                "workspace_name": _("Demo"),
                "language": language,
                "name": _("You"),
                "username": "demo",
                "password": secrets.token_urlsafe(),
                "engine": "claude",
                "base_url": model.url,
                "model": "scripted",
            }
        )
        visitor = form.set_up(demo=True)
        if visitor is None:
            raise RuntimeError(form.errors.as_text())
        channel = visible_channels(visitor).get(kind=Channel.Kind.WORK)
        requests = [str(task.request) for task in OPENING]

        def post_requests(**_signal: object) -> None:
            """Not before someone is there to watch, and only the first time."""
            for number, request in enumerate(requests):
                post_message(visitor, channel, request, client_id=f"demo-{number}")

        talk = visible_channels(visitor).get(kind=Channel.Kind.TALK)
        post_message(agent_of(visitor.workspace_id), talk, what_to_try())
        add_automation(visitor, channel)
        user_logged_in.connect(post_requests)
        try:
            yield
        finally:
            # The runner and the jobs live until the process ends, while their data goes.
            logging.disable()
            settings.MAX_RUNS = -1
            make_launcher(RUNNER_NAME).reap(keep=())
