import pytest

from channels_app.messages.models import Message
from channels_app.rooms.actions import add_to_channel
from tickets.intake.models import Trigger
from tickets.lifecycle.models import Ticket


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("```\n@AXIT do it\n```", False),
        ("> @AXIT do it", False),
        ("write to me@AXIT.com", False),
        ("@AXITbot do it", False),
        ("no mention", False),
        ("@AXIT가 정리해줘", True),
        ("@axit tidy up", True),
    ],
)
def test_in_a_talk_channel_only_a_real_mention_starts_anything(stage, talk_channel, text, starts):
    assert bool(stage.post(text, talk_channel)) == starts


def test_a_message_for_people_only_starts_nothing_in_a_work_channel(stage):
    assert stage.post("Lunch?", to_agent=False) is None


def test_a_message_sent_twice_opens_one_ticket(stage):
    assert stage.post(client_id="a") == stage.post(client_id="a")
    assert Trigger.objects.count() == Ticket.objects.count() == 1


def test_the_agents_own_posts_start_nothing(stage, agent):
    assert stage.post("@AXIT go on", author=agent, to_agent=True) is None


def test_a_guest_is_refused_and_told_without_a_model_call(stage, owner, guest, work_channel):
    add_to_channel(owner, work_channel, guest)

    assert stage.post(author=guest) is None

    assert "You may not" in Message.objects.get(author__is_bot=True).text
    assert Trigger.objects.get().admission == "refused"
    assert stage.model.requests == []
