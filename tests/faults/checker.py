"""The promises, judged from outside: by the marks in the folders, and through REST."""

from collections import Counter
from contextlib import suppress
from itertools import groupby

from tests.server import ENDED, until


def overlapping_writers(marks):
    """Sandboxes that wrote again after another one had begun."""
    turns = Counter(writer for writer, _ in groupby(mark.split()[0] for mark in marks))
    return [writer for writer, count in turns.items() if count > 1]


def settle(team, seconds):
    """Whatever is still open after this is stuck."""
    with suppress(AssertionError):
        until(lambda: all(each["state"] in ENDED for each in team.everything("tickets/")), seconds)


def violations(team, workload):
    """The cases of each kind of broken promise. Kinds with none are left out."""
    found = {}
    for channel in workload.channels:
        for kind, case in _in_channel(team, channel, workload.accepted[channel]):
            found.setdefault(kind, []).append(case)
    return found


def _in_channel(team, channel, accepted):
    file = team.folder(channel) / "marks"
    marks = file.read_text().splitlines() if file.exists() else []
    for writer in overlapping_writers(marks):
        yield "overlapping writers", (channel, writer)

    stored = list(team.everything(f"channels/{channel}/messages/"))
    tickets = list(team.everything(f"tickets/?channel={channel}"))
    for message, text in accepted.items():
        if [each["id"] for each in stored if each["text"] == text] != [message]:
            yield "lost or repeated messages", text
        if sum(each["message"] == message for each in tickets) != text.startswith("task"):
            yield "lost or repeated tickets", text

    for ticket in tickets:
        if ticket["state"] not in ENDED:
            yield "stuck tickets", ticket
            continue
        thread = team.everything(f"channels/{channel}/messages/?thread={ticket['thread']}")
        if sum(each["kind"] == "result" for each in thread) != 1:
            yield "not exactly one result", ticket
        task = accepted[ticket["message"]].split()[0]
        if ticket["state"] == "done" and not any(mark.split()[1] == task for mark in marks):
            yield "done without the work", ticket
        # After three resumes a ticket gives up and says so. Nothing else may fail it.
        if ticket["state"] != "done" and (ticket["failure"] or {}).get("code") != "interrupted":
            yield "failed for no reason", ticket


def missed_by(screen, team):
    return {
        channel: missed
        for channel, seen in screen.seen.items()
        if (
            missed := {
                each["seq"] for each in team.everything(f"channels/{channel}/events/?after=0")
            }
            - seen
        )
    }
