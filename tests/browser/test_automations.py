from playwright.sync_api import expect

from channels_app.accounts.actions import update_profile
from tests.browser.conftest import check_accessibility


def test_a_monthly_report_is_set_up_run_and_found_in_the_audit_log(screen_of, owner, work_channel):
    update_profile(owner.user, time_zone="Asia/Seoul")
    page = screen_of(owner, f"/channels/{work_channel.id}/automations/", "phone")
    page.get_by_role("link", name="New automation").click()
    page.get_by_label("Name").fill("Monthly report")
    page.get_by_label("Request").fill("Sum up last month's sales")
    expect(page.get_by_label("Day of the month")).to_be_hidden()
    page.get_by_label("Repeat").select_option("Every month")
    page.get_by_label("Day of the month").select_option("15")

    expect(page.locator("#next-times li").first).to_contain_text("15, ")
    expect(page.locator("#next-times li").last).to_contain_text("09:00 · Asia/Seoul")
    check_accessibility(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("On day 15 of every month at 09:00")).to_be_visible()
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_text("Started by Owner").last).to_be_visible()

    page.goto("/agent/audit/?kind=started")
    expect(page.locator(".audit li").last).to_contain_text("Owner Ran an automation by hand")
