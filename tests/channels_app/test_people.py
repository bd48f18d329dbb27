from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from channels_app.accounts import credentials, passwords
from channels_app.accounts.actions import create_workspace, update_member
from channels_app.accounts.invites import accept_invite, create_invite, revoke_invite, sign_up
from channels_app.accounts.signals import administered
from channels_app.messages.actions import post_message
from channels_app.models import Invite, Member, User
from channels_app.rooms.access import visible_channels
from channels_app.rooms.actions import create_channel
from tests.conftest import PASSWORD

NEW = "another horse"


def browser_of(member):
    client = Client()
    client.force_login(User.objects.get(id=member.user_id))
    return client


def signs_in(username, password, **request):
    given = {"username": username, "password": password}
    return Client().post("/api/v1/auth/token/", given, **request).status_code


def join(code, username):
    return APIClient().post(f"/api/v1/join/{code}/", {"username": username, "password": NEW})


def test_one_link_brings_many_into_a_teams_channels_with_its_role(api, owner, talk_channel):
    team = create_channel(owner, "team", "work", private=True)
    invite = api(owner).post("/api/v1/invites/", {"role": "guest", "channels": [team.id]}).json()
    for name in ("민수", "jiwoo"):
        member = Member.objects.get(id=join(invite["code"], name).json()["id"])
        assert (member.role, list(visible_channels(member))) == ("guest", [team])
    assert list(join(invite["code"], "JIWOO").json()) == ["username"]
    assert api(owner).get("/api/v1/invites/").json()["results"] == [invite | {"uses": 2}]


@pytest.mark.parametrize("end", ["expired", "revoked", "its maker was demoted"])
def test_a_link_that_has_ended_lets_nobody_in(api, client, owner, teammate, end):
    invite = create_invite(owner, "admin")
    if end == "expired":
        Invite.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "revoked":
        api(owner).delete(f"/api/v1/invites/{invite.id}/")
    else:
        update_member(owner, teammate, role="admin")
        update_member(teammate, owner, role="member")
    assert join(invite.code, "late").status_code == 404
    assert "expired or was withdrawn" in client.get(f"/join/{invite.code}/").text
    assert not User.objects.filter(username="late").exists()


def test_an_invite_opens_no_private_channel_to_an_admin_outside_it(api, owner, teammate):
    update_member(owner, teammate, role="admin")
    secret = create_channel(owner, "secret", "talk", private=True)
    create_invite(owner, "member", channels=[secret.id])
    assert api(teammate).get("/api/v1/invites/").json()["results"] == []
    assert api(teammate).post("/api/v1/invites/", {"channels": [secret.id]}).status_code == 400


def test_an_invite_neither_raises_a_role_nor_undoes_a_deactivation(api, owner, outsider):
    member = accept_invite(create_invite(owner, "guest"), outsider.user)
    path = f"/api/v1/join/{create_invite(owner, 'admin').code}/"
    assert api(outsider).post(path).json()["role"] == "guest"
    update_member(owner, member, is_active=False)
    assert api(outsider).post(path).status_code == 403


@pytest.mark.parametrize(
    ("public_url", "listening", "start"),
    [
        ("", [], "http://localhost:8000/join/"),
        ("", ["192.0.2.7"], "http://192.0.2.7:8000/join/"),
        ("https://axit.example.com", ["192.0.2.7"], "https://axit.example.com/join/"),
    ],
)
def test_a_link_names_an_address_that_phones_reach(settings, owner, public_url, listening, start):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = public_url, ["localhost", "[::1]", *listening]
    path = f"/invites/{create_invite(owner, 'member').id}/"
    page = browser_of(owner).get(path, headers={"Host": "localhost:8000"}).text
    assert start in page
    assert ("only on this computer" in page) == (not listening)


@pytest.mark.parametrize("change", [{"role": "member"}, {"is_active": False}])
def test_the_last_admin_stays(api, owner, teammate, change):
    assert api(owner).patch(f"/api/v1/members/{owner.id}/", change).status_code == 400
    assert api(owner).patch(f"/api/v1/members/{teammate.id}/", {"role": "admin"}).status_code == 200
    assert api(owner).patch(f"/api/v1/members/{owner.id}/", change).status_code == 200
    assert api(teammate).patch(f"/api/v1/members/{teammate.id}/", change).status_code == 400


def test_deactivation_ends_sessions_and_tokens_for_good(api, owner, teammate):
    script, browser = api(teammate), browser_of(teammate)
    update_member(owner, teammate, is_active=False)
    assert signs_in("teammate", PASSWORD) == 400
    update_member(owner, teammate, is_active=True)
    assert script.get("/api/v1/me/").status_code == 401
    assert browser.get("/members/").status_code == 302
    assert signs_in("teammate", PASSWORD) == 200


def test_deactivation_leaves_the_other_workspace_alone(api, owner, outsider, talk_channel):
    script, path = api(outsider), f"/api/v1/channels/{talk_channel.id}/"
    member = accept_invite(create_invite(owner, "member"), outsider.user)
    assert script.get(path).status_code == 200
    update_member(owner, member, is_active=False)
    assert script.get(path).status_code == 404
    assert [each["name"] for each in script.get("/api/v1/workspaces/").json()["results"]] == [
        "Elsewhere"
    ]


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(owner):
    here, there = browser_of(owner), browser_of(owner)
    form = {"current_password": "wrong", "password": NEW}
    assert "not your current password" in here.post("/account/password/", form).text
    here.post("/account/password/", form | {"current_password": PASSWORD})
    assert (here.get("/account/").status_code, there.get("/account/").status_code) == (200, 302)
    assert (signs_in("owner", PASSWORD), signs_in("owner", NEW)) == (400, 200)


def test_a_reset_link_works_once_and_ends_every_other_way_in(api, client, owner, teammate):
    script, browser = api(teammate), browser_of(teammate)
    url = api(owner).post(f"/api/v1/members/{teammate.id}/reset-link/").json()["url"]
    assert "too short" in client.post(url, {"password": "short"}).text
    assert client.post(url, {"password": NEW}).status_code == 302
    assert client.get("/account/").status_code == 200
    again = APIClient().post(f"/api/v1/auth{urlsplit(url).path}", {"password": PASSWORD})
    assert again.status_code == 404
    assert (script.get("/api/v1/me/").status_code, browser.get("/account/").status_code) == (
        401,
        302,
    )


def test_a_reset_link_expires(monkeypatch, client, owner, teammate):
    path = passwords.reset_path(owner, teammate)
    monkeypatch.setattr(passwords, "RESET_LINK_LIFE", timedelta(seconds=-1))
    assert client.get(path).status_code == 404


def test_an_admin_cannot_reset_their_way_into_another_workspace(api, client, owner, outsider):
    member = sign_up(create_invite(owner, "member"), "both", PASSWORD)
    made_earlier = passwords.reset_path(owner, member)
    accept_invite(create_invite(outsider, "member"), member.user)
    assert api(owner).post(f"/api/v1/members/{member.id}/reset-link/").status_code == 403
    assert client.post(made_earlier, {"password": NEW}).status_code == 404

    accept_invite(create_invite(outsider, "admin"), owner.user)
    assert client.post(made_earlier, {"password": NEW}).status_code == 302


def test_a_password_that_an_admin_chose_opens_no_second_workspace(api, teammate, outsider):
    path, admins_script = f"/api/v1/join/{create_invite(outsider, 'member').code}/", api(teammate)
    assert "admin chose your password" in api(teammate).post(path).json()["detail"]
    api(teammate).post("/api/v1/me/password/", {"current_password": PASSWORD, "password": NEW})
    assert api(teammate).post(path).status_code == 201
    assert admins_script.get("/api/v1/me/").status_code == 401


def test_each_change_to_who_may_get_in_is_announced_once(owner):
    heard = []

    def hear(actor, event, **_data):
        heard.append((actor.username, event))

    administered.connect(hear)
    member = sign_up(invite := create_invite(owner, "guest"), "new", PASSWORD)
    revoke_invite(owner, invite.id)
    for _twice in range(2):
        update_member(owner, member, role="member", is_active=False)
    administered.disconnect(hear)
    assert heard == [
        ("owner", "invite_created"),
        ("new", "invite_accepted"),
        ("owner", "invite_revoked"),
        ("owner", "role_changed"),
        ("owner", "member_deactivated"),
    ]


def test_a_revoked_token_stops_working(api, owner):
    script = api(owner)
    [token] = script.get("/api/v1/me/tokens/").json()["results"]
    assert token["last_used_on"]
    assert script.delete(f"/api/v1/me/tokens/{token['id']}/").status_code == 204
    assert script.get("/api/v1/me/").status_code == 401


def test_a_profile_is_checked_and_shown_to_colleagues(api, owner, teammate):
    assert list(api(owner).patch("/api/v1/me/", {"time_zone": "../etc"}).json()) == ["time_zone"]
    api(owner).patch("/api/v1/me/", {"title": "<b>Cook</b>", "time_zone": "Asia/Seoul"})
    assert "&lt;b&gt;Cook" in browser_of(teammate).get(f"/members/{owner.id}/").text


@pytest.mark.parametrize("proxies", [0, 1])
def test_guessing_counts_against_the_address_that_our_proxy_saw(settings, owner, proxies):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": proxies}

    def attempt(password, forwarded_for):
        return signs_in("owner", password, headers={"X-Forwarded-For": forwarded_for})

    for made_up in range(credentials.MAX_FAILURES):
        assert attempt("guess", f"198.51.100.{made_up}, 192.0.2.1") == 400
    assert attempt(PASSWORD, "192.0.2.1") == 429
    assert attempt(PASSWORD, "192.0.2.2") == (200 if proxies else 429)


def test_guesses_spread_over_names_or_addresses_are_stopped_too(monkeypatch, owner, teammate):
    monkeypatch.setattr(credentials, "MAX_SPREAD_FAILURES", 3)
    for each in range(3):
        signs_in(f"name{each}", "guess", REMOTE_ADDR="192.0.2.99")
        signs_in("owner", "guess", REMOTE_ADDR=f"192.0.2.{each}")
    assert signs_in("teammate", PASSWORD, REMOTE_ADDR="192.0.2.99") == 429
    assert (signs_in("owner", PASSWORD), signs_in("teammate", PASSWORD)) == (429, 200)


def test_a_link_lands_in_its_own_workspace_whichever_was_open(owner):
    second = create_workspace("Second", "en", owner.user)
    message = post_message(second, create_channel(second, "there", "talk"), "hello")
    browser = browser_of(owner)

    def shown(path):
        return browser.get(path, follow=True).context["member"]

    assert shown("/members/") == owner
    assert shown(f"/messages/{message.id}/") == second
    assert shown(f"/?workspace={second.workspace_id}") == shown("/members/") == second
    assert shown(f"/members/{owner.id}/") == owner
    assert browser.get(f"/channels/{10**30}/").status_code == 404


def test_a_role_sent_as_a_form_deactivates_nobody(api, owner, teammate):
    path = f"/api/v1/members/{teammate.id}/"
    assert api(owner).patch(path, {"role": "admin"}, format="multipart").json()["is_active"]
