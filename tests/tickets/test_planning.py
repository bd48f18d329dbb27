import threading

import pytest
from django.db import connection

from channels_app.live import bus, hints
from channels_app.messages.actions import post_message
from tests.models import calls, one_by_one, plan
from tickets.gateway.models import Engine, ModelCall
from tickets.lifecycle.waiting import MODEL_WAITS
from tickets.planning.planner import plan_ticket
from tickets.runs.starting import ready_tickets
from tickets.steering.tickets import retry_ticket, stop_ticket
from tickets.sweep import sweep
from workers.scripted.script import Call, Calls, CutStream, HttpError, MalformedStream, Text

both_engines = pytest.mark.parametrize("engine", ["claude", "codex"], indirect=True)


@both_engines
def test_one_call_makes_the_plan_its_mandate_and_its_card(stage, owner):
    stage.script(planner=plan("Site", ["Write", "Check"], ["It opens"]))

    ticket = stage.planned("Make a site")

    assert (ticket.state, ticket.title, ticket.criteria) == ("waiting", "Site", ["It opens"])
    assert (ticket.mandate.granted_by, ticket.mandate.request) == (owner, "Make a site")
    assert [step["title"] for step in ticket.card.data["steps"]] == ["Write", "Check"]
    [request] = stage.model.requests
    assert (request.role, request.tools) == ("planner", ["plan", "attach", "stop"])
    assert ModelCall.objects.get().cost > 0


@both_engines
def test_a_question_gets_a_streamed_answer_and_no_card_or_worker(stage, talk_channel, api, owner):
    stage.script(planner=Text("하나 둘 셋 넷 다섯 여섯", pace=0.08))
    shown = []
    unsubscribe = bus.subscribe(hints.PROGRESS, lambda frame: shown.append(frame["text"]))

    ticket = stage.planned("@AXIT count", talk_channel)

    unsubscribe()
    assert [each.text for each in ticket.thread.replies.all()] == ["하나 둘 셋 넷 다섯 여섯"]
    assert any(text.startswith("하나") and "여섯" not in text for text in shown)
    assert not ready_tickets()
    assert api(owner).get("/api/v1/tickets/").json()["results"] == []


@both_engines
def test_korean_that_arrives_one_byte_at_a_time_is_exact(stage):
    stage.script(planner=Text("안녕하세요\0 반가워요", bytewise=True))
    assert stage.planned().thread.replies.get().text == "안녕하세요 반가워요"


def test_real_work_asked_for_in_a_talk_thread_is_a_ticket_in_that_thread(stage, talk_channel):
    root = post_message(stage.author, talk_channel, "The date is 3 May")

    ticket = stage.planned("@AXIT make a poster", talk_channel, thread=root)

    assert ticket.card.thread == root
    assert "The date is 3 May" in stage.model.requests[0].prompt


@both_engines
@pytest.mark.parametrize("broken", [MalformedStream(), CutStream()], ids=repr)
def test_a_keyless_unpriced_server_that_breaks_streams_and_plans_twice(stage, engine, broken):
    Engine.objects.update(encrypted_key="", model="my-local-model")
    stage.model.key = None
    twice = Calls([plan("First"), plan("Second")])
    stage.script(planner=lambda request: broken if request.stream else twice)

    worker = stage.running()
    worker.call("step_done", step=1)
    ticket = worker.end()

    assert [request.stream for request in stage.model.requests] == [True, False]
    assert (ticket.title, ticket.round.result.data["cost"]) == ("First", None)
    assert ticket.round.result.data["tokens"] > 0


@pytest.mark.parametrize(
    "reply",
    [
        Call("plan", {"title": "No steps"}),
        Call("plan", {"title": " ", "steps": ["a"]}),
        Call("plan", {"title": "t", "steps": "one"}),
        Call("plan", {"title": "t", "steps": ["a"], "access": "root"}),
        Call("plan", {}),
        Call("delete_everything", {"now": True}),
        Text(" "),
    ],
    ids=repr,
)
def test_a_malformed_plan_fails_plainly_and_retry_plans_the_same_request(stage, owner, reply):
    stage.script(planner=reply)
    ticket = stage.planned("Make a site")
    assert (ticket.state, ticket.round.failure) == ("failed", "bad_plan")
    assert "Retry" in ticket.round.result.text

    stage.script()
    retry_ticket(owner, ticket.id)

    assert stage.plan(ticket).state == "waiting"
    assert "Make a site" in stage.model.requests[-1].prompt


@both_engines
@pytest.mark.parametrize(
    ("status", "failure"),
    [(400, "model_refused"), (401, "bad_key"), (402, "no_credit"), (404, "unknown_model")],
)
def test_a_refusal_fails_at_once(stage, status, failure):
    stage.script(planner=HttpError(status))
    assert (stage.planned().round.failure, len(stage.model.requests)) == (failure, 1)


@both_engines
@pytest.mark.parametrize("status", [408, 429, 500, 529])
def test_a_busy_model_is_asked_again_later(stage, status):
    stage.script(planner=one_by_one(HttpError(status, headers={"Retry-After": "30"}), plan()))
    ticket = stage.planned()
    assert (ticket.state, ticket.card.data["waiting_for"]) == ("planning", "quota")
    assert ticket.history.get(event="model_wait").data["seconds"] == 30

    assert stage.plan(ticket).state == "planning"
    stage.make_due(ticket)
    assert stage.plan(ticket).state == "waiting"


def test_a_model_that_stays_busy_ends_the_ticket(stage):
    stage.script(planner=HttpError(529))
    ticket = stage.post()
    for _ in range(len(MODEL_WAITS) + 1):
        stage.make_due(ticket)
        ticket = stage.plan(ticket)
    assert ticket.round.failure == "model_busy"


def test_without_a_key_the_request_is_kept_and_the_remedy_named(stage):
    Engine.objects.update(encrypted_key="", base_url="")
    result = stage.planned().round.result
    assert (result.data["failure"]["code"], result.data["can_retry"]) == ("no_key", True)
    assert result.data["settings_url"]


def test_a_later_plan_waits_until_the_earlier_request_turns_out_to_be_a_question(stage):
    earlier, later = stage.post("Hello?"), stage.planned()
    assert (later.waiting_for, list(ready_tickets())) == ("folder", [])

    stage.script(planner="Hello.")
    stage.plan(earlier)

    assert list(ready_tickets()) == [later]


def test_a_job_that_was_never_delivered_is_sent_by_the_sweep(stage, monkeypatch):
    ticket, sent = stage.post(), []
    monkeypatch.setattr("tickets.sweep.wake_job", lambda *job: sent.append(job))
    sweep()
    assert sent == [("plan", ticket.id)]


def in_thread(work, *arguments):
    def run():
        work(*arguments)
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


@pytest.mark.django_db(transaction=True)
def test_a_job_delivered_twice_at_once_is_done_and_charged_once(stage):
    ticket = stage.post()

    for thread in [in_thread(plan_ticket, ticket.id) for _ in range(4)]:
        thread.join()

    assert len(calls(stage.model, "planner")) == ModelCall.objects.count() == 1
    assert ticket.thread.replies.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_plan_that_arrives_after_stop_is_dropped(stage, owner):
    ticket = stage.post()
    stage.script(planner=lambda _: in_thread(stop_ticket, owner, ticket.id).join() or plan())

    ticket = stage.plan(ticket)

    assert (ticket.state, ticket.title) == ("stopped", "")
