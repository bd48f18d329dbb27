"""What the reviewer is given. Its size is bounded, whatever the run did."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress

from django.db.models import Q

from tickets.decisions.models import Decision
from tickets.folders.copies import latest_checkpoint
from tickets.folders.kinds import KINDS, Kind, is_hidden, kind_of
from tickets.folders.models import Change, Revision
from tickets.folders.names import composed
from tickets.folders.revisions import taken_together
from tickets.gateway.asking import Abandoned
from tickets.lifecycle.context import sent_files
from tickets.lifecycle.delivery import delivery_of, revisions_of
from tickets.lifecycle.models import Reply, Ticket
from tickets.previews.diffs import CONVERTED, diff_of, words_of
from tickets.previews.making import preview_of
from tickets.previews.sources import Source, source_at
from tickets.proposals.making import proposed_so_far
from tickets.runs.models import RunEvent
from tickets.text import storable

MAX_REQUEST_CHARS = 8000
MAX_REPORT_CHARS = 4000
MAX_REPLIES = 10
MAX_REPLY_CHARS = 1000
MAX_FILES = 100
MAX_EARLIER_FILES = 30
MAX_PATH_CHARS = 150
MAX_EXCERPTS = 6
MAX_EXCERPT_CHARS = 2500
MAX_COMMANDS = 40
MAX_COMMAND_CHARS = 300
MAX_OUTPUT_CHARS = 200
MAX_SEARCHES = 10
MAX_MISSING = 10

_FILE_NAME = re.compile(rf"(?<![\w/.-])[\w-]{{1,80}}\.(?:{'|'.join(KINDS)})(?![a-z0-9])")
_REMARKS = {
    "damaged": "(This file cannot be opened as what its name says.)",
    "too_heavy": "(This file is too large to look into.)",
}


def material_for_review(
    ticket: Ticket, still_wanted: Callable[[], bool] = lambda: True
) -> dict[str, object]:
    round, delivery = ticket.round, delivery_of(ticket.round)
    source = source_at(ticket.channel_id, delivery.version or "c0")
    changes = {change.path: change for change in delivery.changes}
    excerpts = []
    for path in [path for path in delivery.paths if not is_hidden(path)][:MAX_EXCERPTS]:
        if not still_wanted():  # opening a file can take seconds
            raise Abandoned
        with suppress(OSError):
            excerpts.append(_excerpt(ticket, source, path, changes.get(path)))
    own = Q(run__ticket=ticket) | Q(run__ticket__parent=ticket)
    used = RunEvent.objects.filter(own).order_by("-id")
    commands = used.filter(tool="shell")[:MAX_COMMANDS]
    searches = used.filter(tool="web_search", failed=False)[:MAX_SEARCHES]
    standing = ticket.revisions.filter(kind=Revision.Kind.RUN, undone_by=None)
    earlier = taken_together(standing.exclude(id__in=revisions_of(round)))
    request, report = storable(ticket.request, MAX_REQUEST_CHARS), round.report[-MAX_REPORT_CHARS:]
    return {
        "request": request,
        "later_instructions": _later_instructions(ticket),
        "criteria": ticket.criteria,
        "steps_never_reported_done": [step.title for step in ticket.steps.filter(ended_at=None)],
        "end_of_report": report,
        "evidence": {
            "was_to_change_files": ticket.writes,
            "number_of_changed_files": len(changes),
            "changed_files": list(map(_file, delivery.changes[:MAX_FILES])),
            "done_in_earlier_rounds": list(map(_file, earlier[:MAX_EARLIER_FILES])),
            "files_handed_in": list(map(_short, round.handed_in)),
            "excerpts": excerpts,
            "outside_writes_to_be_sent_after_your_review": proposed_so_far(ticket),
            "present_but_not_compared": list(map(_short, ticket.left_out)),
            "last_web_searches": [_short(line.command) for line in reversed(searches)],
            "last_commands": [_command(line) for line in reversed(commands)],
        },
        "named_files_that_do_not_exist": _missing(ticket, [request, *ticket.criteria, report]),
        "your_last_reason": round.reason or None,
    }


def _later_instructions(ticket: Ticket) -> list[str]:
    """People's own words. What the server told the agent may carry other agents' output."""
    heard = ticket.replies.filter(steers=True, state=Reply.State.DELIVERED).exclude(message=None)
    said = list(heard.order_by("-id").values_list("message__created_at", "text")[:MAX_REPLIES])
    answered = ticket.decisions.filter(kind=Decision.Kind.QUESTION, state=Decision.State.ANSWERED)
    for each in answered.order_by("-id")[:MAX_REPLIES]:
        question = storable(each.payload["question"], MAX_REPLY_CHARS // 3)
        choice = (each.answer or {}).get("choice", "")
        said.append((each.closed_at or each.asked_at, f'Asked "{question}": {choice}'))
    return [storable(text, MAX_REPLY_CHARS) for _, text in sorted(said)[-MAX_REPLIES:]]


def _file(change: Change) -> dict[str, object]:
    return {"path": _short(change.path), "change": change.kind, "bytes": change.size}


def _excerpt(ticket: Ticket, source: Source, path: str, change: Change | None) -> dict[str, object]:
    """Of a file that was there before, the lines that changed."""
    kind, shows, cut = kind_of(path), "beginning", False
    words = None if kind == Kind.PICTURE else words_of(source, path)
    if words is None:
        opened = kind in (*CONVERTED, Kind.PICTURE) and preview_of(source, path)
        text = _REMARKS.get(opened.form, opened.text) if opened else "(This file is no text.)"
    elif change and change.before and (diff := diff_of(ticket.channel_id, change)).lines:
        shows, cut = "changed lines", diff.cut
        text = "\n".join(line.sign + line.text for line in diff.lines)
    else:
        text, cut = words
    return {
        "path": _short(path),
        "shows": shows,
        "text": storable(text, MAX_EXCERPT_CHARS),
        "goes_on": cut or len(text) > MAX_EXCERPT_CHARS,
    }


def _command(line: RunEvent) -> dict[str, object]:
    told = {"command": storable(line.command, MAX_COMMAND_CHARS), "exit_code": line.exit_code}
    failure = {"end_of_output": line.text[-MAX_OUTPUT_CHARS:]} if line.failed and line.text else {}
    return {**told, **failure}


def _missing(ticket: Ticket, texts: list[str]) -> list[str]:
    """Documents that are spoken of, and that no path in the folder or the result ends with."""
    named = list(dict.fromkeys(_FILE_NAME.findall(composed("\n".join(texts)))))[:MAX_FILES]
    if not named:
        return []
    paths = [*ticket.round.handed_in, *(each.name for each in sent_files(ticket))]
    if latest := latest_checkpoint(ticket.channel_id):
        paths += [*latest.left_out, *source_at(ticket.channel_id, f"c{latest.id}").paths()]
    names = "".join(f"{composed(posixpath.basename(path))}/" for path in paths)
    return [name for name in named if f"{name}/" not in names][:MAX_MISSING]


def _short(path: str) -> str:
    return path if len(path) <= MAX_PATH_CHARS else "…" + path[-MAX_PATH_CHARS:]
