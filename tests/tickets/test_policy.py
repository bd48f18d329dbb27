import pytest
from django.db.models.functions import Now

from channels_app.rooms.actions import set_archived
from tests.models import calls, plan
from tickets.gateway.errors import ModelError
from tickets.gateway.ledger import begin_call, charged_this_month, check_budget, end_call
from tickets.gateway.models import ModelCall, Tally
from tickets.lifecycle.models import History, Ticket
from tickets.policy.models import ChannelPolicy, WorkspacePolicy
from tickets.runs import presence
from tickets.runs.models import Run
from tickets.runs.starting import ready_tickets
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from tickets.sweep import sweep


def test_instructions_memory_and_the_folders_guide_reach_planner_and_executor(stage, teammate):
    change_channel_policy(teammate, stage.channel.id, instructions="Always use 존댓말")
    worker = stage.running()
    worker.call("remember", text="The logo\nis green")
    (worker.folder / "CLAUDE.md").write_text("\ufeffTabs, not spaces")
    worker.finish()

    told = stage.running().start["prompt"]

    for prompt in (calls(stage.model, "planner")[-1].prompt, told):
        assert all(
            each in prompt for each in ("존댓말", "- The logo is green", '"Tabs, not spaces')
        )


def test_saving_the_page_keeps_what_the_agent_noted_meanwhile(stage, client, teammate):
    client.force_login(teammate.user)
    page = f"/channels/{stage.channel.id}/agent/"
    form = client.get(page).context["form"]
    shown = {name: field.value() or "" for name in form.fields if (field := form[name])}
    stage.running().call("remember", text="Noted meanwhile")

    initial = {f"initial-{name}": value for name, value in shown.items()}
    client.post(page, shown | initial | {"instructions": "Be brief", "model": "not-mine-to-set"})

    policy = ChannelPolicy.objects.get()
    assert (policy.instructions, policy.memory, policy.model) == (
        "Be brief",
        "- Noted meanwhile",
        "",
    )
    assert History.objects.get(event="settings_changed").data == {"instructions": "Be brief"}


def test_a_channel_overrides_the_workspaces_model_and_reasoning(stage, owner, api):
    change_workspace_policy(owner, reasoning="high")
    worker = stage.running()
    assert worker.boot["reasoning"] == "high"
    worker.finish()

    own = {"model": "claude-haiku-5-5", "reasoning": "low"}
    assert api(owner).patch(f"/api/v1/channels/{stage.channel.id}/agent/", own).status_code == 200

    boot = stage.running().boot
    assert {"model": boot["model"], "reasoning": boot["reasoning"]} == own
    assert stage.model.requests[-1].model == own["model"]


@pytest.mark.parametrize(
    ("cap", "failure", "others_go_on"),
    [("month_cost", "month_spent", False), ("person_month_cost", "person_spent", True)],
)
def test_a_months_budget_is_enforced_and_the_work_can_go_on_when_raised(
    stage, owner, teammate, api, cap, failure, others_go_on
):
    change_workspace_policy(owner, **{cap: 5})
    worker = stage.running()
    (worker.folder / "kept").touch()
    Tally.objects.update(charge=5)

    with pytest.raises(ModelError):
        check_budget(presence.caller_of(worker.token))
    ticket = worker.end("402", ending="model_error")

    result = ticket.round.result.data
    assert (result["failure"]["code"], result["at_cap"], len(result["files"])) == (failure, True, 1)
    assert (stage.planned(author=teammate).state == "waiting") == others_go_on
    api(owner).patch("/api/v1/agent/", {cap: "50"})
    assert api(owner).post(f"/api/v1/tickets/{ticket.id}/retry/").json()["state"] == "waiting"


def test_the_months_tally_equals_its_model_calls(stage, owner):
    stage.review(stage.running().end())
    total = sum(call.cost for call in ModelCall.objects.all())
    assert charged_this_month(owner.workspace_id) == {owner.id: total}


def test_reruns_share_the_rounds_time(stage, owner):
    change_workspace_policy(owner, round_minutes=1)
    stage.script(reviewer="INCOMPLETE: more")
    ticket = stage.running().end()
    ticket.rounds.update(seconds_run=45)
    run = stage.start(stage.review(ticket)).run
    run.refresh_from_db()
    assert (run.deadline_at - run.created_at).total_seconds() == pytest.approx(15, abs=3)


def test_at_the_providers_limit_it_shows_when_it_resumes_parks_and_does(stage):
    worker, later = stage.running(), stage.planned()
    end_call(begin_call(presence.caller_of(worker.token)), 429, retry_after=7200)

    ticket = worker.end("429", ending="model_error")

    assert ticket.card.data["retry_at"] == ticket.due_at.isoformat()
    assert round((ticket.due_at - ticket.created_at).total_seconds() / 3600) == 2
    Ticket.objects.filter(id=ticket.id).update(park_at=Now())
    sweep()
    stage.start(later).finish()
    stage.make_due(ticket)
    sweep()
    assert list(ready_tickets()) == [ticket]


def test_an_endless_loop_is_stopped_at_a_cap_that_the_result_names(stage):
    worker = stage.running()
    for _ in range(20):
        worker.command("make", exit_code=2)
    assert "20 failures" in worker.exit(137).round.result.text


def test_pausing_halts_runs_plans_and_reviews_and_resuming_loses_nothing(
    stage, owner, teammate, api
):
    stage.script(planner=plan(criteria=["It opens"]))
    worker = stage.running()
    assert api(teammate).patch("/api/v1/agent/", {"paused": True}).status_code == 404

    change_workspace_policy(owner, paused=True)

    assert not Run.objects.live()
    halted, asked = worker.exit(137), stage.planned()
    assert [each.card.data["hold"] for each in (halted, asked)] == ["pause", "pause"]
    assert (list(ready_tickets()), len(stage.model.requests)) == ([], 1)

    change_workspace_policy(owner, paused=False)

    assert stage.plan(asked).waiting_for == "folder"
    assert stage.review(stage.start(halted).finish()).round.resumes == 0


def test_after_a_long_pause_the_queue_is_in_its_order_even_if_resuming_was_cut_short(stage, owner):
    tickets = [stage.planned() for _ in range(4)]
    change_workspace_policy(owner, paused=True)
    Ticket.objects.update(park_at=Now())
    sweep()

    WorkspacePolicy.objects.update(paused=False)
    sweep()

    assert [stage.fresh(each).place for each in tickets] == [None, 1, 2, 3]


def test_admins_are_told_while_the_saved_key_is_refused(stage, client, owner, teammate):
    def is_told(member):
        client.force_login(member.user)
        return "refuses the saved API key" in client.get("/tasks/").text

    def save(key):
        client.post("/engine/", {"engine": "claude", "api_key": key, "base_url": stage.model.url})

    assert not is_told(owner)
    save("a-slip")
    assert not is_told(owner)
    stage.model.key = "new-key"
    assert stage.planned().state == "failed"
    assert (is_told(teammate), is_told(owner)) == (False, True)
    save("new-key")
    assert not is_told(owner)


def test_nothing_is_retried_in_an_archived_channel(stage, api, owner):
    ticket = stage.planned()
    set_archived(owner, stage.channel, True)
    assert api(owner).post(f"/api/v1/tickets/{ticket.id}/stop/").status_code == 200
    assert "archived" in api(owner).post(f"/api/v1/tickets/{ticket.id}/retry/").text
    assert stage.fresh(ticket).state == "stopped"
