"""People outside the workspace. A card stands for what one of them wrote on GitHub."""

from channels_app.messages.models import Message
from channels_app.rooms.models import Channel
from tickets.lifecycle.models import Ticket
from tickets.prompts import as_material, prompt

CARD = "github"


def outside_author(message: Message) -> str:
    """Their login, or nothing for any other message."""
    return str(message.data.get("author", "")) if message.kind == CARD else ""


def outside_name(login: str) -> str:
    return f"{login} (GitHub)"


def is_listed(channel: Channel, login: str) -> bool:
    """Whether they may give work in this channel, by its list as it is now."""
    lists = Channel.objects.filter(id=channel.id).values_list("repository__logins", flat=True)
    return login.lower() in (lists.first() or ())


def asker_of(ticket: Ticket) -> str:
    return "" if ticket.requester_id else outside_author(ticket.message)


def place_of(message: Message) -> dict[str, object]:
    """Where on GitHub it was written."""
    return {name: message.data[name] for name in ("number", "file") if message.data.get(name)}


def outside_notes(ticket: Ticket) -> dict[str, str]:
    if ticket.parent_id or not asker_of(ticket):
        return {}
    about = {name: ticket.message.data[name] for name in ("author", "title", "description")}
    material = as_material(about | place_of(ticket.message))
    return {"from_outside": prompt("outside_request", material=material)}
