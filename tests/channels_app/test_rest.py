import json

import pytest

from channels_app.messages.actions import post_message

HUGE = 10**30


@pytest.fixture
def messages(talk_channel):
    return f"/api/v1/channels/{talk_channel.id}/messages/"


def test_a_script_makes_a_channel_and_talks_in_a_thread(api, owner, guest):
    new = {"name": "#launch", "kind": "talk", "private": True}
    channel = api(owner).post("/api/v1/channels/", new).json()
    assert channel["name"] == "launch"
    base = f"/api/v1/channels/{channel['id']}/"
    assert api(owner).post(f"{base}members/", {"member": guest.id}).status_code == 201

    client = api(guest)
    root = client.post(f"{base}messages/", {"text": "**one**"}).json()
    reply = client.post(f"{base}messages/", {"text": "two", "thread": root["id"]}).json()

    [listed] = client.get(f"{base}messages/").json()["results"]
    assert (listed["html"], listed["thread"]) == ("<p><strong>one</strong></p>\n", None)
    assert client.get(f"{base}messages/?thread={root['id']}").json() == {
        "results": [reply],
        "next": None,
    }
    [event] = client.get(f"{base}events/?after={root['seq']}").json()["results"]
    assert (event["seq"], event["type"], event["message"]) == (2, "message.posted", reply)


@pytest.mark.parametrize("encoding", ["json", "multipart"])
def test_leaving_out_to_agent_keeps_the_channels_default(api, owner, work_channel, encoding):
    address = f"/api/v1/channels/{work_channel.id}/messages/"
    assert api(owner).post(address, {"text": "a"}, encoding).json()["addressed"]
    people_only = {"text": "a", "to_agent": False}
    assert not api(owner).post(address, people_only, encoding).json()["addressed"]


def test_following_next_reads_everything_once(api, owner, talk_channel, messages):
    for number in range(130):
        post_message(owner, talk_channel, str(number))
    client = api(owner)
    for address in (messages, messages.replace("messages", "events")):
        seen = []
        while address:
            page = client.get(address).json()
            seen += [each["seq"] for each in page["results"]]
            address = page["next"]
        assert seen == list(range(1, 131))
    assert client.get(messages, {"newest_first": "true"}).json()["results"][0]["seq"] == 130


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 400),
        ([], 400),
        ({"text": ""}, 400),
        ({"text": "a\0"}, 400),
        ({"text": "\ud83d"}, 400),
        ({"text": "a" * 100_001}, 400),
        ({"text": "a" * 3_000_000}, 413),
        ({"text": "a", "client_id": "c" * 500}, 400),
        ({"text": "a", "thread": "first"}, 400),
        ({"text": "a", "thread": HUGE}, 404),
    ],
)
def test_a_bad_post_is_refused_and_stores_nothing(api, owner, talk_channel, messages, body, status):
    answer = api(owner).post(messages, json.dumps(body), content_type="application/json")
    assert answer.status_code == status
    assert not talk_channel.messages.exists()


@pytest.mark.parametrize(
    ("address", "status"),
    [
        (f"channels/{HUGE}/messages/", 404),
        ("channels/{id}/events/?after=soon", 400),
        (f"channels/{{id}}/events/?after={HUGE}", 200),
        ("channels/{id}/messages/?cursor=nonsense", 404),
        ("channels/{id}/messages/?cursor=cD1hYmM=", 404),
        ("channels/?workspace=%00", 404),
    ],
)
def test_a_bad_address_is_no_server_error(api, owner, talk_channel, address, status):
    assert api(owner).get("/api/v1/" + address.format(id=talk_channel.id)).status_code == status


@pytest.mark.parametrize(
    ("address", "body"),
    [
        ("channels/", {"name": "new", "kind": "\ud83d"}),
        ("channels/", {"name": "#", "kind": "work"}),
        ("members/", {"username": "new", "password": "long enough", "role": "\ud83d"}),
        ("auth/token/", {"username": "\ud83d", "password": "\0"}),
    ],
)
def test_a_bad_field_is_refused(api, owner, address, body):
    client = api(owner)
    answer = client.post(f"/api/v1/{address}", json.dumps(body), content_type="application/json")
    assert answer.status_code == 400


def test_a_taken_channel_name_is_refused(api, owner, talk_channel):
    answer = api(owner).post("/api/v1/channels/", {"name": "General", "kind": "work"})
    assert answer.status_code == 400
    assert "already exists" in answer.json()["name"][0]


def test_a_body_of_null_is_refused_in_the_usual_shape(api, owner, talk_channel):
    address = f"/api/v1/channels/{talk_channel.id}/messages/"
    answer = api(owner).post(address, "null", content_type="application/json")
    assert (answer.status_code, list(answer.json())) == (400, ["detail"])
