"""Holds a finished run's report against the evidence, and sends unfinished work back."""

from tickets.gateway.models import ModelCall
from tickets.judges.consulting import consult
from tickets.judges.evidence import material_for_review
from tickets.judges.models import Judgement
from tickets.judges.rules import Outcome, Reading, read_review, should_rerun
from tickets.lifecycle.jobs import Attempt, do_job
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.replies import is_called_back
from tickets.lifecycle.rounds import end, go_on
from tickets.lifecycle.states import State
from tickets.lifecycle.waiting import wait_for_turn
from tickets.rows import change


def review_ticket(ticket_id: int) -> None:
    do_job(ticket_id, State.REVIEWING, _review)


def _review(attempt: Attempt) -> None:
    material = material_for_review(attempt.ticket, attempt.renew)
    reading = consult(ModelCall.Role.REVIEWER, attempt.ticket, material, read_review, attempt.renew)
    with attempt.finishing() as ticket:
        _act_on(ticket, reading, material)


def _act_on(ticket: Ticket, reading: Reading, material: dict[str, object]) -> None:
    round = ticket.round
    Judgement.objects.create(
        workspace_id=ticket.channel.workspace_id,
        ticket=ticket,
        round=round,
        judge=Judgement.Judge.REVIEWER,
        outcome=reading.outcome,
        line=reading.line,
        material=material,
    )
    if is_called_back(ticket):  # it is reviewed again once it has heard what was said meanwhile
        go_on(ticket)
    elif reading.outcome != Outcome.INCOMPLETE:
        reviewed = reading.outcome == Outcome.DONE
        change(round, verdict=Round.Verdict.DONE if reviewed else Round.Verdict.UNREVIEWED)
        end(ticket, State.DONE)
    elif should_rerun(reading.reason, round.reason, round.reruns):
        change(round, reason=reading.reason, reruns=round.reruns + 1, next_cause=Round.Cause.RERUN)
        change(round, report="")
        wait_for_turn(ticket)
    else:
        change(round, reason=reading.reason, verdict=Round.Verdict.INCOMPLETE)
        end(ticket, State.INCOMPLETE)
