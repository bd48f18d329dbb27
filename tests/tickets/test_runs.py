import json
import os
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from tickets.clock import from_now
from tickets.folders.places import Places
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import check_budget
from tickets.gateway.models import ModelCall
from tickets.runs import presence, starting
from tickets.runs.events import Numbered
from tickets.runs.models import Run
from tickets.steering.tickets import retry_ticket, stop_ticket
from tickets.sweep import sweep
from workers.protocol import farewell_file


def farewell_path(worker):
    return Places(worker.run.channel_id).state(worker.run.ticket_id) / farewell_file(worker.run.id)


def test_an_interrupted_run_resumes_three_times_and_outages_do_not_count(stage):
    ticket = stage.running().end("", ending="cut_off")
    ticket = stage.start(ticket).exit(None)

    states = [(ticket := stage.start(ticket).exit(137)).state for _ in range(4)]

    assert states == ["waiting", "waiting", "waiting", "failed"]
    assert ticket.round.failure == "interrupted"


@pytest.mark.parametrize("ending", ["no_result", "engine_silent", "engine_error", "out_of_memory"])
def test_a_failure_names_its_reason_and_frees_the_channel(stage, ending):
    worker, waiting = stage.running(), stage.planned()
    assert worker.end("Details", ending).round.result.data["failure"]["code"] == ending
    assert list(starting.ready_tickets()) == [waiting]


def test_a_result_that_was_saved_but_never_sent_is_read_when_the_run_closes(stage):
    worker = stage.running()
    events = [
        {"kind": "call", "tool": "step_done", "arguments": {"step": 1}},
        {"kind": "outcome", "ending": "success", "text": "Saved in time."},
    ]
    numbered = [{"type": "event", "seq": n, "event": each} for n, each in enumerate(events, 1)]
    farewell_path(worker).write_text(json.dumps(numbered))
    Run.objects.update(expires_at=from_now(-1))
    sweep()

    ticket = worker.exit(None)

    assert (ticket.state, ticket.round.report) == ("done", "Saved in time.")


@pytest.mark.parametrize("spoil", [os.mkfifo, os.mkdir, lambda path: path.write_text("[{")])
def test_a_spoilt_farewell_file_is_passed_over(stage, spoil):
    worker = stage.running()
    spoil(farewell_path(worker))
    assert worker.exit(137).state == "waiting"


def test_closing_twice_gives_one_result(stage):
    worker = stage.running()
    worker.call("step_done", step=1)
    worker.end()
    assert worker.exit(0).thread.replies.filter(kind="result").count() == 1


def test_a_resent_event_is_stored_once_and_answered_the_same(stage):
    worker = stage.running()
    said = Numbered(1, {"kind": "call", "tool": "say", "arguments": {"text": "Hello"}})
    assert presence.report(worker.run, said) == presence.report(worker.run, said)
    assert worker.run.ticket.thread.replies.filter(text="Hello").count() == 1


def test_odd_events_harm_nothing(stage):
    worker = stage.running()
    worker.report(kind="from the future")
    worker.report(kind=["list"])
    worker.report(kind="message", text=7)
    worker.command("a\0b", output="x" * 2_000_000, exit_code=2**40)
    assert not worker.call("say", text="\0")["ok"]
    assert not worker.call("step_done", step="first")["ok"]
    assert not worker.call("no_such_tool")["ok"]
    assert worker.end("Re\0port").round.report == "Report"


def test_steps_move_only_when_the_agent_reports_them(stage):
    worker = stage.running()

    def shown():
        return stage.fresh(worker.run.ticket).card.data["steps"][0]["state"]

    worker.command("make")
    assert shown() == "todo"
    worker.call("step_start", step=1)
    stage.review(worker.end())
    assert shown() == "doing"


def test_expiry_ends_the_run_but_the_ticket_keeps_the_folder(stage):
    worker, _later = stage.running(), stage.planned()
    Run.objects.update(expires_at=from_now(-1))
    sweep()
    assert not Run.objects.live()
    assert not starting.ready_tickets()
    assert [worker.exit(137)] == list(starting.ready_tickets())


def test_after_a_server_outage_a_run_gets_its_lease_anew(stage):
    stage.running()
    Run.objects.update(expires_at=from_now(-100), swept_at=from_now(-150))
    sweep()
    assert Run.objects.live()


def test_an_end_that_cannot_be_confirmed_is_shown_and_admins_are_told(stage, owner, client):
    worker = stage.running()
    stop_ticket(owner, worker.run.ticket_id)
    Run.objects.update(revoked_at=from_now(-31))

    sweep()

    assert stage.fresh(worker.run.ticket).card.data["unconfirmed"]
    client.force_login(owner.user)
    assert "test-host" in client.get("/", follow=True).text
    assert not worker.exit(None).card.data["unconfirmed"]


def test_a_round_ends_at_its_time_limit(stage):
    worker = stage.running()
    Run.objects.update(deadline_at=from_now(-1))
    sweep()
    assert worker.exit(137).round.failure == "time_spent"


@pytest.mark.parametrize("spent", [{"cost": Decimal(10)}, {"cost": None, "input_tokens": 10**7}])
def test_a_round_ends_at_its_budget_and_retry_opens_a_new_one(stage, owner, spent):
    worker = stage.running()
    ModelCall.objects.update(**spent)

    with pytest.raises(ModelError):
        check_budget(presence.caller_of(worker.token))
    ticket = worker.end("402", ending="model_error")
    assert ticket.round.failure == "budget_spent"

    retry_ticket(owner, ticket.id)
    check_budget(presence.caller_of(stage.start(ticket).token))


def test_on_a_nearly_full_disk_a_ticket_waits_and_says_so(stage, settings):
    settings.MIN_FREE_DISK_BYTES = 2**60
    ticket = stage.planned()
    starting.keep_waiting(ticket, starting.what_is_lacking(ticket, open_runs=0))
    assert stage.fresh(ticket).card.data["waiting_for"] == "disk"


def test_places_in_the_queue_move_up(stage, owner):
    worker, second, third = stage.running(), stage.planned(), stage.planned()
    assert (second.place, third.place) == (1, 2)
    stop_ticket(owner, second.id)
    assert stage.fresh(third).card.data["place"] == 1
    stage.review(worker.end())
    assert stage.fresh(third).waiting_for == "worker"


def test_the_waiting_line_is_in_the_requesters_language(stage, owner):
    owner.user.language = "ko"
    stage.running()
    assert "이 채널의 앞선 작업이 끝나기를 기다리고 있어요" in stage.planned().card.text


def test_an_unused_reply_does_not_restart_an_engine_that_ends_without_asking_the_model(stage):
    worker = stage.running()
    stage.reply(worker.run.ticket, "Are you there?")
    assert worker.end("", ending="no_result").state == "failed"


@pytest.mark.parametrize("swept_again", [True, False])
def test_an_outage_does_not_use_up_the_rounds_time(stage, swept_again):
    worker = stage.running()
    earlier = {
        name: F(name) - timedelta(hours=2) for name in ("created_at", "swept_at", "deadline_at")
    }
    Run.objects.update(**earlier)
    if swept_again:
        sweep()
    ticket = worker.exit(None)
    assert (ticket.state, ticket.round.seconds_run < 60) == ("waiting", True)


def test_a_fault_in_a_job_ends_its_ticket_with_a_reason(stage, monkeypatch):
    monkeypatch.setattr("tickets.planning.planner.listing", lambda *_: 1 / 0)
    assert stage.planned().round.failure == "internal"
