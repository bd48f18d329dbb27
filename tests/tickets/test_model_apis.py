"""What the makers' APIs answer, by their own documentation, and what AXIT makes of it."""

import json
import threading
from datetime import timedelta
from decimal import Decimal
from email.utils import format_datetime

import pytest
from django.utils import timezone

from tickets.gateway.apis import APIS
from tickets.gateway.asking import ask_model
from tickets.gateway.errors import ModelError, error_for, retry_after, without_key
from tickets.gateway.ledger import Caller, begin_call, charged_this_month, end_call
from tickets.gateway.meter import Meter
from tickets.gateway.models import ModelCall
from tickets.gateway.questions import Question
from workers.scripted import HttpError, StreamError, Text

both_engines = pytest.mark.parametrize("engine", ["claude", "codex"], indirect=True)

INVALID = {"type": "invalid_request_error"}
LIMITED = {"type": "rate_limit_error"}


@pytest.mark.parametrize(
    ("status", "error", "failure"),
    [
        (400, INVALID | {"message": "Your credit balance is too low to access"}, "no_credit"),
        (400, {"message": "You have reached your specified API usage limits."}, "no_credit"),
        (429, LIMITED | {"details": {"error_code": "enforced_spend_limit_reached"}}, "no_credit"),
        (429, {"type": "insufficient_quota"}, "no_credit"),
        (429, {"code": "project_spend_limit_exceeded"}, "no_credit"),
        (429, LIMITED, "model_busy"),
        (429, {"code": "rate_limit_exceeded"}, "model_busy"),
        (400, INVALID | {"message": "prompt is too long: 2 tokens > 1 maximum"}, "too_long"),
        (400, INVALID | {"code": "context_length_exceeded"}, "too_long"),
        (400, {"type": "exceed_context_size_error"}, "too_long"),
        (413, {}, "too_long"),
        (403, INVALID | {"code": "model_not_found"}, "unknown_model"),
        (400, INVALID | {"code": "invalid_prompt"}, "declined"),
        (None, {"type": "overloaded_error"}, "model_busy"),
        (None, {"code": "server_error"}, "model_busy"),
        (None, {"code": "insufficient_quota"}, "no_credit"),
        (None, {"code": "cyber_policy"}, "declined"),
        (None, {"code": "invalid_base64_image"}, "model_refused"),
        (None, INVALID, "model_refused"),
        (None, {"code": "never_seen_before"}, "model_unreachable"),
    ],
)
def test_an_error_is_known_by_its_code_before_its_status(status, error, failure):
    assert error_for(status, json.dumps({"error": error})).failure == failure


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("30", 30), ("1.5", 1.5), ("9" * 400, 86_400), ("-1", None), ("nan", None), ("", None)],
    ids=lambda value: str(value)[:5],
)
def test_retry_after_is_read_as_seconds(header, seconds):
    assert retry_after({"retry-after": header}) == seconds


def test_hiding_a_one_letter_key_leaves_an_errors_code_whole():
    assert without_key("context_length_exceeded: x", "x") == "context_length_exceeded: [key]"


def test_retry_after_is_read_as_a_date():
    header = format_datetime(timezone.now() + timedelta(hours=2), usegmt=True)
    assert 3600 < retry_after({"retry-after": header}) <= 7200


@both_engines
@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (HttpError(429, code="insufficient_quota"), "no_credit"),
        (StreamError(HttpError(400, code="context_length_exceeded")), "too_long"),
        (Text("Well, first you", stop="refusal"), "declined"),
    ],
    ids=["no_credit", "too_long", "declined"],
)
def test_the_planner_is_not_asked_again_where_that_cannot_help(stage, answer, failure):
    stage.script(planner=answer)
    assert (stage.planned().round.failure, len(stage.model.requests)) == (failure, 1)


@both_engines
def test_people_are_shown_an_errors_message_without_its_wrapping(stage):
    stage.script(planner=HttpError(401, "That key was revoked."))
    failure = stage.planned().round.result.data["failure"]
    assert failure["detail"] == "HTTP 401: That key was revoked."


@both_engines
def test_an_overload_inside_the_planners_stream_is_waited_for(stage):
    stage.script(planner=StreamError(HttpError(529)))
    ticket = stage.planned()
    assert (ticket.card.data["waiting_for"], len(stage.model.requests)) == ("quota", 1)


@both_engines
def test_an_answer_that_ran_out_of_tokens_shows_that_it_goes_on(stage):
    stage.script(planner=Text("There are three", stop="length"))
    assert stage.planned().thread.replies.filter(text="There are three …").exists()


def test_a_model_that_never_answers_is_given_up_on_in_words(engine, model):
    over = threading.Event()
    model.script = lambda _: over.wait() and Text("Too late")
    with pytest.raises(ModelError, match="No whole answer came within 0 seconds"):
        ask_model(Caller(engine, ModelCall.Role.SETUP), Question("", "Hi", timeout_seconds=0))
    over.set()


# A thousand tokens each are new, written to the cache, read from it, and given out.
CACHED_STREAMS = {
    "claude": [
        {
            "type": "message_start",
            "message": {
                "usage": {
                    "input_tokens": 1000,
                    "cache_creation_input_tokens": 1000,
                    "cache_read_input_tokens": 1000,
                    "output_tokens": 1,
                }
            },
        },
        {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 1000}},
    ],
    "codex": [
        {
            "type": "response.completed",
            "response": {
                "usage": {
                    "input_tokens": 3000,
                    "input_tokens_details": {"cached_tokens": 1000, "cache_write_tokens": 1000},
                    "output_tokens": 1000,
                    "output_tokens_details": {"reasoning_tokens": 600},
                }
            },
        }
    ],
}


@pytest.mark.parametrize(
    ("engine", "model_name", "dollars_a_million"),
    [("claude", "claude-sonnet-4-5", "3 3.75 0.3 15"), ("codex", "gpt-5", "1.25 1.25 0.125 10")],
    indirect=["engine"],
)
def test_cached_tokens_are_counted_once_and_at_their_own_price(
    engine, model_name, dollars_a_million
):
    engine.model = model_name
    meter = Meter(APIS[engine.name], streamed=True)
    for event in CACHED_STREAMS[engine.name]:
        meter.feed(f"data: {json.dumps(event)}\n\n".encode())

    end_call(begin_call(Caller(engine, ModelCall.Role.EXECUTOR)), 200, meter.usage())

    call, cost = ModelCall.objects.get(), sum(map(Decimal, dollars_a_million.split())) / 1000
    assert (call.input_tokens, call.output_tokens, call.cost) == (3000, 1000, cost)
    assert charged_this_month(engine.workspace_id) == {0: cost}
