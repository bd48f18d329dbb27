"""What becomes of a ticket when its run has closed."""

from tickets.failures import Failure
from tickets.gateway.errors import ModelError, error_for
from tickets.gateway.ledger import spending
from tickets.lifecycle.card import show_card
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import change, move
from tickets.lifecycle.rounds import end, fail
from tickets.lifecycle.states import State
from tickets.lifecycle.waiting import may_wait_for_model, wait_for_model, wait_for_turn
from tickets.runs.models import Run
from tickets.runs.starting import MAX_ROUND_SECONDS
from tickets.text import storable
from workers.launchers.base import Exit

MAX_RESUMES = 3

# The server's own endings. The rest are the worker's, or name a Failure.
EXPIRED = "expired"
KILLED = "killed"
OUTAGE = "cut_off"  # the server's fault or the host's, so it costs the ticket no resume


def decide_next(ticket: Ticket, run: Run, exit: Exit, fix: str) -> None:
    if not run.ending:
        change(run, ending=_ending_from(run, exit), ending_text=storable(exit.detail, 4000))
    round = ticket.round
    if round.stopped_by:
        end(ticket, State.STOPPED, actor=round.stopped_by)
    elif run.ending == "success":
        _hand_in(ticket, run.ending_text)
    elif run.ending == "model_error":
        _after_model_error(ticket, run)
    elif run.ending in Failure.values:
        fail(ticket, Failure(run.ending), run.ending_text, fix)
    elif round.seconds_run >= MAX_ROUND_SECONDS:
        fail(ticket, Failure.TIME_SPENT)
    elif run.ending != OUTAGE and round.resumes >= MAX_RESUMES:
        fail(ticket, Failure.INTERRUPTED, run.ending_text)
    else:
        change(round, resumes=round.resumes + (run.ending != OUTAGE))
        _prepare_to_resume(ticket, run)
        wait_for_turn(ticket)


def _ending_from(run: Run, exit: Exit) -> str:
    """For a worker that left no word."""
    if exit.out_of_memory:
        return Failure.OUT_OF_MEMORY
    if exit.status is None:
        return OUTAGE
    by_signal = exit.status < 0 or exit.status > 128
    return KILLED if by_signal or run.connected_at else Failure.SANDBOX


def _hand_in(ticket: Ticket, report: str) -> None:
    change(ticket.round, report=report, verdict="", model_waits=0)
    # After a rerun, only the reviewer can say that what it missed is there now.
    if ticket.criteria or ticket.steps.filter(ended_at=None).exists() or ticket.round.reruns:
        move(ticket, State.REVIEWING)
        show_card(ticket)
    else:
        end(ticket, State.DONE)


def _after_model_error(ticket: Ticket, run: Run) -> None:
    """The gateway's record says what went wrong, not the engine."""
    if run.model_calls.filter(status=200).exists():
        change(ticket.round, model_waits=0)
    last = run.model_calls.order_by("id").last()
    if spending(run.round_id).over_budget:
        error = ModelError(Failure.BUDGET_SPENT)
    elif last and last.status != 200:
        error = error_for(last.status, last.error, last.retry_after)
    else:
        error = ModelError(Failure.ENGINE_ERROR, run.ending_text)
    if not may_wait_for_model(ticket, error):
        return fail(ticket, error.failure, error.detail)
    _prepare_to_resume(ticket, run)
    move(ticket, State.WAITING)
    wait_for_model(ticket, error)


def _prepare_to_resume(ticket: Ticket, run: Run) -> None:
    # A run that the model never answered may not have been told why it started.
    if run.model_calls.filter(status=200).exists():
        change(ticket.round, next_cause=Round.Cause.RESUME)
