import pytest

from channels_app.messages.actions import post_message
from channels_app.messages.unread import mark_read, unread_of
from channels_app.models import Notification
from channels_app.rooms.actions import add_to_channel, set_muted


@pytest.fixture
def room(owner, teammate, guest, talk_channel):
    for each in (teammate, guest):
        add_to_channel(owner, talk_channel, each)
    return talk_channel


def told(message):
    return {each.member for each in Notification.objects.filter(message=message)}


@pytest.mark.parametrize("text", ["@channel lunch", "Lunch, @HERE!", "@everyone에게 알려요"])
def test_it_reaches_those_who_have_not_muted_the_channel(owner, teammate, guest, room, text):
    set_muted(guest, room, True)
    assert told(post_message(owner, room, text)) == {teammate}
    assert [unread_of(each)[0].mentioned for each in (teammate, guest)] == [True, False]


@pytest.mark.parametrize(
    "text",
    ["`@channel`", "> @channel", "@channels", "a@channel.io", '<span class="mention everyone">'],
)
def test_what_only_looks_like_it_reaches_nobody(owner, room, text):
    assert told(post_message(owner, room, text)) == set()


def test_the_agent_cannot_call_everyone(agent, teammate, room):
    assert told(post_message(agent, room, "@channel")) == set()
    assert not unread_of(teammate)[0].mentioned


def test_it_joins_nobody_to_the_channel(owner, teammate, talk_channel):
    assert told(post_message(owner, talk_channel, "@channel")) == set()
    assert unread_of(teammate) == []


def test_its_thread_concerns_only_those_who_take_part(owner, teammate, guest, room):
    root = post_message(owner, room, "@channel lunch?")
    mark_read(guest, room)
    assert told(post_message(teammate, room, "@channel yes", thread=root)) == {owner}
    assert unread_of(guest)[0].threads == {}


@pytest.mark.parametrize(
    ("text", "addressed"), [("@channel lunch", False), ("@here @AXIT order lunch", True)]
)
def test_it_is_no_request_unless_it_names_the_agent(owner, work_channel, text, addressed):
    assert post_message(owner, work_channel, text).addressed is addressed
