"""What a model is sent."""

import json

import pytest

from tests.models import calls, plan
from tests.tickets.test_model_apis import both_engines
from tickets.lifecycle.models import Ticket


@both_engines
def test_only_the_last_message_differs_between_tickets_and_what_precedes_it_is_cached(
    stage, engine, teammate
):
    stage.script(planner=plan(criteria=["It exists"]))
    for author, request in ((stage.author, "Make a site"), (teammate, "보고서를 써 줘")):
        stage.review(stage.running(request, author=author).finish())

    for role in ("planner", "reviewer"):
        first, second = (request.body for request in calls(stage.model, role))
        texts = [body.get("messages", body.get("input")).pop() for body in (first, second)]
        assert json.dumps(first) == json.dumps(second)
        assert ("Make a site" in str(texts[0]), "보고서" in str(texts[1])) == (True, True)
        marker = {"claude": "cache_control", "codex": "prompt_cache_breakpoint"}[engine.name]
        assert (marker in json.dumps(first), marker in str(texts)) == (True, False)


def test_the_agent_is_told_the_requesters_own_date(stage, owner):
    owner.user.time_zone = "Asia/Seoul"
    owner.user.save()
    ticket = stage.planned()
    Ticket.objects.update(created_at="2026-12-31T23:30Z")
    assert "2027-01-01T08:30+09:00" in stage.start(stage.fresh(ticket)).start["prompt"]


@pytest.mark.parametrize("keyword", ["pattern", "exclusiveMaximum", "$ref"])
def test_tool_schemas_hold_nothing_that_a_local_server_cannot_make_a_grammar_of(stage, keyword):
    schemas = json.dumps([tool["schema"] for tool in stage.running().boot["tools"]])
    assert ('"depends_on"' in schemas, f'"{keyword}"' in schemas) == (True, False)


def test_a_part_whose_result_does_not_fit_is_asked_for_json_again(stage):
    parent = stage.running()
    parent.call("fan_out", prompts=["Count them"], schema={"type": "integer"})
    [child] = parent.end().children.all()

    again = stage.start(stage.start(child).end("About five"))

    assert "one JSON value" in again.start["resume_prompt"]
    assert "reviewer" not in again.start["resume_prompt"]


def test_the_reviewer_of_research_sees_the_searches(stage):
    stage.script(planner=plan(criteria=["It has sources"]))
    worker = stage.running()
    search = {"tool": "web_search", "command": "전기차 판매량", "output": "", "exit_code": None}
    worker.report(kind="tool", failed=False, **search)
    stage.review(worker.finish())
    assert "전기차 판매량" in calls(stage.model, "reviewer")[0].prompt
