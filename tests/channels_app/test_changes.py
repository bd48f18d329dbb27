import pytest

from channels_app.messages import signals
from channels_app.messages.actions import post_message
from channels_app.rooms.actions import set_archived


def address(message):
    return f"/api/v1/channels/{message.channel_id}/messages/{message.id}/"


@pytest.fixture
def message(teammate, talk_channel):
    return post_message(teammate, talk_channel, "first @owner")


@pytest.fixture
def heard(message):
    names = []
    known = {getattr(signals, f"message_{each}"): each for each in ("posted", "edited", "deleted")}

    def hear(signal, **_):
        names.append(known[signal])

    for signal in known:
        signal.connect(hear)
    yield names
    for signal in known:
        signal.disconnect(hear)


def test_an_edit_is_announced_once_and_calls_nobody(api, teammate, message, heard):
    for _ in range(2):
        edited = api(teammate).patch(address(message), {"text": "**second** @AXIT"}).json()
    assert "<strong>second</strong>" in edited["html"]
    assert edited["edited_at"]
    assert not edited["addressed"]
    assert not message.mentioned.exists()
    assert heard == ["edited"]


def test_deleting_erases_the_words_everywhere(api, owner, teammate, message, heard):
    client, channel = api(teammate), f"/api/v1/channels/{message.channel_id}/"
    client.put(f"{address(message)}pin/")
    client.put(f"{address(message)}reactions/👍/")
    assert [client.delete(address(message)).status_code for _ in range(2)] == [204, 204]
    assert "first" not in client.get(f"{channel}events/").text
    assert client.get(f"{channel}messages/").json()["results"] == []
    assert client.get(f"{channel}pins/").json()["results"] == []
    assert client.get(address(message)).json()["reactions"] == []
    assert client.patch(address(message), {"text": "back"}).status_code == 404
    assert heard == ["deleted"]


def test_a_deleted_root_keeps_its_place_while_it_has_replies(api, owner, message):
    reply = post_message(owner, message.channel, "reply", thread=message)
    client, timeline = api(owner), f"/api/v1/channels/{message.channel_id}/messages/"
    client.delete(address(message))
    [kept] = client.get(timeline).json()["results"]
    assert (kept["text"], kept["reply_count"]) == ("", 1)
    client.delete(address(reply))
    assert client.get(timeline).json()["results"] == []


def test_who_may_edit_and_delete(api, owner, teammate, agent, message):
    theirs = post_message(owner, message.channel, "the admin's")
    card = post_message(agent, message.channel, "card", thread=message, kind="ticket")
    assert api(owner).patch(address(message), {"text": "x"}).status_code == 403
    assert api(teammate).delete(address(theirs)).status_code == 403
    assert api(owner).patch(address(card), {"text": "x"}).status_code == 403
    assert api(owner).delete(address(card)).status_code == 403
    assert api(teammate).patch(address(message), {"text": " "}).status_code == 400


def test_each_person_reacts_once_with_an_emoji(api, owner, teammate, message):
    thumb = f"{address(message)}reactions/👍🏽/"
    for who in (owner, owner, teammate):
        reactions = api(who).put(thumb).json()["reactions"]
    assert reactions == [{"emoji": "👍🏽", "members": [owner.id, teammate.id]}]
    assert api(owner).delete(thumb).json()["reactions"][0]["members"] == [teammate.id]
    assert api(owner).put(f"{address(message)}reactions/<b>/").status_code == 400
    assert message.channel.events.filter(type="message.reacted").count() == 3


def test_pins_are_listed_as_text(api, client, owner, talk_channel):
    message = post_message(owner, talk_channel, "**bold** <script>")
    assert api(owner).put(f"{address(message)}pin/").json()["pinned_at"]
    client.force_login(owner.user)
    pins = f"/channels/{talk_channel.id}/pins/"
    assert "bold &lt;script&gt;" in client.get(pins).text
    api(owner).delete(f"{address(message)}pin/")
    assert "Nothing is pinned" in client.get(pins).text


def test_an_archived_channel_takes_only_the_agents_posts(api, owner, teammate, agent, message):
    set_archived(owner, message.channel, True)
    client = api(teammate)
    refusals = [
        client.post(f"/api/v1/channels/{message.channel_id}/messages/", {"text": "hi"}),
        client.patch(address(message), {"text": "hi"}),
        client.put(f"{address(message)}pin/"),
        client.put(f"{address(message)}reactions/👍/"),
    ]
    assert all("archived" in each.json()["detail"] for each in refusals)
    assert post_message(agent, message.channel, "done", thread=message).seq == 2
