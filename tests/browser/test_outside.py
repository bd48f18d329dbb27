# ruff: noqa: F401, F811 (fixtures)
from playwright.sync_api import expect

from tests.browser.conftest import check_accessibility
from tests.server import until
from tests.tickets.conftest import _model, engine, model, own_data_folder, stage
from tests.tickets.outside.conftest import outside, unconnected_hub


def test_an_admin_connects_a_repository_and_approves_an_issue(
    screen_of, owner, outside, unconnected_hub
):
    hub, channel = unconnected_hub, outside.channel.id
    page = screen_of(owner, f"/channels/{channel}/github/")
    page.get_by_label("Repository").fill("acme/websit")
    page.get_by_label("Access token").fill(hub.token)
    page.get_by_role("button", name="Connect", exact=True).click()
    expect(page.get_by_text("It does not exist")).to_be_visible()
    page.get_by_label("Repository").fill(hub.name)
    page.get_by_role("button", name="Connect", exact=True).click()
    expect(page.get_by_text("AXIT writes as axit-agent")).to_be_visible()
    assert hub.token not in page.content()
    check_accessibility(page)
    page.get_by_role("link", name="Outside writes").click()
    page.get_by_role("combobox", name="Open an issue").select_option("ask")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    check_accessibility(page)

    proposal = outside.sent("create_issue", title="<b>Broken</b> link", body="On the front page.")
    page.goto(f"/messages/{proposal.decision.card_id}/")
    expect(page.get_by_text("[AXIT] <b>Broken</b> link")).to_be_visible()
    page.get_by_role("button", name="Approve and send").click()
    until(lambda: outside.gate(proposal.name).state == "applied")

    link = page.locator(".writes").get_by_role("link", name="<b>Broken</b> link")
    expect(link).to_have_attribute("href", hub.issues[1]["html_url"])
