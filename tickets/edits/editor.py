"""The part of a runner that applies edits, each channel's on a thread of its own."""

import logging
import threading

from django.db import connection

from tickets.edits.applying import apply_edit, due_edits

logger = logging.getLogger(__name__)

MAX_CHANNELS_AT_ONCE = 4


class Editor:
    def __init__(self) -> None:
        self._threads: dict[int, threading.Thread] = {}

    def look(self) -> None:
        self._threads = {id: one for id, one in self._threads.items() if one.is_alive()}
        for channel_id in due_edits().order_by("id").values_list("channel", flat=True):
            if channel_id not in self._threads and len(self._threads) < MAX_CHANNELS_AT_ONCE:
                thread = threading.Thread(target=_work, args=[channel_id], daemon=True)
                self._threads[channel_id] = thread
                thread.start()


def apply_due(channel_id: int) -> None:
    due = due_edits().filter(channel_id=channel_id).values_list("id", flat=True)
    while (edit_id := due.first()) and apply_edit(edit_id, channel_id):
        pass


def _work(channel_id: int) -> None:
    try:
        apply_due(channel_id)
    except Exception:
        logger.exception("channel=%s has an edit that will be taken up again", channel_id)
    finally:
        connection.close()
