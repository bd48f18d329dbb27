"""Keeping and starting workflows. tests/product/test_catalogue.py runs them."""

import json
from datetime import timedelta

import pytest
from django.utils import translation

from channels_app.rooms.actions import create_channel
from tests.models import calls
from tickets.automation.catalogue import built_in_workflows
from tickets.automation.launching import start_workflow
from tickets.automation.workflows import create_workflow
from tickets.lifecycle.models import Reply, Round, Ticket
from tickets.runs.models import Run
from tickets.runs.starting import ready_tickets
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from workers.engines.workflow.script import run_script

FLOW = {"name": "Mine", "script": "result = agent(input)"}


class TestKeeping:
    @pytest.mark.parametrize(
        "script", ["result = (", "return 1", "x = " + "-" * 20_000 + "1"], ids=range(3)
    )
    def test_a_script_that_cannot_be_compiled_is_refused(self, api, owner, work_channel, script):
        body = FLOW | {"channel": work_channel.id, "script": script}
        answer = api(owner).post("/api/v1/workflows/", body)
        assert (answer.status_code, list(answer.json())) == (400, ["script"])

    def test_saving_and_starting_run_nothing_on_the_server(self, stage, tmp_path):
        script = f"open({str(tmp_path / 'ran')!r}, 'w')"
        workflow = create_workflow(stage.author, stage.channel.id, name="Mine", script=script)
        start_workflow(stage.author, stage.channel.id, workflow.key, "Go")
        assert not (tmp_path / "ran").exists()

    def test_delegators_keep_a_channels_and_admins_the_catalogue(
        self, api, owner, teammate, work_channel
    ):
        def made(member, channel):
            return api(member).post("/api/v1/workflows/", FLOW | {"channel": channel})

        own, shared = made(teammate, work_channel.id).json(), made(owner, None).json()
        assert made(teammate, None).status_code == 403
        assert api(teammate).delete(f"/api/v1/workflows/{shared['id']}/").status_code == 403
        path = f"/api/v1/workflows/{own['id']}/"
        assert api(teammate).patch(path, {"name": "Ours"}).json()["name"] == "Ours"
        change_channel_policy(owner, work_channel.id, delegators="admins")
        assert api(teammate).patch(path, {"name": "No"}).status_code == 403

    def test_a_channels_workflow_stays_in_it(self, api, owner, teammate, work_channel):
        private = create_channel(teammate, "plans", "work", private=True)
        workflow = create_workflow(teammate, private.id, **FLOW)
        assert api(owner).get(f"/api/v1/workflows/{workflow.id}/").status_code == 404
        body = {"channel": work_channel.id, "workflow": workflow.key, "input": "Go"}
        assert api(teammate).post("/api/v1/workflows/start/", body).status_code == 400

    def test_the_catalogue_compiles_in_each_language(self):
        for language, words in (("en", "Write in English."), ("ko", "한국어")):
            with translation.override(language):
                for workflow in built_in_workflows():
                    compile(workflow.script, workflow.key, "exec")
                    assert words in workflow.script


class TestStarting:
    def start(self, stage, key="make", **options):
        return stage.fresh(start_workflow(stage.author, stage.channel.id, key, "Go", **options))

    def test_it_has_a_mandate_and_a_card_and_costs_no_planning(self, stage):
        change_channel_policy(stage.author, stage.channel.id, approve_plans=True)
        ticket = stage.plan(self.start(stage, client_id="once"))

        assert self.start(stage, client_id="once") == ticket
        assert calls(stage.model, "planner") == []
        assert (ticket.mandate.granted_by, ticket.card.data["title"]) == (
            stage.author,
            "Make, judge",
        )
        assert (list(ready_tickets()), ticket.writes) == ([ticket], False)
        assert json.loads(stage.start(ticket).start["prompt"])["input"] == "Go"

    def test_the_web_opens_only_within_the_workspaces_rule(self, stage, api):
        assert not self.start(stage, "research").web_open
        assert self.start(stage, "research", web_open=True).web_open
        change_workspace_policy(stage.author, web="closed")
        body = {
            "channel": stage.channel.id,
            "workflow": "research",
            "input": "Go",
            "web_open": True,
        }
        assert list(api(stage.author).post("/api/v1/workflows/start/", body).json()) == ["web_open"]

    def test_its_agents_time_counts_against_it_once(self, stage):
        script = stage.start(self.start(stage))
        for key in "ab":
            script.call("workflow_agent", key=key, prompt=key)
        parent = script.end("")
        workers = list(map(stage.start, ready_tickets()))
        for worker, minutes in zip(workers, (10, 50), strict=True):
            Run.objects.filter(id=worker.run.id).update(
                created_at=worker.run.created_at - timedelta(minutes=minutes)
            )
        for worker in workers:
            worker.end()

        assert Round.objects.get(ticket=parent).seconds_run / 60 == pytest.approx(50, abs=1)
        script = stage.start(parent)
        script.call("workflow_agent", key="c", prompt="c")
        script.end("")
        late = stage.start(ready_tickets()[0]).run
        late.refresh_from_db()
        assert late.deadline_at - late.created_at < timedelta(minutes=41)

    @pytest.mark.parametrize(
        ("script", "failure"), [("1 / 0", "script"), ("agent('Go')", "budget_spent")]
    )
    def test_a_failure_names_the_script_or_its_agents_reason(self, stage, script, failure):
        outcome = json.dumps({"state": "failed", "reason": "budget_spent: The limit is $10."})
        error = run_script(script, "", lambda *call: {"ok": True, "text": outcome})["text"]
        ended = stage.start(self.start(stage)).end(error, ending="engine_error")
        assert ended.round.failure == failure

    def test_its_log_holds_what_each_agent_ran(self, stage, client):
        script = stage.start(self.start(stage))
        script.call("workflow_agent", key="a", prompt="Go", name="First draft")
        parent = script.end("")
        stage.start(ready_tickets()[0]).command("wc notes.md")
        client.force_login(stage.author.user)
        log = client.get(parent.card.data["log_url"]).text
        assert log.index("First draft") < log.index("wc notes.md")

    def test_a_reply_goes_to_the_gate_when_it_is_done(self, stage):
        script = stage.start(self.start(stage))
        stage.reply(Ticket.objects.get(), "Shorter, please")
        script.end("A draft")
        assert Reply.objects.get().state == Reply.State.RETURNED
