"""What the reviewer is given. Its size is bounded, whatever the run did."""

from tickets.lifecycle.models import Reply, Ticket
from tickets.lifecycle.result import changes_of
from tickets.runs.models import RunEvent
from tickets.text import storable

MAX_REQUEST_CHARS = 8000
MAX_REPORT_CHARS = 4000
MAX_REPLIES = 10
MAX_REPLY_CHARS = 1000
MAX_FILES = 100
MAX_COMMANDS = 40
MAX_COMMAND_CHARS = 300


def material_for_review(ticket: Ticket) -> dict[str, object]:
    changes = sorted(changes_of(ticket), key=lambda change: change.path)
    commands = RunEvent.objects.filter(run__ticket=ticket, tool="shell").order_by("-id")
    heard = ticket.replies.filter(steers=True, state=Reply.State.DELIVERED).order_by("-id")
    replies = heard.values_list("text", flat=True)[:MAX_REPLIES]
    return {
        "request": storable(ticket.request, MAX_REQUEST_CHARS),
        "later_instructions": [storable(text, MAX_REPLY_CHARS) for text in reversed(replies)],
        "criteria": ticket.criteria,
        "steps_never_reported_done": [step.title for step in ticket.steps.filter(ended_at=None)],
        "end_of_report": ticket.round.report[-MAX_REPORT_CHARS:],
        "evidence": {
            "was_to_change_files": ticket.writes,
            "number_of_changed_files": len(changes),
            "changed_files": [
                {"path": change.path, "change": change.kind, "bytes": change.size}
                for change in changes[:MAX_FILES]
            ],
            "files_handed_in": list(ticket.round.handed_in),
            "present_but_not_compared": ticket.left_out,
            "last_commands": [
                {"command": storable(line.command, MAX_COMMAND_CHARS), "exit_code": line.exit_code}
                for line in reversed(commands[:MAX_COMMANDS])
            ],
        },
        "your_last_reason": ticket.round.reason or None,
    }
