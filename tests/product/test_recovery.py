"""Killed workers, killed servers and frozen sandboxes."""

import signal
import threading

from tests.models import calls, plan, work
from tests.server import until
from workers.scripted.script import Shell

HELD = work(
    Shell("echo begun >> log"),
    Shell("until [ -e go ]; do sleep 0.05; done"),
    Shell("echo ended >> log"),
)


def is_held(product):
    return any(each.calls_made == 2 for each in calls(product.model, "executor"))


def held_task(product, **scripts):
    product.script(executor=HELD, **scripts)
    channel = product.owner.channel()
    ticket = product.owner.ask(channel, "Work")
    until(lambda: is_held(product))
    return channel, ticket


def test_a_killed_worker_resumes_its_conversation(each_engine):
    owner, server = each_engine.owner, each_engine.server
    channel, ticket = held_task(each_engine)

    server.sandboxes(channel)[0].kill()
    owner.once(ticket, lambda seen: len(seen["runs"]) == 2)
    (server.folder(channel) / "go").touch()

    ended = owner.ended(ticket)
    assert (ended["state"], [run["cause"] for run in ended["runs"]]) == (
        "done",
        ["first", "resume"],
    )
    assert "interrupted" in calls(each_engine.model, "executor")[-1].user_texts[-1]
    assert len(owner.cards(ticket, "result")) == 1


def test_a_run_goes_on_through_a_restart_of_the_server(own_product):
    product = own_product()
    channel, ticket = held_task(product)

    product.server.stop(signal.SIGKILL)
    (product.server.folder(channel) / "go").touch()
    product.server.start()

    ended = product.owner.ended(ticket)
    assert (ended["state"], len(ended["runs"])) == ("done", 1)
    assert product.owner.file(channel, "log").split() == ["begun", "ended"]


def test_a_run_resumes_after_an_outage_longer_than_the_lease_and_it_does_not_count(own_product):
    product = own_product(AXIT_LEASE_SECONDS=12)
    channel, ticket = held_task(product)

    product.server.stop()
    until(lambda: not product.server.sandboxes())
    (product.server.folder(channel) / "go").touch()
    product.server.start()

    ended = product.owner.ended(ticket)
    assert (ended["state"], ended["runs"][0]["ending"]) == ("done", "cut_off")
    assert product.owner.cards(ticket, "ticket")[0]["data"]["resumes"] == 0


def test_a_frozen_sandbox_is_ended_before_its_ticket_resumes(own_product):
    product = own_product(AXIT_LEASE_SECONDS=12)
    channel, ticket = held_task(product)
    [frozen] = product.server.sandboxes(channel)

    frozen.suspend()

    resumed = product.owner.once(ticket, lambda seen: len(seen["runs"]) == 2)
    assert resumed["runs"][0]["ending"] == "expired"
    assert not frozen.is_running()
    (product.server.folder(channel) / "go").touch()
    assert product.owner.ended(ticket)["state"] == "done"


def test_a_request_that_was_being_planned_survives_a_restart(own_product):
    product, never = own_product(), threading.Event()
    product.script(planner=lambda _: never.wait(60) and plan())
    ticket = product.owner.ask(product.owner.channel(), "Work")
    until(lambda: calls(product.model, "planner"))

    product.server.stop(signal.SIGKILL)
    product.script()
    product.server.start()

    assert product.owner.ended(ticket)["state"] == "done"
    never.set()


def test_the_supervisor_looks_into_a_silent_run_and_leaves_it_running(own_product):
    product = own_product(AXIT_SILENCE_SECONDS=1)
    owner = product.owner

    def supervisor(request):
        until(lambda: is_held(product))  # or a slow start could use up all three checks
        return "주의: 오래 기다리고 있어요"

    channel, ticket = held_task(product, supervisor=supervisor)

    def all_answered(seen):
        return [check["outcome"] != "asking" for check in seen["checks"]] == [True] * 3

    assert owner.once(ticket, all_answered)["state"] == "running"
    assert "주의: 오래 기다리고 있어요" in owner.cards(ticket, "ticket")[0]["text"]
    assert "until [ -e go ]" in calls(product.model, "supervisor")[-1].prompt
    (product.server.folder(channel) / "go").touch()
    assert owner.ended(ticket)["state"] == "done"


def test_beyond_the_run_limit_a_ticket_waits_for_a_worker(own_product):
    product = own_product(AXIT_MAX_RUNS=1)
    owner = product.owner
    channel, first = held_task(product)
    product.script(
        executor=lambda request: (HELD if "Work" in request.user_texts[0] else work())(request)
    )

    second = owner.ask(owner.channel(), "Another")

    owner.once(second, lambda seen: seen["waiting_for"] == "worker")
    (product.server.folder(channel) / "go").touch()
    [earlier], [later] = owner.ended(first)["runs"], owner.ended(second)["runs"]
    assert earlier["closed_at"] <= later["created_at"]
