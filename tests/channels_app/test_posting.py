from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.http import Http404

from channels_app.messages.actions import post_message, show_activity, stream_text, update_card
from channels_app.messages.models import Message
from channels_app.messages.signals import message_posted
from channels_app.rooms.actions import create_channel


@pytest.fixture
def on_post():
    receivers = []

    def connect(receiver):
        receivers.append(receiver)
        message_posted.connect(receiver)

    yield connect
    for receiver in receivers:
        message_posted.disconnect(receiver)


@pytest.mark.parametrize(
    ("kind", "root_to_agent", "text", "to_agent", "addressed"),
    [
        ("work", None, "do it", None, True),
        ("work", None, "@AXIT do it", False, False),
        ("work", True, "and this", None, True),
        ("work", False, "agreed", None, False),
        ("work", False, "@axit do it", None, True),
        ("talk", None, "hello", None, False),
        ("talk", None, "hello", True, True),
        ("talk", None, "@AXIT가 정리해줘", None, True),
        ("talk", True, "thanks", None, False),
    ],
)
def test_who_a_post_is_for(owner, kind, root_to_agent, text, to_agent, addressed):
    channel = create_channel(owner, "room", kind)
    root = None
    if root_to_agent is not None:
        root = post_message(owner, channel, "first", to_agent=root_to_agent)
    message = post_message(owner, channel, text, thread=root, to_agent=to_agent)
    assert Message.objects.get(id=message.id).addressed is addressed


def test_the_agent_posts_anywhere_and_never_addresses_itself(owner, agent):
    private = create_channel(owner, "secret", "work", private=True)
    assert not post_message(agent, private, "@AXIT again", to_agent=True).addressed


def test_a_repeated_client_id_stores_and_announces_one_message(owner, work_channel, on_post):
    heard = []
    on_post(lambda message, addressed, **_: heard.append((message.id, addressed)))
    first = post_message(owner, work_channel, "once", client_id="a")
    assert post_message(owner, work_channel, "once", client_id="a") == first
    assert heard == [(first.id, True)]
    assert work_channel.events.count() == 1


def test_one_persons_client_id_cannot_swallow_anothers_post(owner, teammate, talk_channel):
    post_message(owner, talk_channel, "mine", client_id="a")
    assert post_message(teammate, talk_channel, "yours", client_id="a").text == "yours"


def test_a_failing_receiver_takes_the_message_back(owner, talk_channel, on_post):
    on_post(lambda **_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        post_message(owner, talk_channel, "hello")
    talk_channel.refresh_from_db()
    assert (talk_channel.last_seq, talk_channel.messages.count()) == (0, 0)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [(" \n", "Write"), ("가" * 100_001, "in parts"), ("a\0", "Remove"), ("\ud83d", "Remove")],
    ids=["empty", "oversized", "null", "surrogate"],
)
def test_bad_text_is_refused_with_a_remedy(owner, talk_channel, text, remedy):
    with pytest.raises(ValidationError, match=remedy):
        post_message(owner, talk_channel, text)


def test_the_longest_message_is_kept_exactly(owner, talk_channel):
    text = " " + "가" * 99_998 + "\n"
    post_message(owner, talk_channel, text)
    assert talk_channel.messages.get().text == text


def test_a_reply_needs_a_root_in_the_same_channel(owner, talk_channel, work_channel):
    root = post_message(owner, talk_channel, "root")
    reply = post_message(owner, talk_channel, "reply", thread=root)
    for channel, thread in [(talk_channel, reply), (work_channel, root)]:
        with pytest.raises(ValidationError, match="first message"):
            post_message(owner, channel, "lost", thread=thread)


def test_nobody_posts_where_they_cannot_read(guest, outsider, talk_channel):
    for author in (guest, outsider):
        with pytest.raises(Http404):
            post_message(author, talk_channel, "hello")


def test_updating_a_card_is_an_event_but_no_reply(owner, agent, talk_channel):
    root = post_message(owner, talk_channel, "root")
    card = post_message(agent, talk_channel, "waiting", thread=root, kind="ticket")
    post_message(agent, talk_channel, "failed", thread=root, kind="result")
    update_card(card, text="running", data={"state": "running"})

    root.refresh_from_db()
    assert root.reply_count == 2
    assert (root.newest_card.seq, root.newest_card.data) == (2, {"state": "running"})
    assert talk_channel.events.get(seq=4).type == "card.updated"


def test_progress_costs_no_query(owner, talk_channel, django_assert_num_queries):
    message = Message.objects.get(id=post_message(owner, talk_channel, "root").id)
    with django_assert_num_queries(0):
        stream_text(message, "answer", "so far")
        show_activity(message, "reading")


def test_posts_at_the_same_moment_are_numbered_without_gap_or_repeat(
    transactional_db, owner, talk_channel
):
    def post(number):
        try:
            post_message(owner, talk_channel, "hello", client_id=str(number // 2))
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(post, range(40)))
    assert sorted(talk_channel.messages.values_list("seq", flat=True)) == list(range(1, 21))
