from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.http import Http404

from channels_app.messages.actions import (
    post_message,
    set_label,
    show_activity,
    stream_text,
    update_card,
)
from channels_app.messages.models import Message
from channels_app.messages.signals import message_posted
from channels_app.rooms.actions import create_channel, open_direct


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


@pytest.mark.parametrize("kind", ["work", "talk", "direct"])
def test_a_reply_under_a_card_is_for_the_agent(api, owner, agent, kind):
    channel = open_direct(owner, []) if kind == "direct" else create_channel(owner, "room", kind)
    root = post_message(owner, channel, "first", to_agent=False)
    post_message(agent, channel, "card", thread=root, kind="ticket")
    reply = {"text": "and this", "thread": root.id}
    assert api(owner).post(f"/api/v1/channels/{channel.id}/messages/", reply).json()["addressed"]


def test_only_those_who_can_read_a_channel_are_mentioned(owner, teammate, guest, talk_channel):
    message = post_message(owner, talk_channel, "@TEAMMATE님, @guest, `@owner`")
    assert list(message.mentioned.all()) == [teammate]
    assert message.html.count('class="mention"') == 1


def test_a_label_is_a_change_but_no_edit(api, owner, talk_channel):
    message = post_message(owner, talk_channel, "hello")
    for label in ("queued", "queued", ""):
        set_label(message, label)
    events = api(owner).get(f"/api/v1/channels/{talk_channel.id}/events/?after=1").json()["results"]
    assert [each["type"] for each in events] == ["message.labelled"] * 2
    assert (events[0]["message"]["label"], events[0]["message"]["edited_at"]) == ("", None)


def test_too_fast_is_refused_until_the_next_minute(
    monkeypatch, settings, api, owner, teammate, agent, talk_channel
):
    settings.MESSAGES_PER_MINUTE = 2
    clock = SimpleNamespace(time=lambda: 6015)
    monkeypatch.setattr("channels_app.messages.pace.time", clock)

    def post(who, client_id):
        body = {"text": "hi", "client_id": client_id}
        return api(who).post(f"/api/v1/channels/{talk_channel.id}/messages/", body)

    assert [post(owner, each).status_code for each in "abca"] == [201, 201, 429, 201]
    refused = post(owner, "c")
    assert refused["Retry-After"] == "45"
    assert "2 messages a minute" in refused.json()["detail"]
    assert post(teammate, "a").status_code == 201
    for _ in range(3):
        post_message(agent, talk_channel, "unhindered")
    clock.time = lambda: 6060
    assert post(owner, "c").status_code == 201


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
