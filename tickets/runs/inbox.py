"""Files that people sent reach a sandbox through its read-only inbox, also while it runs."""

from contextlib import suppress

from tickets.folders.places import Places
from tickets.lifecycle.context import sent_files
from tickets.lifecycle.models import Ticket
from workers.protocol import INBOX


def fill_inbox(ticket: Ticket) -> dict[int, str]:
    """Return each attachment's path as the agent sees it."""
    inbox, paths = Places(ticket.channel_id).inbox(ticket.id), {}
    for attachment in sent_files(ticket):
        place = inbox / str(attachment.id) / attachment.name
        place.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError, FileNotFoundError):
            place.hardlink_to(attachment.path)
        paths[attachment.id] = f"{INBOX}/{attachment.id}/{attachment.name}"
    return paths
