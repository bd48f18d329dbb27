"""A workspace as REST tells it, by address."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

# The model's address is stored, so it is a name that each server reaches by way of a proxy.
MODEL_URL = "http://model.invalid"
KEY = "sk-stored-0123456789"

LISTS = [
    *("me/", "workspaces/", "members/", "invites/", "agent/", "channels/", "unread/"),
    *("tickets/", "decisions/", "proposals/", "automations/", "workflows/"),
    *("search/?q=매출", "search/?q=summar"),
]
OF_A_CHANNEL = ["members/", "events/?after=0", "pins/", "agent/", "revisions/"]
OF_A_TICKET = ["changes/", "evidence/", "shares/"]
# These follow from the clock, or are a version's own way of showing what is stored.
PASSING = {"next_times", "changed_at", "html", "excerpt", "data", "what", "details"}


def addresses(owner):
    """Of everything that the workspace holds now."""
    yield from LISTS
    today = datetime.now(UTC).date()
    yield f"audit/?first={today - timedelta(days=1)}&last={today}"
    for channel in owner.get("channels/")["results"]:
        base = f"channels/{channel['id']}/"
        yield from (base + each for each in OF_A_CHANNEL)
        for file in owner.get(f"{base}files/")["results"]:
            yield f"{base}files/{quote(file['path'])}"
        for event in owner.get(f"{base}events/?after=0")["results"]:
            for attachment in event["message"]["attachments"]:
                yield f"{base}attachments/{attachment['id']}/"
    for ticket in owner.get("tickets/")["results"]:
        yield from (f"tickets/{ticket['id']}/{each}" for each in OF_A_TICKET)


def read(owner, address):
    answer = owner.call("GET", address)
    assert answer.ok, f"{address}: {answer.text}"
    if "Content-Disposition" in answer.headers:
        return answer.content.decode()
    site = owner.url.removesuffix("/api/v1/")
    return json.loads(answer.text.replace(site, ""), object_hook=_lasting)


def _lasting(fields):
    return {name: value for name, value in fields.items() if name not in PASSING}
