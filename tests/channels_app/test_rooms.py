import pytest

from channels_app.messages.actions import post_message
from channels_app.rooms.access import is_muted
from channels_app.rooms.actions import add_to_channel, create_channel


def address(channel):
    return f"/api/v1/channels/{channel.id}/"


def test_joining_muting_and_leaving(api, teammate, talk_channel):
    client, here = api(teammate), address(talk_channel)
    assert not client.get(here).json()["joined"]
    client.post(f"{here}members/", {"member": teammate.id})
    assert client.patch(here, {"muted": True}).json().items() >= {("joined", True), ("muted", True)}
    assert is_muted(teammate, talk_channel)
    assert client.delete(f"{here}members/{teammate.id}/").status_code == 204
    assert not client.get(here).json()["joined"]


def test_posting_or_being_mentioned_joins_a_public_channel(owner, teammate):
    first, second = (create_channel(owner, name, "talk") for name in ("first", "second"))
    post_message(teammate, first, "hello")
    post_message(owner, second, "@teammate look")
    assert set(teammate.channels.all()) == {first, second}


@pytest.mark.parametrize(
    ("who", "change", "status"),
    [
        ("owner", {"name": "#renamed", "topic": "a", "archived": True}, 200),
        ("owner", {"name": "Website"}, 400),
        ("owner", {"topic": "a" * 251}, 400),
        ("teammate", {"topic": "Lunch"}, 200),
        ("teammate", {"name": "mine"}, 403),
        ("teammate", {"topic": "Lunch", "archived": True}, 403),
        ("guest", {"topic": "Lunch"}, 403),
    ],
)
def test_a_change_is_made_whole_or_not_at_all(
    request, api, owner, guest, talk_channel, work_channel, who, change, status
):
    add_to_channel(owner, talk_channel, guest)
    client = api(request.getfixturevalue(who))
    before = client.get(address(talk_channel)).json()
    assert client.patch(address(talk_channel), change).status_code == status
    assert (client.get(address(talk_channel)).json() != before) is (status == 200)


def test_only_a_manager_removes_others(api, owner, teammate, talk_channel):
    assert api(teammate).delete(f"{address(talk_channel)}members/{owner.id}/").status_code == 403


def test_a_private_channel_is_not_left_with_nobody(api, owner):
    private = create_channel(owner, "private", "talk", private=True)
    assert "Archive" in api(owner).delete(f"{address(private)}members/{owner.id}/").json()["detail"]


def test_the_same_people_meet_in_one_direct_channel(api, owner, teammate, guest):
    def open_with(who, *others):
        return api(who).post("/api/v1/directs/", {"members": [each.id for each in others]})

    direct = open_with(teammate, guest).json()
    assert (direct["kind"], direct["private"]) == ("direct", True)
    assert open_with(guest, teammate, guest).json()["id"] == direct["id"]
    assert open_with(teammate, guest, owner).json()["id"] != direct["id"]

    here = f"/api/v1/channels/{direct['id']}/"
    assert api(owner).get(here).status_code == 404
    assert api(teammate).post(f"{here}members/", {"member": owner.id}).status_code == 400
    assert api(teammate).patch(here, {"name": "ours"}).status_code == 400


def test_a_direct_channel_reaches_only_people_one_can_see(api, owner, guest, agent, outsider):
    for who, other in [(guest, owner), (owner, outsider), (owner, agent)]:
        assert api(who).post("/api/v1/directs/", {"members": [other.id]}).status_code == 404
    assert api(owner).post("/api/v1/channels/", {"name": "a", "kind": "direct"}).status_code == 400


def test_kakaotalk_is_offered_the_real_browser(client, owner):
    offer = "kakaotalk://web/openExternal?url=http%3A%2F%2Ftestserver%2Fsign-in%2F%3Fnext%3D%2F"
    kakaotalk = {"User-Agent": "Mozilla/5.0 (iPhone) Mobile/15E148 KAKAOTALK 10.4.3"}
    assert offer in client.get("/sign-in/?next=/", headers=kakaotalk).text
    assert "kakaotalk://" not in client.get("/sign-in/").text


def test_a_change_sent_as_a_form_leaves_the_rest_alone(api, owner, talk_channel):
    path = f"/api/v1/channels/{talk_channel.id}/"
    api(owner).patch(path, {"muted": True})
    assert api(owner).patch(path, {"topic": "Lunch"}, format="multipart").json()["muted"]
