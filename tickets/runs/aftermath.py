"""What becomes of a ticket when its run has closed."""

from tickets.failures import Failure
from tickets.gateway.errors import ModelError, error_for
from tickets.gateway.ledger import check_budget
from tickets.gateway.models import ModelCall
from tickets.leases import rules as leases
from tickets.lifecycle.card import show_card
from tickets.lifecycle.children import failure_of_script
from tickets.lifecycle.context import caller_for
from tickets.lifecycle.deciding import ask_to_approve_plan, open_decisions
from tickets.lifecycle.models import Round, Ticket
from tickets.lifecycle.moves import move
from tickets.lifecycle.replies import is_called_back, unused_replies
from tickets.lifecycle.rounds import end, fail, go_on, release_children
from tickets.lifecycle.states import OPEN, State
from tickets.lifecycle.waiting import may_wait_for_model, show_pause, wait_for_model, wait_for_turn
from tickets.rows import change
from tickets.runs.models import Run
from tickets.runs.schemas import value_in
from tickets.text import storable
from workers.launchers.base import Exit
from workers.protocol import MAX_TEXT_CHARS

MAX_RESUMES = 3

# The server's own endings. The rest are the worker's, or name a Failure.
EXPIRED = "expired"
KILLED = "killed"
OUTAGE = "cut_off"
PAUSED = "paused"
_NOT_ITS_FAULT = (OUTAGE, PAUSED)  # these cost the ticket no resume


def decide_next(ticket: Ticket, run: Run, exit: Exit, fix: str) -> None:
    if not run.ending:
        change(run, ending=_ending_from(run, exit), ending_text=storable(exit.detail, 4000))
    round = ticket.round
    # An engine that ends at once, every time, must not be started again for ever.
    turn_ended = run.ending == "success" or (run.ending == Failure.NO_RESULT and _was_answered(run))
    if round.stopping and ticket.children.filter(state=State.RUNNING, writes=True).exists():
        move(ticket, State.WAITING)  # it ends with that child
    elif round.stopping:
        end(ticket, State.STOPPED)
    elif turn_ended and _has_more_to_do(ticket):
        _go_on_after(ticket, run)
    elif run.ending == "success":
        _hand_in(ticket, run.ending_text)
    elif run.ending == "model_error":
        _after_model_error(ticket, run)
    elif ticket.script and run.ending in (Failure.ENGINE_ERROR, Failure.NO_RESULT):
        fail(ticket, failure_of_script(run.ending_text), run.ending_text)
    elif run.ending in Failure.values:
        fail(ticket, Failure(run.ending), run.ending_text, fix)
    elif run.ending not in _NOT_ITS_FAULT and round.resumes >= MAX_RESUMES:
        fail(ticket, Failure.INTERRUPTED, run.ending_text)
    else:
        change(round, resumes=round.resumes + (run.ending not in _NOT_ITS_FAULT))
        _prepare_to_resume(ticket, run)
        wait_for_turn(ticket)
    release_children(ticket)


def _ending_from(run: Run, exit: Exit) -> str:
    """For a worker that left no word."""
    if exit.out_of_memory:
        return Failure.OUT_OF_MEMORY
    if exit.status is None:
        return OUTAGE
    by_signal = exit.status < 0 or exit.status > 128
    return KILLED if by_signal or run.connected_at else Failure.SANDBOX


def _was_answered(run: Run) -> bool:
    return run.model_calls.filter(status=200).exists()


def _is_blocked(ticket: Ticket) -> bool:
    """A turn that ends with a question open, or with children to hear from, is not finished."""
    waits = open_decisions(ticket).exists() or ticket.children.filter(state__in=OPEN).exists()
    return waits or ticket.round.blocked


def _has_more_to_do(ticket: Ticket) -> bool:
    return _is_blocked(ticket) or ticket.round.wants_to_write or is_called_back(ticket)


def _go_on_after(ticket: Ticket, run: Run) -> None:
    round = ticket.round
    change(round, blocked=_is_blocked(ticket), model_waits=0)
    if round.wants_to_write:
        round.claim = leases.rejoin(ticket.channel_id, round.id)
        change(ticket, writes=True, queues=True)
        change(round, wants_to_write=False, next_cause=Round.Cause.WRITE)
        if ticket.rules.channel.approve_plans:  # what was approved would only read
            ask_to_approve_plan(ticket)
        return wait_for_turn(ticket)
    # A report is kept when a person's reply merely came too late for it.
    from_server = unused_replies(ticket).filter(outside_author="", author=None)
    if run.ending == "success" and not round.blocked and not from_server.exists():
        _add_to_report(round, run.ending_text)
    go_on(ticket)


def _hand_in(ticket: Ticket, report: str) -> None:
    round = ticket.round
    _add_to_report(round, report)
    change(round, verdict="", model_waits=0)
    if ticket.parent_id:
        return _hand_to_parent(ticket)
    # After a rerun, only the reviewer can say that what it missed is there now.
    if ticket.criteria or ticket.steps.filter(ended_at=None).exists() or round.reruns:
        move(ticket, State.REVIEWING)
        show_pause(ticket)
        return show_card(ticket)
    end(ticket, State.DONE)


def _hand_to_parent(child: Ticket) -> None:
    """A result that does not fit its schema is sent back once."""
    round = child.round
    try:
        if child.schema is not None:
            change(round, value=value_in(round.report, child.schema))
    except ValueError as error:
        if round.reruns:
            return fail(child, Failure.NO_RESULT, str(error))
        change(
            round,
            reruns=1,
            reason=storable(str(error), 500),
            report="",
            next_cause=Round.Cause.RERUN,
        )
        return wait_for_turn(child)
    end(child, State.DONE)


def _add_to_report(round: Round, report: str) -> None:
    change(round, report=f"{round.report}\n\n{report}".strip()[-MAX_TEXT_CHARS:])


def _after_model_error(ticket: Ticket, run: Run) -> None:
    """The gateway's record says what went wrong, not the engine."""
    if _was_answered(run):
        change(ticket.round, model_waits=0)
    last = run.model_calls.order_by("id").last()
    error = ModelError(Failure.ENGINE_ERROR, run.ending_text)
    if last and last.status != 200:
        error = error_for(last.status, last.error, last.retry_after)
    try:
        check_budget(caller_for(ticket, ModelCall.Role.EXECUTOR))
    except ModelError as refusal:
        error = refusal
    if not may_wait_for_model(ticket, error):
        return fail(ticket, error.failure, error.detail)
    _prepare_to_resume(ticket, run)
    move(ticket, State.WAITING)
    wait_for_model(ticket, error)


def _prepare_to_resume(ticket: Ticket, run: Run) -> None:
    change(ticket.round, blocked=False)
    # A run that the model never answered may not have been told why it started.
    if _was_answered(run):
        change(ticket.round, next_cause=Round.Cause.RESUME)
