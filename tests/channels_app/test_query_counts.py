import copy
from io import BytesIO

import pytest
from django.dispatch import Signal

from channels_app.attachments.actions import store_attachment
from channels_app.live.snapshots import news_of
from channels_app.messages.actions import post_message
from channels_app.messages.changes import set_reaction


@pytest.fixture(params=[1, 20], ids=["short", "long"])
def root(request, owner, teammate, agent, talk_channel):
    for _ in range(request.param):
        file = store_attachment(teammate, talk_channel, "a.txt", BytesIO(b"a"))
        root = post_message(teammate, talk_channel, "question", attachments=[file])
        set_reaction(owner, root, "👍", True)
        post_message(agent, talk_channel, "card", thread=root, kind="ticket")
    for _ in range(request.param):
        post_message(owner, talk_channel, "reply", thread=root)
    return root


def test_opening_a_thread_takes_a_fixed_number_of_queries(
    client, settings, owner, root, django_assert_num_queries
):
    [engine] = copy.deepcopy(settings.TEMPLATES)
    processors = engine["OPTIONS"]["context_processors"]
    processors[:] = [each for each in processors if each.startswith(("django.", "channels_app."))]
    settings.TEMPLATES = [engine]
    settings.MIDDLEWARE = [each for each in settings.MIDDLEWARE if not each.startswith("axit.")]
    client.force_login(owner.user)
    with django_assert_num_queries(15):
        client.get(f"/channels/{root.channel_id}/threads/{root.id}/")


def test_news_is_read_once_for_all_languages(root, django_assert_num_queries):
    with django_assert_num_queries(5):
        news_of(root.channel_id, {(0, "en"), (0, "ko"), (0, None)})


def test_posting_takes_a_fixed_number_of_queries(
    monkeypatch, owner, talk_channel, django_assert_num_queries
):
    monkeypatch.setattr("channels_app.messages.actions.message_posted", Signal())
    post_message(owner, talk_channel, "first")
    # Two of them open and close the transaction.
    with django_assert_num_queries(9):
        post_message(owner, talk_channel, "hello", client_id="a")
