"""One model call decides what becomes of a request."""

from django.db.models import QuerySet
from django.utils import translation

from channels_app.compiled import Select
from channels_app.messages.actions import MAX_TEXT_LENGTH, stream_text
from tickets.failures import Failure
from tickets.folders.places import Places
from tickets.folders.reading import listing
from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.models import ModelCall
from tickets.gateway.questions import Answer, Question
from tickets.lifecycle.context import asked_at, caller_for, channel_notes, sent_files, thread_before
from tickets.lifecycle.jobs import Attempt, do_job
from tickets.lifecycle.models import Ticket
from tickets.lifecycle.rounds import fail
from tickets.lifecycle.states import State
from tickets.lifecycle.waiting import may_wait_for_model, wait_for_model
from tickets.planning import plan
from tickets.planning.outcomes import carry_out, end_unlisted, stream_key, within_reach
from tickets.prompts import as_material, prompt
from tickets.proposals.making import caps
from tickets.text import storable

MAX_FILES_LISTED = 200
MAX_TICKETS_LISTED = 20
MAX_ENDED_LISTED = 5


def plan_ticket(ticket_id: int) -> None:
    do_job(ticket_id, State.PLANNING, _plan_in_view)


def _plan_in_view(attempt: Attempt) -> None:
    _show(attempt.ticket, "…")
    try:
        _plan(attempt)
    finally:
        _show(attempt.ticket, "")


def _plan(attempt: Attempt) -> None:
    try:
        answer = _ask(attempt)
        text = storable(answer.text, MAX_TEXT_LENGTH).strip()
        choice = plan.read_choice(answer.tool_calls) if answer.tool_calls or not text else text
    except plan.MalformedPlan as error:
        return _give_up(attempt, ModelError(Failure.BAD_PLAN, str(error)))
    except ModelError as error:
        return _give_up(attempt, error)
    with attempt.finishing() as ticket, translation.override(ticket.language):
        carry_out(ticket, choice)


def _give_up(attempt: Attempt, error: ModelError) -> None:
    with attempt.finishing() as ticket:
        if not ticket.listed:
            end_unlisted(ticket)
        elif may_wait_for_model(ticket, error):
            wait_for_model(ticket, error)
        else:
            fail(ticket, error.failure, error.detail)


def _ask(attempt: Attempt) -> Answer:
    ticket = attempt.ticket
    caller = caller_for(ticket, ModelCall.Role.PLANNER)
    question = _question(ticket)
    if not ticket.listed:
        return ask_model(caller, question, still_wanted=attempt.renew)
    # Some servers break a stream, or lose a tool's arguments in it, and answer well without one.
    try:
        answer = ask_model(
            caller, question, still_wanted=attempt.renew, on_text=lambda text: _show(ticket, text)
        )
        if not answer.tool_calls or any(args or name != "plan" for name, args in answer.tool_calls):
            return answer
    except ModelError as error:
        if error.failure != Failure.MODEL_UNREACHABLE:
            raise
    return ask_model(caller, question, still_wanted=attempt.renew)


def _question(ticket: Ticket) -> Question:
    near = within_reach(ticket)[:MAX_TICKETS_LISTED]
    shown = {each.id for each in near}
    latest = _latest_tasks(channel_id=ticket.channel_id)
    ended = [{"title": title, "state": state} for id_, title, state in latest if id_ not in shown]
    material = {
        "channel": ticket.channel.name,
        **channel_notes(ticket),
        "folder": listing(Places(ticket.channel_id).folder, MAX_FILES_LISTED),
        "the_agent_may_send_outside": caps(ticket.channel_id),
        "earlier_tasks": ended[:MAX_ENDED_LISTED],
        "tasks": [
            {
                "ticket": each.id,
                "title": each.title,
                "state": each.state,
                "in_this_thread": each.thread_id == ticket.thread_id,
            }
            for each in near
        ],
        "thread": thread_before(ticket),
        "attached_files": [each.name for each in sent_files(ticket)],
        "requester": ticket.requester.name if ticket.requester else None,
        "may_change_the_folder": ticket.may_write,
        "now": asked_at(ticket),
    }
    text = prompt("planner_request", material=as_material(material), request=ticket.request)
    if ticket.listed:
        return Question(prompt("planner"), text, [plan.PLAN, plan.ATTACH, plan.STOP])
    scope = ticket.rules.channel.listening_scope or prompt("listener_scope")
    return Question(prompt("listener", scope=scope), text, [plan.PLAN, plan.IGNORE])


@Select
def _latest_tasks(*, channel_id: int) -> QuerySet[Ticket, tuple[int, str, str]]:
    tasks = Ticket.objects.filter(channel_id=channel_id, listed=True).exclude(title="")
    latest = tasks.order_by("-id").values_list("id", "title", "state")
    return latest[: MAX_TICKETS_LISTED + MAX_ENDED_LISTED]


def _show(ticket: Ticket, text: str) -> None:
    if ticket.listed:
        stream_text(ticket.thread, stream_key(ticket), storable(text, MAX_TEXT_LENGTH))
