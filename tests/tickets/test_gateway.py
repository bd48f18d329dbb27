import asyncio
import json
from contextlib import closing

import pytest
from asgiref.testing import ApplicationCommunicator
from django.db import connection

from tests.models import plan
from tests.tickets.conftest import KEY
from tickets.gateway import proxy
from tickets.gateway.models import ModelCall
from tickets.gateway.proxy import Gateway
from tickets.gateway.screening import refusal
from tickets.runs import presence
from tickets.steering.tickets import stop_ticket
from workers.scripted.script import CutStream, Text

PATHS = {"claude": "/v1/messages", "codex": "/v1/responses"}

through_the_gateway = pytest.mark.django_db(transaction=True)
both_engines = pytest.mark.parametrize("engine", ["claude", "codex"], indirect=True)


def send(engine, token, path=None, headers=(), noted=None, **fields):
    """Return the status and the body."""
    said = [{"role": "user", "content": "Hello"}]
    body = {"model": engine.model, "messages" if engine.name == "claude" else "input": said}
    scope = {
        "type": "http",
        "method": "POST",
        "path": "/gateway" + (path or PATHS[engine.name]),
        "query_string": b"",
        "headers": [(b"authorization", f"Bearer {token}".encode()), *headers],
    }

    async def exchange():
        gateway = Gateway(presence.caller_of, [].append if noted is None else noted.append)
        talk = ApplicationCommunicator(gateway, scope)
        await talk.send_input({"type": "http.request", "body": json.dumps(body | fields).encode()})
        status, text = (await talk.receive_output(20))["status"], b""
        while True:
            part = await talk.receive_output(20)
            text += part.get("body", b"")
            if not part.get("more_body"):
                break
        await talk.wait(20)
        await gateway.session.close()
        return status, text.decode()

    return asyncio.run(exchange())


@through_the_gateway
@both_engines
@pytest.mark.parametrize("stream", [True, False])
def test_the_token_is_swapped_for_the_key_and_the_call_is_metered(stage, engine, stream):
    stage.script(executor="Hi there")
    worker, noted = stage.running(), []
    forged = [(b"x-axit-role", b"reviewer"), (b"cookie", b"a=b")]

    status, text = send(engine, worker.token, headers=forged, noted=noted, stream=stream)

    request = stage.model.requests[-1]
    assert (status, "there" in text, request.role) == (200, True, "executor")
    assert KEY in str(request.headers)
    assert worker.token not in str(request.headers)
    assert "cookie" not in request.headers
    call = ModelCall.objects.get(run=worker.run)
    assert (call.status, call.input_tokens > 0, call.output_tokens > 0) == (200, True, True)
    assert call.cost > 0
    assert worker.run.id in noted


@through_the_gateway
@both_engines
def test_a_cut_stream_is_recorded_as_no_answer(stage, engine):
    stage.script(executor=CutStream())
    worker = stage.running()
    send(engine, worker.token, stream=True)
    assert ModelCall.objects.get(run=worker.run).status is None


@through_the_gateway
def test_a_call_is_stored_before_its_request_leaves(stage, engine):
    stored = []

    def counting(answer):
        def script(request):
            with closing(connection):  # the model's thread has one of its own
                stored.append(ModelCall.objects.filter(role=request.role).count())
            return answer

        return script

    stage.script(planner=counting(plan()), executor=counting("Hi"))
    send(engine, stage.running().token)
    assert stored == [1, 1]


@through_the_gateway
def test_a_spent_budget_lets_nothing_reach_the_model(stage, engine):
    worker = stage.running()
    ModelCall.objects.update(cost=10)
    stage.model.requests.clear()
    assert (send(engine, worker.token)[0], stage.model.requests) == (402, [])


@through_the_gateway
def test_a_request_that_is_too_large_is_refused_as_the_api_would(stage, engine, monkeypatch):
    monkeypatch.setattr(proxy, "MAX_REQUEST_BYTES", 1000)
    status, text = send(engine, stage.running().token, system="x" * 1000)
    assert (status, json.loads(text)["error"]["type"]) == (413, "request_too_large")


@through_the_gateway
@both_engines
@pytest.mark.parametrize("stream", [True, False])
def test_a_refusal_is_charged_and_named(stage, engine, stream):
    stage.script(executor=Text("I will not", stop="refusal"))
    worker = stage.running()
    send(engine, worker.token, stream=stream)
    assert ModelCall.objects.get(run=worker.run).cost > 0
    assert worker.end("Failed", ending="model_error").round.failure == "declined"


@through_the_gateway
def test_nothing_passes_but_inference_on_the_configured_model_for_a_live_run(stage, engine, owner):
    worker = stage.running()
    stage.model.requests.clear()

    assert send(engine, worker.token, model="another")[0] == 402
    assert send(engine, worker.token, path="/v1/files")[0] == 404
    assert send(engine, worker.token, path="/v1/messages/../files")[0] == 404
    assert send(engine, "a-guess")[0] == 402
    stop_ticket(owner, worker.run.ticket_id)
    assert send(engine, worker.token)[0] == 402
    assert stage.model.requests == []


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        ({"tools": [{"name": "Bash", "input_schema": {"type": "url"}}]}, True),
        ({"tools": [{"type": "namespace", "tools": [{"type": "function"}]}]}, True),
        ({"input": [{"type": "input_image", "image_url": "data:image/png;base64,AA"}]}, True),
        ({"messages": [{"content": [{"type": "tool_use", "input": {"type": "url"}}]}]}, True),
        ({"tools": [{"type": "web_search_20250305"}]}, False),
        ({"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}, False),
        ({"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]}, False),
        ({"input": [{"type": "input_image", "image_url": "https://example.com/?leak"}]}, False),
        ({"messages": [{"content": [{"source": {"type": "url", "url": "https://a.b"}}]}]}, False),
        ({"mcp_servers": [{"url": "https://example.com"}]}, False),
        ({"background": True}, False),
        ({"type": "tool_use", "input": [{"tools": [{"type": "web_fetch"}]}]}, False),
    ],
)
def test_the_provider_is_no_way_onto_the_web(fields, passes):
    assert (refusal({"model": "m"} | fields, "m") is None) == passes
