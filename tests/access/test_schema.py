import os
import socket

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from channels_app.accounts.credentials import issue_token

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))


def test_the_schema_is_valid_and_gives_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")


def test_the_reference_shows_every_call_with_its_fields(client, db):
    page = client.get("/api/").text
    for path in client.get("/api/v1/schema/").json()["paths"]:
        assert f"<code>{path}</code>" in page
    assert "<code>admin | member | guest</code>" in page


@pytest.fixture
def application(monkeypatch, push_service):
    """Inside the test's transaction, and unable to reach whatever address the input holds."""
    connect = socket.socket.connect

    def connect_to_ours(line, address):
        assert address == push_service.server_address, "A call went outside"
        connect(line, address)

    monkeypatch.setattr(socket.socket, "connect", connect_to_ours)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.timeout(45 * EXAMPLES)
@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
def test_no_input_causes_a_server_error(world, application):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    headers = {"Authorization": f"Token {issue_token(world.people['owner'].user)}"}
    faults, answered = {}, set()

    def send(case, with_real_ids):
        if with_real_ids:
            case.query = {**(case.query or {}), "workspace": world.ids["workspace"]}
            case.path_parameters = (case.path_parameters or {}) | real_ids(
                case.operation, world.ids
            )
        with transaction.atomic():
            answer = case.call(headers=headers)
            transaction.set_rollback(True)
        answered.add(answer.status_code)
        if answer.status_code >= 500:
            faults[case.operation.label] = case.as_curl_command()

    for operation in (each.ok() for each in schema.get_all_operations()):
        for mode in GenerationMode:
            if mode.is_negative and not operation.body:
                continue
            # Mostly real ids, or hardly a body would get past its 404.
            inputs = operation.as_strategy(mode), st.sampled_from([True, True, True, False])
            settings(
                max_examples=EXAMPLES,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )(given(*inputs)(send))()
    assert faults == {}
    assert {200, 201, 204, 400, 404} <= answered


def real_ids(operation, ids):
    # A router calls every id `id`, so in `tickets/{id}/` the path has to say whose it is.
    routed = operation.path.split("/")[3].removesuffix("s")
    names = {each.name: each.name.removesuffix("_id") for each in operation.path_parameters}
    names = {name: routed if name == "id" else word for name, word in names.items()}
    return {name: ids[word] for name, word in names.items() if word in ids}
