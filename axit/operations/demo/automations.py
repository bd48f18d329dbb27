"""An automation to press "Run now" on, and answers for the agents of the built-in workflows."""

import json

from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.rooms.models import Channel
from tickets.automation.actions import create_automation
from tickets.automation.models import Automation


def add_automation(visitor: Member, channel: Channel) -> None:
    create_automation(
        visitor,
        channel.id,
        name=_("Slogan of the month"),
        request=_("Write a slogan for the workshop."),
        workflow="make",
        repeat=Automation.Repeat.MONTH,
    )


def answer_as_child(first_message: str) -> str:
    """Something that fits the schema that the child was given."""
    schema = json.JSONDecoder().raw_decode(first_message.partition('"result_schema": ')[2])[0]
    if schema is None:
        return _("Bring a task, leave with it done. (A scripted answer.)")
    if schema.get("type") == "array":
        return "[]"
    if "best" in schema.get("properties", ()):
        return json.dumps({"best": 1, "why": _("Being scripted, the judge picks the first.")})
    return "{}"
