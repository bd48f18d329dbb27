import pytest
from django.core.exceptions import ValidationError
from django.db.models.functions import Now

from channels_app.push.models import Notification
from tests.models import plan
from tickets.gateway.ledger import begin_call, end_call
from tickets.lifecycle.models import Ticket
from tickets.runs import egress, presence
from tickets.runs.starting import ready_tickets
from tickets.steering.decisions import Answer, answer_decision, decisions_for
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from tickets.steering.tickets import move_to_front, stop_ticket
from tickets.sweep import sweep
from workers.scripted.script import Call


def decide(stage, ticket, choice, **edits):
    answer_decision(stage.author, ticket.decisions.latest("id").id, Answer(choice, **edits))
    return stage.fresh(ticket)


def five_minutes_pass():
    Ticket.objects.exclude(park_at=None).update(park_at=Now())
    sweep()


def blocked(stage):
    worker = stage.running()
    (worker.folder / "half.txt").touch()
    worker.call("ask", question="Red or blue?", options=["Red", "Blue"])
    return worker.end("I asked.")


def test_an_answer_reaches_an_agent_that_worked_on(stage, owner):
    worker = stage.running()
    assert worker.call("ask", question="Red or blue?", options=["Red", "Blue"])["ok"]
    assert Notification.objects.get().member == owner

    ticket = decide(stage, worker.run.ticket, "Blue")

    assert worker.hear()[0].endswith("Blue")
    assert ticket.decisions.get().card.data["answered_by"] == "Owner"
    with pytest.raises(ValidationError):
        decide(stage, ticket, "Red")


@pytest.mark.parametrize("ending", ["success", "no_result"])
def test_a_turn_that_ends_with_a_question_open_is_blocked_not_finished(stage, ending):
    worker = stage.running()
    end_call(begin_call(presence.caller_of(worker.token)), 200)
    worker.call("ask", question="Red or blue?")
    ticket = worker.end("", ending)
    assert (ticket.state, ticket.waiting_for, ticket.round.result) == ("waiting", "person", None)


def test_a_reply_answers_the_question_too(stage):
    ticket = blocked(stage)
    stage.reply(ticket, "Green, actually")
    assert ticket.decisions.get().answer == {"choice": "Green, actually"}
    assert stage.start(ticket).finish("Green it is.").round.report == "Green it is."


def test_a_blocked_ticket_parks_and_its_answer_resumes_it_at_the_head_of_the_queue(stage):
    first = blocked(stage)
    second, third = stage.planned(), stage.planned()
    assert not ready_tickets()

    five_minutes_pass()

    worker = stage.start(second)
    assert "half.txt" in worker.start["prompt"]
    (worker.folder / "other.txt").touch()
    assert (decide(stage, first, "Blue").place, stage.fresh(third).place) == (1, 2)
    worker.finish()
    assert list(ready_tickets()) == [first]
    assert "other.txt" in stage.start(first).start["resume_prompt"]


def test_a_ticket_does_not_park_while_a_reply_is_unused(stage):
    first = blocked(stage)
    stage.planned()
    stage.reply(first, "Blue")
    Ticket.objects.filter(id=first.id).update(park_at=Now())
    sweep()
    assert list(ready_tickets()) == [first]


def test_a_ticket_that_depends_on_a_parked_one_keeps_waiting(stage):
    first = blocked(stage)
    stage.script(planner=Call("plan", plan().arguments | {"after": first.id}))
    dependent = stage.planned()

    five_minutes_pass()

    assert (list(ready_tickets()), stage.fresh(dependent).waiting_for) == ([], "folder")
    stage.start(decide(stage, first, "Blue")).finish()
    assert list(ready_tickets()) == [dependent]


def test_stopping_withdraws_the_question(stage, owner, guest, teammate):
    ticket = blocked(stage)
    assert (len(decisions_for(teammate)), decisions_for(guest)) == (1, [])
    stop_ticket(owner, ticket.id)
    assert (decisions_for(owner), ticket.decisions.get().card.data["state"]) == ([], "withdrawn")


def test_a_waiting_ticket_can_be_moved_to_the_front(stage, owner):
    worker, _second, third = stage.running(), stage.planned(), stage.planned()
    move_to_front(owner, third.id)
    worker.finish()
    assert list(ready_tickets()) == [third]


class TestPlanApproval:
    @pytest.fixture
    def proposed(self, stage, owner):
        change_channel_policy(owner, stage.channel.id, approve_plans=True)
        return stage.planned()

    def test_an_unapproved_plan_neither_runs_nor_blocks_anybody(self, stage, proposed):
        stage.reply(proposed, "I approve")
        later = decide(stage, stage.planned(), "approve")
        assert (stage.fresh(proposed).waiting_for, list(ready_tickets())) == ("person", [later])

    def test_it_runs_with_the_steps_and_criteria_as_edited(self, stage, proposed):
        with pytest.raises(ValidationError):
            decide(stage, proposed, "approve", steps=[])
        ticket = decide(stage, proposed, "approve", steps=["Mine"], criteria=["It is green"])
        assert [step["title"] for step in ticket.card.data["steps"]] == ["Mine"]
        assert "It is green" in stage.start(ticket).start["prompt"]

    def test_a_rejected_plan_is_stopped_and_retry_asks_again(self, stage, proposed, api):
        assert decide(stage, proposed, "reject").state == "stopped"
        retried = api(stage.author).post(f"/api/v1/tickets/{proposed.id}/retry/").json()
        assert (retried["waiting_for"], list(ready_tickets())) == ("person", [])


class TestWeb:
    def ask(self, stage):
        worker = stage.running()
        assert "request_web" in egress.refusal(worker.token, "example.com")
        assert not presence.caller_of(worker.token).web_search
        for _ in range(2):
            worker.call("request_web", reason="To install a package")
        assert worker.run.ticket.decisions.count() == 1
        return worker

    @pytest.mark.parametrize(("choice", "lasts"), [("task", False), ("channel", True)])
    def test_one_decision_opens_the_proxy_and_the_search(self, stage, choice, lasts):
        worker = self.ask(stage)

        decide(stage, worker.run.ticket, choice)

        assert egress.refusal(worker.token, "example.com") is None
        worker = stage.start(worker.end())
        assert worker.boot["web_search"]
        assert presence.caller_of(worker.token).web_search
        worker.finish()
        assert egress.refusal(worker.token, "example.com")
        assert stage.running().boot["web_search"] == lasts

    def test_a_refusal_holds_for_the_round(self, stage):
        worker = self.ask(stage)
        decide(stage, worker.run.ticket, "refuse")
        assert "stays closed" in worker.hear()[0]
        assert not worker.call("request_web", reason="Please")["ok"]
        assert egress.refusal(worker.token, "example.com")

    @pytest.mark.parametrize(
        ("mode", "host", "passes"),
        [
            ("hosts", "example.com", True),
            ("hosts", "Files.Example.com.", True),
            ("hosts", "notexample.com", False),
            ("hosts", "example.com.other.org", False),
            ("closed", "example.com", False),
        ],
    )
    def test_an_admin_can_list_hosts_or_close_it_for_good(self, stage, owner, mode, host, passes):
        change_channel_policy(owner, stage.channel.id, web_open=True)
        change_workspace_policy(owner, web=mode, web_hosts="*.Example.com")
        worker = stage.running()
        assert (egress.refusal(worker.token, host) is None) == passes
        assert not worker.boot["web_search"]
        assert not worker.call("request_web", reason="Please")["ok"]
