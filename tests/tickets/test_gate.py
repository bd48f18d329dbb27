"""Every cell of the admission table, with the model calls counted."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from channels_app.messages.models import Message
from channels_app.rooms.actions import add_to_channel
from tests.models import plan
from tickets.intake.gate import MAX_REQUESTS_A_THREAD
from tickets.intake.models import Trigger
from tickets.lifecycle.models import Ticket
from tickets.planning.models import Observation
from tickets.runs.starting import ready_tickets
from tickets.steering.observations import dismiss_observed, start_observed
from tickets.steering.settings import change_channel_policy, change_workspace_policy
from workers.scripted.script import Call, HttpError


@pytest.fixture
def talk(stage, owner, guest, talk_channel):
    add_to_channel(owner, talk_channel, guest)
    stage.channel = talk_channel
    return stage


def listen(stage, mode):
    for each in ("observe", mode):
        change_channel_policy(stage.author, stage.channel.id, listening=each)


def outcome(stage, author, addressed):
    """The trigger's admission, the model calls, and what AXIT said."""
    if ticket := stage.post("@AXIT fix the typo" if addressed else "A typo!", author=author):
        stage.plan(ticket)
    said = list(Message.objects.filter(author__is_bot=True).values_list("kind", flat=True))
    return (
        Trigger.objects.values_list("admission", flat=True).first(),
        len(stage.model.requests),
        said,
    )


@pytest.mark.parametrize(
    ("who", "addressed", "listening", "cells", "expected"),
    [
        ("teammate", True, "off", {}, ("explicit", 1, ["ticket"])),
        ("teammate", False, "off", {}, (None, 0, [])),
        ("teammate", False, "observe", {}, ("inferred", 1, [])),
        ("teammate", False, "auto", {}, ("inferred", 1, ["ticket"])),
        ("teammate", False, "auto", {"delegator_unaddressed": "ignored"}, (None, 0, [])),
        ("guest", True, "auto", {}, ("refused", 0, ["text"])),
        ("guest", True, "off", {"other_addressed": "ignored"}, (None, 0, [])),
        ("guest", True, "off", {"other_addressed": "inferred"}, ("inferred", 1, [])),
        ("guest", False, "auto", {}, (None, 0, [])),
        ("guest", False, "off", {"other_unaddressed": "inferred"}, (None, 0, [])),
        ("guest", False, "auto", {"other_unaddressed": "inferred"}, ("inferred", 1, ["ticket"])),
        ("guest", True, "off", {"delegators": "everyone"}, ("explicit", 1, ["ticket"])),
        ("teammate", True, "off", {"delegators": "admins"}, ("refused", 0, ["text"])),
        ("agent", True, "auto", {}, (None, 0, ["text"])),
    ],
)
def test_the_table(talk, request, owner, who, addressed, listening, cells, expected):
    listen(talk, listening)
    change_workspace_policy(owner, **cells)
    assert outcome(talk, request.getfixturevalue(who), addressed) == expected


def test_a_channel_can_say_who_may_delegate_in_it(talk, owner, teammate):
    change_channel_policy(owner, talk.channel.id, delegators="admins")
    assert outcome(talk, teammate, True)[0] == "refused"


def test_listening_begins_by_observing_and_only_an_admin_switches_it_on(talk, owner, teammate):
    with pytest.raises(ValidationError):
        change_channel_policy(owner, talk.channel.id, listening="auto")
    with pytest.raises(PermissionDenied):
        change_channel_policy(teammate, talk.channel.id, listening="observe")
    assert outcome(talk, teammate, False) == (None, 0, [])


@pytest.mark.parametrize("reply", [Call("ignore"), "Maybe I could?", HttpError(529)], ids=repr)
def test_in_doubt_nothing_is_said(talk, teammate, reply):
    listen(talk, "auto")
    talk.script(planner=reply)
    assert outcome(talk, teammate, False) == ("inferred", 1, [])
    assert "a change of wording" in talk.model.requests[0].prompt
    assert Ticket.objects.get().state == "done"


def test_observed_work_starts_under_the_mandate_of_whoever_starts_it(talk, teammate, guest):
    listen(talk, "observe")
    first, second = (talk.planned("A typo!").observation for _ in range(2))
    assert not ready_tickets()
    with pytest.raises(PermissionDenied):
        start_observed(guest, first.id)

    dismiss_observed(teammate, second.id)
    for each in (first, first, second):
        start_observed(teammate, each.id)

    ticket = talk.fresh(first.ticket)
    assert (list(ready_tickets()), ticket.mandate.granted_by) == ([ticket], teammate)
    assert Observation.objects.get(id=second.id).state == "dismissed"
    assert len(talk.model.requests) == 2


def test_the_planner_can_attach_a_request_to_an_open_ticket_or_stop_it(stage):
    worker = stage.running()
    target = worker.run.ticket_id

    stage.script(planner=Call("attach", {"ticket": target}))
    attached = stage.planned("Make that site blue")
    assert ("Make that site blue" in worker.hear()[0], attached.listed) == (True, False)

    stage.script(planner=Call("stop", {"ticket": target}))
    stage.planned("Stop the site")
    assert worker.exit(137).round.stopped_by == stage.author


@pytest.mark.parametrize("tool", ["attach", "stop", "ignore"])
def test_another_channels_ticket_is_out_of_reach_and_the_asker_is_told(stage, talk_channel, tool):
    worker = stage.running()
    stage.script(planner=Call(tool, {"ticket": worker.run.ticket_id}))
    asked = stage.planned("@AXIT stop it", talk_channel)
    assert asked.thread.replies.get().text
    assert worker.hear() == []


def test_a_program_that_answers_every_result_is_paused_with_one_notice(stage):
    stage.script(planner="You are welcome.")
    first = stage.planned("Hello")
    for _ in range(MAX_REQUESTS_A_THREAD + 5):
        message = stage.reply(first, "@AXIT thanks")
        for ticket in Ticket.objects.filter(message=message):
            stage.plan(ticket)

    assert len(stage.model.requests) == MAX_REQUESTS_A_THREAD
    assert first.thread.replies.filter(text__contains="pausing").count() == 1
    stage.script(planner=plan())
    assert stage.planned("In a new thread").state == "waiting"
