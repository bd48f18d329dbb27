import pytest

PUBLIC = "axit.example.com"


@pytest.fixture
def behind_https(settings, owner):
    settings.PUBLIC_URL = f"https://{PUBLIC}"
    settings.ALLOWED_HOSTS = [PUBLIC, "localhost"]
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")


@pytest.mark.usefixtures("behind_https")
@pytest.mark.parametrize(
    ("headers", "status", "said"),
    [
        ({"Host": PUBLIC, "X-Forwarded-Proto": "https"}, 200, "Password"),
        ({"Host": "localhost"}, 200, "Password"),
        ({"Host": PUBLIC}, 400, "X-Forwarded-Proto: https"),
        ({"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}, 400, "X-Forwarded-Proto: https"),
        ({"Host": "chat.test:81"}, 400, "AXIT_PUBLIC_URL=http://chat.test:81"),
        ({"Host": "<b>"}, 400, "AXIT_PUBLIC_URL=http://&lt;b&gt;"),
        ({"Host": "chat.test", "Accept-Language": "ko"}, 400, "주소"),
    ],
)
def test_a_page_names_what_is_wrong_with_the_way_to_it(client, headers, status, said):
    answer = client.get("/sign-in/", headers=headers)
    assert answer.status_code == status
    assert said in answer.text


@pytest.mark.parametrize(("site", "advised"), [("same-origin", True), ("cross-site", False)])
def test_an_address_that_a_proxy_hides_is_taken_from_the_pages_own_form(
    client, owner, site, advised
):
    headers = {"Origin": "https://chat.test", "Sec-Fetch-Site": site}
    answer = client.post("/sign-in/", headers=headers)
    assert ("AXIT_PUBLIC_URL=https://chat.test" in answer.text) == advised


def test_rest_is_told_in_json(client):
    answer = client.get("/api/v1/channels/", headers={"Host": "chat.test"})
    assert "AXIT_PUBLIC_URL=http://chat.test" in answer.json()["detail"]


def test_a_socket_that_lost_its_upgrade_header_is_told_so(client):
    answer = client.get("/ws/events/")
    assert (answer.status_code, "Upgrade: websocket" in answer.text) == (426, True)
