import pytest
from playwright.sync_api import expect

from channels_app.messages.actions import (
    post_message,
    set_label,
    show_activity,
    stream_text,
    update_card,
)
from tests.browser.steps import excuse
from tests.tickets.cards import ENDED, result, ticket


@pytest.fixture
def root(owner, work_channel):
    return post_message(owner, work_channel, "Make a site")


@pytest.fixture
def card(agent, root):
    return post_message(agent, root.channel, "summary", thread=root, kind="ticket", data=ticket())


def address(root):
    return f"/channels/{root.channel_id}/threads/{root.id}/"


def test_an_answer_grows_and_is_replaced_by_the_stored_one(screen_of, owner, agent, root):
    page = screen_of(owner, address(root))
    stream_text(root, "given up", "Hmm")
    expect(page.locator(".streaming")).to_contain_text("Hmm")
    stream_text(root, "given up", "")
    stream_text(root, "answer", "It is **almost**")
    expect(page.locator(".streaming .body")).to_have_text(["It is almost"])

    post_message(agent, root.channel, "It is done", thread=root, client_id="answer")
    expect(page.locator("#thread .message .body")).to_have_text(["Make a site", "It is done"])


def test_a_card_updates_in_place_and_keeps_its_log_open(screen_of, owner, agent, root, card):
    page = screen_of(owner, address(root))
    page.route("**/log/", lambda route: route.fulfill(body="<p>ls -l</p>"))
    page.get_by_text("Full log").click()
    show_activity(card, "Writing <index.html>")
    expect(page.locator(".activity")).to_have_text("Writing <index.html>")
    expect(page.locator(".summary").first).to_contain_text("Working")

    update_card(card, text="summary", data=ticket(title="A better title"))
    expect(page.locator(".ticket h3")).to_have_text("A better title")
    expect(page.locator(".activity")).to_have_text("Writing <index.html>")
    expect(page.get_by_text("ls -l")).to_be_visible()
    expect(page.get_by_text("Full log")).to_be_focused()

    update_card(card, text="summary", data=ticket(state="done", can_stop=False, ended_at=ENDED))
    post_message(agent, root.channel, "All set", thread=root, kind="result", data=result())
    expect(page.locator(".result .card-foot")).to_contain_text("1m 12s")
    expect(page.locator(".summary").first).to_contain_text("2 replies Done")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)

    update_card(card, text="summary", data=ticket(title="Retried"))
    expect(page.locator(".ticket h3")).to_have_text("Retried")
    expect(page.locator(".activity")).to_be_empty()


def test_a_refused_button_shows_its_reason(screen_of, console_errors, owner, root, card, device):
    page = screen_of(owner, address(root), device)
    update_card(card, text="summary", data=ticket(title="Arrived live"))
    expect(page.locator(".ticket h3")).to_have_text("Arrived live")
    refusal = {"status": 403, "content_type": "text/plain", "body": "Guests cannot stop work."}
    page.route("**/stop/", lambda route: route.fulfill(**refusal))

    with page.expect_request("**/stop/") as sent:
        page.get_by_role("button", name="Stop").click()
    assert sent.value.headers["x-csrftoken"]
    expect(page.locator(".toast")).to_have_text("Guests cannot stop work.")
    excuse(console_errors, "403")


def test_a_thread_with_a_card_addresses_the_agent(screen_of, owner, agent, talk_channel):
    root = post_message(owner, talk_channel, "Shall we?")
    thread = screen_of(owner, address(root)).locator("#thread")
    expect(thread.get_by_role("button", name="People only")).to_be_visible()
    post_message(agent, talk_channel, "summary", thread=root, kind="ticket", data=ticket())
    expect(thread.get_by_role("button", name="To AXIT")).to_be_visible()


def test_a_half_typed_answer_outlives_its_cards_update(screen_of, owner, agent, root):
    def asking(question, options):
        payload = {"question": question, "options": options}
        return {"kind": "question", "state": "open", "url": "/answer/", "payload": payload}

    data = asking("Which?", [])
    card = post_message(agent, root.channel, "Which?", thread=root, kind="decision", data=data)
    page = screen_of(owner, address(root))
    page.get_by_label("Your answer").press_sequentially("The bl")
    update_card(card, text="Which colour?", data=asking("Which colour?", ["Red"]))
    set_label(root, "delivered")
    expect(page.get_by_role("button", name="Red", exact=True)).to_be_visible()
    expect(page.locator(".root .label")).not_to_be_empty()
    page.keyboard.type("ue one")
    expect(page.get_by_label("Your answer")).to_have_value("The blue one")
