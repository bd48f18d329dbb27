"""Looks into a silent run and says how it seems. It never stops one."""

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Now

from tickets.clock import from_now, job_seconds
from tickets.gateway.asking import Abandoned
from tickets.gateway.models import ModelCall
from tickets.judges.consulting import consult
from tickets.judges.models import Judgement
from tickets.judges.rules import LOG_LINES_SEEN, MAX_CHECKS, Outcome, Reading, read_check
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.moves import ticket_locked
from tickets.rows import change
from tickets.runs.models import Run, RunEvent
from tickets.runs.presence import note_activity

MAX_LOG_LINE_CHARS = 1500
_SUPERVISOR = Judgement.Judge.SUPERVISOR


def silent_runs() -> QuerySet[Run]:
    """Only a run that has begun can be silent; a ticket that waits has none."""
    checks = Count("round__judgements", filter=Q(round__judgements__judge=_SUPERVISOR))
    return (
        Run.objects.live()
        .filter(connected_at__isnull=False, ticket__parent=None, check_due_at__lte=Now())
        .annotate(checks=checks)
        .filter(checks__lt=MAX_CHECKS)
        .order_by("check_due_at")
    )


def drop_dead_checks() -> None:
    dead = Judgement.objects.filter(judge=_SUPERVISOR, outcome=Outcome.ASKING, due_at__lte=Now())
    if dead.exists():
        with transaction.atomic():
            dead.update(outcome=Outcome.FAILED)


def supervise(run_id: int) -> None:
    run = silent_runs().filter(id=run_id).first()
    begun = run and _begin(run)
    if not run or not begun:
        return
    ticket, check = begun

    @transaction.atomic
    def still_wanted() -> bool:
        live = Run.objects.live().filter(id=run.id).exists()
        return live and bool(check.update(due_at=from_now(job_seconds())))

    try:
        material = _material(ticket, run)
        reading = consult(ModelCall.Role.SUPERVISOR, ticket, material, read_check, still_wanted)
    except Abandoned:
        reading = Reading(Outcome.FAILED)
    with ticket_locked(run.ticket_id, run.channel_id) as ticket:
        mine = check.update(outcome=reading.outcome, line=reading.line, due_at=None)
        note_activity(run.id)  # the silence is counted afresh from here
        if mine and reading.line and Run.objects.live().filter(id=run.id).exists():
            shown = {"ok": reading.outcome == Outcome.OK, "line": reading.line, "past": False}
            change(ticket.round, supervisor_line=shown)
            show_card(ticket)


def _begin(run: Run) -> tuple[Ticket, QuerySet[Judgement]] | None:
    """None while another check runs in the workspace; the sweep comes back for this one."""
    try:
        with ticket_locked(run.ticket_id, run.channel_id) as ticket:
            if not silent_runs().filter(id=run.id).exists():
                return None
            check = Judgement.objects.create(
                workspace_id=ticket.channel.workspace_id,
                ticket=ticket,
                round_id=run.round_id,
                judge=_SUPERVISOR,
                due_at=from_now(job_seconds()),
            )
    except IntegrityError:
        return None
    return ticket, Judgement.objects.filter(id=check.id, outcome=Outcome.ASKING)


def _material(ticket: Ticket, run: Run) -> dict[str, object]:
    lines = reversed(run.events.order_by("-seq")[:LOG_LINES_SEEN])
    return {
        "task": ticket.title,
        "silent_for_seconds": settings.SILENCE_SECONDS,
        "log": [_line(line) for line in lines],
        "begun_and_not_finished": run.activity or None,
    }


def _line(line: RunEvent) -> dict[str, object]:
    if line.kind == RunEvent.Kind.MESSAGE:
        return {"agent_said": line.text[-MAX_LOG_LINE_CHARS:]}
    return {
        "tool": line.tool,
        "command": line.command,
        "end_of_output": line.text[-MAX_LOG_LINE_CHARS:],
        "failed": line.failed,
    }
