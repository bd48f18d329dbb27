"""A run that only reads hands in files through its outbox. They are attached to its result."""

from contextlib import suppress
from itertools import islice

from django.conf import settings
from django.core.exceptions import ValidationError

from channels_app.accounts.access import agent_of
from channels_app.attachments.actions import store_attachment
from tickets.folders.places import Places
from tickets.folders.reading import open_file, walk
from tickets.runs.models import Run
from tickets.text import storable

MAX_FILES = 10


def collect_outbox(run: Run) -> tuple[dict[str, int], list[str]]:
    """Return the stored attachments' ids by path, and the paths that could not be taken."""
    outbox = Places(run.channel_id).outbox(run.ticket_id)
    agent = agent_of(run.channel.workspace_id)
    taken: dict[str, int] = {}
    left = []
    for entry in islice((each for each in walk(outbox) if each.is_file), 2 * MAX_FILES):
        path = storable(entry.path, 500)
        if len(taken) < MAX_FILES and entry.status.st_size <= settings.MAX_UPLOAD_BYTES:
            with (
                suppress(FileNotFoundError, ValidationError),
                open_file(outbox, entry.path) as file,
            ):
                taken[path] = store_attachment(
                    agent, run.channel, storable(entry.name, 200), file
                ).id
        if path not in taken:
            left.append(path)
    return taken, left
