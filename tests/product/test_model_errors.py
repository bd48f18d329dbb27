import pytest

from tests.models import calls, plan, work
from workers.scripted.script import CutStream, HttpError, Shell, StreamError, Text


def test_a_key_refused_in_mid_task_fails_at_once_and_retry_goes_on(each_engine):
    owner, model = each_engine.owner, each_engine.model
    each_engine.script(executor=HttpError(401, f"Invalid key {model.key}"))
    channel = owner.channel()

    failed = owner.ended(owner.ask(channel, "Work"))

    assert (failed["state"], failed["failure"]["code"]) == ("failed", "bad_key")
    assert model.key not in str(failed)
    assert len(failed["runs"]) == 1

    each_engine.script(executor=work(Shell("echo made > file")))
    owner.post(f"tickets/{failed['id']}/retry/")
    assert owner.ended(failed["id"])["state"] == "done"
    assert len(calls(model, "planner")) == 1


@pytest.mark.parametrize(
    ("trouble", "failure"),
    [
        (HttpError(429, code="insufficient_quota"), "no_credit"),
        (
            StreamError(HttpError(400, code="context_length_exceeded")),
            "too_long",
        ),
        (Text("No.", stop="refusal"), "declined"),
    ],
    ids=["no_credit", "too_long", "declined"],
)
def test_what_no_waiting_mends_ends_the_ticket_under_its_own_name(each_engine, trouble, failure):
    owner = each_engine.owner
    each_engine.script(executor=trouble)
    failed = owner.ended(owner.ask(owner.channel(), "Work"))
    assert (failed["failure"]["code"], len(failed["runs"])) == (failure, 1)


@pytest.mark.parametrize("trouble", [HttpError(429), HttpError(529), CutStream()], ids=repr)
def test_a_busy_or_broken_model_is_waited_for(each_engine, trouble):
    owner = each_engine.owner
    each_engine.script(planner=plan(), executor=trouble)
    ticket = owner.ask(owner.channel(), "Work")

    waiting = owner.once(ticket, lambda seen: seen["waiting_for"] == "quota" or seen["result"])
    assert (waiting["state"], waiting["result"]) == ("waiting", None)

    each_engine.script()
    assert owner.ended(ticket)["state"] == "done"
