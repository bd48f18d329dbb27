import pytest
import requests
from django.contrib.auth import get_user
from django.test import Client

from channels_app.accounts.actions import update_member
from channels_app.accounts.invites import create_invite
from channels_app.models import Member, User
from tests.identity_provider import running_provider


@pytest.fixture
def provider(settings, owner):
    with running_provider(settings) as provider:
        yield provider


def way_back(client, query="", **form):
    onward = client.post(f"/oidc/{query}", form).context["onward"]
    return requests.get(onward, allow_redirects=False).headers["Location"]


def go_through(client, query="", **form):
    return client.get(way_back(client, query, **form))


def test_an_invite_makes_the_account_and_the_provider_opens_it_from_then_on(provider, owner):
    go_through(Client(), invite=create_invite(owner, "guest").code)
    member = Member.objects.get(user__username="minsu")
    assert (member.name, member.role, member.user.has_usable_password()) == (
        "김민수",
        "guest",
        False,
    )

    client = Client()
    assert go_through(client, "?next=/members/").url == "/members/"
    assert get_user(client) == member.user

    update_member(owner, member, is_active=False)
    assert "deactivated" in go_through(Client()).text


def test_a_matching_name_opens_nobodys_account(provider, client, owner):
    provider.person = {"sub": "8", "preferred_username": "owner", "email": "owner@example.com"}
    assert "Ask an admin for an invite link" in go_through(client).text
    assert User.objects.count() == 1
    go_through(client, invite=create_invite(owner, "member").code)
    assert get_user(client).username.startswith("owner-")


def test_someone_signed_in_connects_an_identity_that_is_nobody_elses(provider, owner, teammate):
    def connect(member):
        client = Client()
        client.force_login(member.user)
        return go_through(client).status_code

    assert (connect(owner), connect(teammate)) == (302, 403)
    go_through(later := Client())
    assert get_user(later) == owner.user


@pytest.mark.parametrize("fault", ["declined", "meant for another site", "another browser"])
def test_a_flow_that_goes_wrong_signs_nobody_in(provider, client, owner, fault):
    provider.person = None if fault == "declined" else provider.person
    provider.audience = "other" if fault == "meant for another site" else provider.audience
    starter = Client() if fault == "another browser" else client
    answer = client.get(way_back(starter, invite=create_invite(owner, "member").code))
    assert "did not finish" in answer.text
    assert User.objects.count() == 1


def test_a_provider_that_is_down_is_named(settings, client, owner):
    with running_provider(settings):
        assert "Continue with SSO" in client.get("/sign-in/").text
    assert "cannot be reached" in client.post("/oidc/").text


def test_without_a_provider_nothing_offers_one(client, owner):
    assert "Continue with" not in client.get("/sign-in/").text
    assert client.post("/oidc/").status_code == client.get("/oidc/callback/").status_code == 404
