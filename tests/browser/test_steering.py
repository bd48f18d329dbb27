"""Decisions, receipts and boards on screen. The test plays the worker."""

from playwright.sync_api import expect

from tests.tickets.conftest import _model, engine, model, own_data_folder, stage  # noqa: F401
from tickets.steering.settings import change_channel_policy

# ruff: noqa: F811 (the fixtures above are named again as arguments)


def address(ticket):
    return f"/channels/{ticket.channel_id}/threads/{ticket.thread_id}/"


def test_a_question_appears_under_needs_you_and_is_answered_there(
    screen_of, stage, teammate, device
):
    worker = stage.running()
    page = screen_of(teammate, "/needs-you/", device)
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()

    worker.call("ask", question="Red or <b>blue</b>?", options=["Red", "Blue"])
    page.get_by_label("Your answer").fill("Half typed")
    worker.call("request_web", reason="For a font")

    expect(page.locator(".needs-count")).to_have_text("2")
    expect(page.get_by_text("can receive data")).to_be_visible()
    expect(page.get_by_label("Your answer")).to_have_value("Half typed")
    page.get_by_role("button", name="Blue", exact=True).click()
    expect(page.get_by_text("Red or <b>blue</b>?")).to_have_count(0)
    assert worker.hear()[0].endswith("Blue")


def test_a_plan_is_edited_and_approved_and_a_reply_shows_its_receipts(screen_of, stage, owner):
    change_channel_policy(owner, stage.channel.id, approve_plans=True)
    ticket = stage.planned()
    page = screen_of(owner, address(ticket))

    page.get_by_label("Steps, one a line").fill("Draft\nPolish")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".steps li")).to_have_text(["Draft", "Polish"])

    worker = stage.start(ticket)
    page.locator("#thread .composer textarea").fill("Make it blue")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Queued for AXIT")).to_be_visible()
    worker.hear()
    expect(page.get_by_text("Delivered to AXIT")).to_be_visible()


def test_the_board_moves_by_itself_and_keeps_its_filter(screen_of, stage, owner, talk_channel):
    worker = stage.running()
    stage.planned("@AXIT elsewhere", talk_channel)
    page = screen_of(owner, "/tasks/")
    expect(page.locator(".task")).to_have_count(2)
    page.get_by_label("Channel", exact=True).select_option(label="website")
    expect(page.locator(".task")).to_contain_text(["Working"])

    worker.finish()

    expect(page.locator(".task")).to_contain_text(["Done"])
    expect(page.locator(".task")).to_have_count(1)


def test_an_admin_sets_a_budget_and_pauses_all_agents(screen_of, stage, owner, device):
    page = screen_of(owner, "/agent/", device)
    page.get_by_label("US dollars for one task").fill("25")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    page.get_by_role("button", name="Pause").click()

    expect(page.get_by_text("An admin has paused all agents")).to_be_visible()
    assert stage.planned().rules.workspace.round_cost == 25
