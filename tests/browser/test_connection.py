from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from channels_app.messages import changes
from channels_app.messages.actions import post_message
from channels_app.messages.pace import TooFast
from tests.browser.conftest import LAN_HOST
from tests.browser.steps import TEXTS, act_on, address, excuse, send
from tests.conftest import PASSWORD


class Line:
    """Stands between a page and its socket, and can hold back all that passes."""

    def __init__(self):
        self.is_open = False

    def install(self, page):
        page.route_web_socket("**/ws/events/**", self._dialled)

    def _dialled(self, route):
        self.route = route
        if self.is_open:
            route.connect_to_server()

    def restore(self):
        self.is_open = True
        self.route.close(code=1001, reason="cut")


def test_a_post_outlives_a_lost_answer_and_a_reload(screen_of, console_errors, owner, talk_channel):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    line = Line()
    page = screen_of(owner, address(talk_channel), prepare=line.install)
    page.route("**/messages/?*", lambda route: route.abort())
    page.route("**/messages/?*", lose_the_answer, times=1)
    send(page, "one")
    send(page, "two")
    expect(page.locator(".pending").last).to_contain_text("Waiting for the connection")
    assert talk_channel.messages.count() == 1

    line.is_open = True
    page.reload()
    expect(page.locator(".pending .body")).to_have_text(["two"])
    page.unroute("**/messages/?*")
    expect(page.locator(TEXTS)).to_have_text(["one", "two"])
    expect(page.locator(".pending")).to_have_count(0)
    assert talk_channel.messages.count() == 2
    excuse(console_errors, "ERR_FAILED")


def test_a_screen_that_was_cut_off_equals_a_fresh_load(screen_of, owner, teammate, talk_channel):
    edited, deleted, root = (post_message(teammate, talk_channel, "before") for _ in range(3))
    line = Line()
    page = screen_of(owner, address(talk_channel), prepare=line.install)
    for number in range(150):
        post_message(teammate, talk_channel, str(number))
    changes.edit_message(teammate, edited, "after")
    changes.set_reaction(owner, edited, "🎉", True)
    changes.delete_message(teammate, deleted)
    changes.delete_message(teammate, root)
    post_message(teammate, talk_channel, "late", thread=root)
    expect(page.locator(TEXTS)).to_have_count(3)
    line.restore()
    expect(page.locator(TEXTS)).to_have_count(152)

    fresh = screen_of(owner, address(talk_channel), viewport={"width": 1360, "height": 9000})
    expect(fresh.locator(TEXTS)).to_have_count(152)
    shown = """all => all.map(each => [each.className, ...[...each.children]
        .filter(part => !part.matches(".new-line")).map(part => part.textContent)])"""
    assert page.locator(".message").evaluate_all(shown) == fresh.locator(".message").evaluate_all(
        shown
    )
    expect(page.locator(TEXTS).first).to_have_text("after (edited)")


def test_too_fast_keeps_the_draft(monkeypatch, screen_of, console_errors, owner, talk_channel):
    def refuse(member):
        raise TooFast(7)

    monkeypatch.setattr("channels_app.messages.actions.count_action", refuse)
    page = screen_of(owner, address(talk_channel), "phone")
    send(page, "Keep me")
    expect(page.get_by_role("alert")).to_contain_text("3,000 messages a minute")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Keep me")
    excuse(console_errors, "429")


def test_an_expired_session_leads_to_sign_in_and_loses_no_post(
    screen_of, console_errors, owner, talk_channel
):
    line = Line()
    page = screen_of(owner, address(talk_channel), prepare=line.install)
    Session.objects.all().delete()
    send(page, "Still there?")
    line.restore()
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(TEXTS)).to_have_text(["Still there?"])
    excuse(console_errors, "401", "403")


def test_a_proxy_that_drops_the_upgrade_is_named(
    monkeypatch, screen_of, console_errors, owner, talk_channel
):
    page = screen_of(owner, address(talk_channel))
    # To a page, a dropped upgrade is a handshake that fails while requests succeed.
    monkeypatch.setattr("channels_app.live.socket.identify", lambda _: None)
    page.reload()
    expect(page.get_by_text("A proxy in front of AXIT")).to_be_visible()
    send(page, "Posts still get through")
    expect(page.locator(".pending small")).to_have_text("Sent")
    page.goto("about:blank")
    excuse(console_errors, "WebSocket")


def test_plain_http_on_a_lan_is_enough(settings, chat_url, new_page, owner, talk_channel):
    settings.ALLOWED_HOSTS = [LAN_HOST]
    site = chat_url.replace("127.0.0.1", LAN_HOST)
    page = new_page()
    page.goto(site + address(talk_channel))
    assert not page.evaluate("isSecureContext")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#offline")).to_have_attribute("data-connected", "true")
    send(page, "Hello, room")
    act_on(page, "Hello", "Copy link")
    page.locator("textarea").press("Control+V")
    link = f"{site}/messages/{talk_channel.messages.get().id}/"
    expect(page.locator("textarea")).to_have_value(link)
