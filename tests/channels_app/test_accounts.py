import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from channels_app.accounts.actions import create_user
from channels_app.accounts.credentials import FAILURE_MEMORY, MAX_FAILURES
from channels_app.accounts.models import ApiToken, FailedSignIn, Member
from tests.conftest import PASSWORD

RIGHT = {"username": "owner", "password": PASSWORD}


@pytest.mark.parametrize(
    ("username", "password", "at_fault"),
    [
        ("OWNER", PASSWORD, "username"),
        ("axit", PASSWORD, "username"),
        ("two words", PASSWORD, "username"),
        ("", PASSWORD, "username"),
        ("new", "short", "password"),
    ],
)
def test_a_bad_account_is_refused_and_the_field_is_named(owner, username, password, at_fault):
    with pytest.raises(ValidationError) as refusal:
        create_user(username, password)
    assert list(refusal.value.message_dict) == [at_fault]


def test_a_token_works_but_is_not_stored(client, owner):
    token = client.post("/api/v1/auth/token/", RIGHT).json()["token"]
    assert token not in str(ApiToken.objects.values().get())
    for given, status in [(token, 200), (token + "x", 401)]:
        answer = client.get("/api/v1/channels/", headers={"Authorization": f"Token {given}"})
        assert answer.status_code == status


def test_signing_in_ignores_case_and_returns_to_the_page_asked_for(client, owner):
    answer = client.post("/sign-in/?next=/members/", {**RIGHT, "username": "Owner"})
    assert answer.url == "/members/"
    assert client.get("/members/").status_code == 200
    client.post("/sign-out/")
    assert client.get("/members/").url == "/sign-in/?next=/members/"


@pytest.mark.parametrize("wanted", ["https://example.com/", "//example.com", "nonsense"])
def test_signing_in_never_leads_to_another_site(client, owner, wanted):
    assert client.post(f"/sign-in/?next={wanted}", RIGHT).url == "/"


def test_guessing_is_stopped_for_a_while_on_the_page_and_the_api_alike(client, owner, teammate):
    for _ in range(MAX_FAILURES):
        assert "password is wrong" in client.post("/sign-in/", {**RIGHT, "password": "no"}).text
    assert "Too many attempts" in client.post("/sign-in/", RIGHT).text
    assert client.post("/api/v1/auth/token/", RIGHT).status_code == 429
    assert client.post("/api/v1/auth/token/", {**RIGHT, "username": "teammate"}).status_code == 200

    FailedSignIn.objects.update(created_at=timezone.now() - FAILURE_MEMORY)
    assert client.post("/sign-in/", RIGHT).status_code == 302


def test_a_persons_language_comes_before_the_workspaces(client, owner, teammate):
    client.force_login(teammate.user)
    client.post("/language/", {"language": "ko"})
    client.cookies.pop("django_language")
    assert '<html lang="ko"' in client.get("/members/").text
    client.force_login(owner.user)
    assert '<html lang="en"' in client.get("/members/", headers={"Accept-Language": "ko"}).text


def test_someone_in_two_workspaces_names_one(api, owner, outsider, talk_channel):
    def channels(query):
        return api(outsider).get(f"/api/v1/channels/{query}")

    assert channels(f"?workspace={owner.workspace_id}").status_code == 404
    Member.objects.create(workspace=owner.workspace, user=outsider.user)
    assert channels("").json()["results"] == []
    assert channels(f"?workspace={owner.workspace_id}").json()["results"][0]["name"] == "general"


def test_a_demo_says_so_before_and_after_signing_in(client, workspace, owner):
    assert "scripted" not in client.get("/sign-in/").text
    workspace.demo = True
    workspace.save()
    assert "scripted" in client.get("/sign-in/").text
    client.force_login(owner.user)
    assert "scripted" in client.get("/members/").text
