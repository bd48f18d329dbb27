"""One model call turns a request into an answer or a plan."""

from channels_app.messages.actions import MAX_TEXT_LENGTH, stream_text
from tickets.failures import Failure
from tickets.folders.places import Places
from tickets.folders.reading import listing
from tickets.gateway.asking import Abandoned, ask_model
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import Caller, engine_of
from tickets.gateway.models import ModelCall
from tickets.gateway.questions import Answer, Question
from tickets.lifecycle.card import say
from tickets.lifecycle.context import thread_before
from tickets.lifecycle.jobs import Attempt, claim
from tickets.lifecycle.models import Mandate, Step, Ticket
from tickets.lifecycle.moves import change
from tickets.lifecycle.rounds import end, fail, queue_for_run
from tickets.lifecycle.states import State
from tickets.lifecycle.waiting import may_wait_for_model, wait_for_model
from tickets.planning.plan import PLAN_TOOL, MalformedPlan, Plan, read_plan
from tickets.prompts import as_material, prompt
from tickets.text import storable

MAX_FILES_LISTED = 200
MAX_TICKETS_LISTED = 10


def plan_ticket(ticket_id: int) -> None:
    attempt = claim(ticket_id, State.PLANNING)
    if attempt is None:
        return
    try:
        _plan(attempt)
    except Abandoned:
        pass
    finally:
        _show(attempt.ticket, "")


def _plan(attempt: Attempt) -> None:
    _show(attempt.ticket, "…")
    try:
        answer = _ask(attempt)
        text = storable(answer.text, MAX_TEXT_LENGTH).strip()
        plan = read_plan(answer.tool_calls) if answer.tool_calls or not text else None
    except MalformedPlan as error:
        with attempt.finishing() as ticket:
            return fail(ticket, Failure.BAD_PLAN, str(error))
    except ModelError as error:
        with attempt.finishing() as ticket:
            if may_wait_for_model(ticket, error):
                return wait_for_model(ticket, error)
            return fail(ticket, error.failure, error.detail)
    with attempt.finishing() as ticket:
        _accept(ticket, plan) if plan else _answer(ticket, text)


def _ask(attempt: Attempt) -> Answer:
    ticket = attempt.ticket
    engine = engine_of(ticket.channel.workspace_id)
    caller = Caller(engine, ModelCall.Role.PLANNER, ticket.round.id)
    question = Question(prompt("planner"), _request(ticket), tools=[PLAN_TOOL])
    # Some servers break a stream, or lose a tool's arguments in it, and answer well without one.
    try:
        answer = ask_model(
            caller, question, still_wanted=attempt.renew, on_text=lambda text: _show(ticket, text)
        )
        if not answer.tool_calls or any(arguments for _, arguments in answer.tool_calls):
            return answer
    except ModelError as error:
        if error.failure != Failure.MODEL_UNREACHABLE:
            raise
    return ask_model(caller, question, still_wanted=attempt.renew)


def _request(ticket: Ticket) -> str:
    others = Ticket.objects.filter(channel_id=ticket.channel_id).exclude(title="").order_by("-id")
    material = {
        "channel": ticket.channel.name,
        "requester": ticket.message.author.name,
        "today": ticket.created_at.date().isoformat(),
        "folder": listing(Places(ticket.channel_id).folder, MAX_FILES_LISTED),
        "recent_tasks": list(others.values("title", "state")[:MAX_TICKETS_LISTED]),
        "thread": thread_before(ticket),
    }
    return prompt("planner_request", material=as_material(material), request=ticket.request)


def _accept(ticket: Ticket, plan: Plan) -> None:
    change(ticket, title=plan.title, criteria=plan.criteria, writes=plan.access == "write")
    change(ticket.round, model_waits=0)
    Step.objects.bulk_create(
        Step(ticket=ticket, number=number, title=title)
        for number, title in enumerate(plan.steps, start=1)
    )
    Mandate.objects.create(
        ticket=ticket,
        granted_by_id=ticket.trigger.author_id,
        basis=ticket.trigger.admission,
        request=ticket.request,
        title=plan.title,
    )
    queue_for_run(ticket)


def _answer(ticket: Ticket, text: str) -> None:
    say(ticket, text, client_id=_stream_key(ticket))
    change(ticket, listed=False)
    end(ticket, State.DONE)


def _show(ticket: Ticket, text: str) -> None:
    stream_text(ticket.thread, _stream_key(ticket), storable(text, MAX_TEXT_LENGTH))


def _stream_key(ticket: Ticket) -> str:
    return f"answer-{ticket.id}"
