"""What the reviewer is given. Its size is bounded, whatever the run did."""

from tickets.lifecycle.models import Ticket
from tickets.runs.models import RunEvent
from tickets.text import storable

MAX_REQUEST_CHARS = 8000
MAX_REPORT_CHARS = 4000
MAX_FILES = 100
MAX_COMMANDS = 40
MAX_COMMAND_CHARS = 300


def material_for_review(ticket: Ticket) -> dict[str, object]:
    changes = ticket.changes.order_by("path")
    commands = RunEvent.objects.filter(run__ticket=ticket, tool="shell").order_by("-id")
    return {
        "request": storable(ticket.request, MAX_REQUEST_CHARS),
        "criteria": ticket.criteria,
        "steps_never_reported_done": [step.title for step in ticket.steps.filter(ended_at=None)],
        "end_of_report": ticket.round.report[-MAX_REPORT_CHARS:],
        "evidence": {
            "was_to_change_files": ticket.writes,
            "number_of_changed_files": changes.count(),
            "changed_files": [
                {"path": change.path, "change": change.kind, "bytes": change.size}
                for change in changes[:MAX_FILES]
            ],
            "present_but_not_compared": ticket.left_out,
            "last_commands": [
                {"command": storable(line.command, MAX_COMMAND_CHARS), "exit_code": line.exit_code}
                for line in reversed(commands[:MAX_COMMANDS])
            ],
        },
        "your_last_reason": ticket.round.reason or None,
    }
