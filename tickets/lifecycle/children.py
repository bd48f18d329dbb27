"""What a parent hears of its children. A child is an unlisted ticket, a row on its card."""

import re
from typing import Any

from tickets.failures import Failure
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.replies import tell_agent
from tickets.lifecycle.states import OPEN, State
from tickets.prompts import as_material, prompt


def outcome_of(child: Ticket) -> dict[str, Any]:
    round = child.round
    if child.state in OPEN:
        return {"state": "pending"}
    if child.state == State.DONE:
        return {"state": "done", "value": round.report if child.schema is None else round.value}
    reason = (
        f"{Failure(round.failure).value}: {round.failure_detail}" if round.failure else "stopped"
    )
    return {"state": "failed", "reason": reason}


def failure_of_script(said: str) -> Failure:
    """One that gave up because a child failed has that child's reason, and so its remedy."""
    code = re.search(r"^AgentFailed: (\w+):", said, re.MULTILINE)
    return Failure(code[1]) if code and code[1] in Failure.values else Failure.SCRIPT


def report_to_parent(parent: Ticket) -> None:
    """Once the last one has ended, an agent is told of them all, the failed ones too."""
    unreported = parent.children.filter(reported=False).order_by("id")
    if parent.script or unreported.filter(state__in=OPEN).exists():
        return
    outcomes = [{"task": child.title, **outcome_of(child)} for child in unreported]
    if unreported.update(reported=True):
        tell_agent(parent, prompt("executor_children", outcomes=as_material(outcomes)))
