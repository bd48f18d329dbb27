import pytest

from channels_app.messages.actions import post_message
from channels_app.rooms.access import people_in
from channels_app.rooms.actions import add_to_channel, create_channel
from tests.conftest import PASSWORD

READS = [
    "/channels/{channel}/",
    "/channels/{channel}/details/",
    "/channels/{channel}/heading/",
    "/channels/{channel}/pins/",
    "/channels/{channel}/history/?before=9",
    "/channels/{channel}/threads/{root}/",
    "/channels/{channel}/threads/{root}/history/?after=0",
    "/api/v1/channels/{channel}/",
    "/api/v1/channels/{channel}/members/",
    "/api/v1/channels/{channel}/mentionable/",
    "/api/v1/channels/{channel}/pins/",
    "/api/v1/channels/{channel}/events/",
    "/api/v1/channels/{channel}/messages/{root}/",
    "/api/v1/channels/{channel}/messages/",
    "/api/v1/channels/{channel}/messages/?thread={root}",
]


@pytest.mark.parametrize(
    ("who", "private", "added", "allowed"),
    [
        ("owner", True, False, True),
        ("teammate", False, False, True),
        ("teammate", True, False, False),
        ("teammate", True, True, True),
        ("guest", False, False, False),
        ("guest", False, True, True),
        ("guest", True, True, True),
        ("outsider", False, False, False),
    ],
)
def test_a_channel_is_open_or_missing_everywhere_alike(
    request, client, api, owner, who, private, added, allowed
):
    member = request.getfixturevalue(who)
    channel = create_channel(owner, "plans", "talk", private)
    root = post_message(owner, channel, "hello")
    if added:
        add_to_channel(owner, channel, member)
    client.force_login(member.user)

    for address in READS:
        answer = client.get(address.format(channel=channel.id, root=root.id))
        assert answer.status_code == (200 if allowed else 404), address
    posted = api(member).post(f"/api/v1/channels/{channel.id}/messages/", {"text": "hi"})
    assert posted.status_code == (201 if allowed else 404)
    assert ("plans" in client.get("/channels/").text) is allowed
    assert ("plans" in client.get("/api/v1/channels/").text) is allowed
    assert (member in people_in(channel)) is allowed


def test_nothing_is_read_without_signing_in(client, owner, talk_channel):
    root = post_message(owner, talk_channel, "hello")
    for address in READS:
        answer = client.get(address.format(channel=talk_channel.id, root=root.id))
        assert answer.status_code == (401 if "api" in address else 302), address


def test_a_thread_is_not_reached_through_another_channel(api, owner, teammate, talk_channel):
    root = post_message(owner, create_channel(owner, "secret", "talk", private=True), "hello")
    messages = f"/api/v1/channels/{talk_channel.id}/messages/"
    assert api(teammate).get(messages, {"thread": root.id}).status_code == 404
    assert api(teammate).post(messages, {"text": "hi", "thread": root.id}).status_code == 404


@pytest.mark.parametrize(("who", "status"), [("owner", 201), ("teammate", 403), ("guest", 403)])
def test_only_an_admin_adds_people(request, api, who, status):
    person = {"username": "new", "password": PASSWORD, "role": "admin"}
    assert api(request.getfixturevalue(who)).post("/api/v1/members/", person).status_code == status


def test_a_guest_neither_creates_channels_nor_adds_people(api, owner, guest, talk_channel):
    add_to_channel(owner, talk_channel, guest)
    people = f"/api/v1/channels/{talk_channel.id}/members/"
    assert api(guest).post("/api/v1/channels/", {"name": "x", "kind": "talk"}).status_code == 403
    assert api(guest).post(people, {"member": owner.id}).status_code == 403


def test_a_guest_sees_only_people_from_their_channels(api, owner, teammate, guest, talk_channel):
    add_to_channel(owner, talk_channel, guest)
    listed = api(guest).get("/api/v1/members/").json()["results"]
    assert {each["name"] for each in listed} == {"AXIT", "Owner", "Guest"}


def test_nobody_from_another_workspace_can_be_added(api, owner, outsider, talk_channel):
    people = f"/api/v1/channels/{talk_channel.id}/members/"
    assert api(owner).post(people, {"member": outsider.id}).status_code == 404
