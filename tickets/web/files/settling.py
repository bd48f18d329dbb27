import time

from tickets.edits.models import Edit
from tickets.leases import rules as leases
from tickets.leases.models import Claim
from tickets.runs.models import RunnerHost

MOMENT_SECONDS = 10
MAX_EDITS_AHEAD = 50


def settled(edit: Edit) -> Edit:
    """The edit after a moment's wait for its end. One behind a ticket is not waited for."""
    deadline, pause = time.monotonic() + MOMENT_SECONDS, 0.02
    while edit.state == Edit.State.WAITING and time.monotonic() < deadline:
        is_near = _is_near(edit)
        if is_near:
            time.sleep(pause)
            pause = min(pause * 1.3, 0.25)
        edit.refresh_from_db()
        if not is_near:
            break
    return edit


def _is_near(edit: Edit) -> bool:
    holder, behind = leases.line(edit.channel_id, MAX_EDITS_AHEAD)
    line = [holder or 0, *behind]
    if edit.claim_id not in line:
        return False
    tickets_ahead = Claim.objects.filter(id__in=line[: line.index(edit.claim_id)]).exclude(
        round=None
    )
    runners = RunnerHost.objects.alive()
    return not tickets_ahead.exists() and runners.exists()
