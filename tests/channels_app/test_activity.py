from channels_app.activity import items_for
from channels_app.messages.actions import post_message
from channels_app.messages.changes import delete_message
from channels_app.messages.unread import mark_read
from channels_app.rooms.actions import add_to_channel, create_channel, remove_from_channel


def listed(member):
    return [(each.message.text, each.is_unread) for each in items_for(member)]


def test_mentions_and_each_threads_latest_reply_stay_after_reading(owner, teammate, talk_channel):
    mine = post_message(owner, talk_channel, "@owner note to self")
    for text in ("@owner look", "chatter", "@channel lunch"):
        other = post_message(teammate, talk_channel, text)
    post_message(teammate, talk_channel, "not my thread", thread=other)
    for text in ("first", "second", "withdrawn"):
        reply = post_message(teammate, talk_channel, text, thread=mine)
    delete_message(teammate, reply)

    assert listed(owner) == [("second", True), ("@channel lunch", True), ("@owner look", True)]
    mark_read(owner, talk_channel, thread=mine)
    assert [is_unread for _text, is_unread in listed(owner)] == [False, True, True]


def test_a_card_that_starts_a_thread_shows_its_words(client, owner, agent, talk_channel):
    post_message(agent, talk_channel, "Report to @owner", kind="automation")
    client.force_login(owner.user)
    assert "Report to @owner" in client.get("/activity/").text


def test_nothing_is_left_of_a_channel_that_one_has_lost(client, owner, teammate):
    secret = create_channel(owner, "secret", "talk", private=True)
    add_to_channel(owner, secret, teammate)
    post_message(owner, secret, "@teammate `<i>zanzibar</i>`")
    client.force_login(teammate.user)
    assert "&lt;i&gt;zanzibar" in client.get("/activity/").text
    remove_from_channel(owner, secret, teammate)
    assert "zanzibar" not in client.get("/activity/").text
