import json
import re

import pytest
from playwright.sync_api import expect

from channels_app.accounts.actions import create_workspace, update_profile
from channels_app.accounts.invites import create_invite
from channels_app.messages.actions import post_message
from channels_app.models import Notification, User
from channels_app.push import outbox
from channels_app.push.actions import notify
from channels_app.rooms.actions import create_channel
from tests.browser.conftest import check_accessibility
from tests.identity_provider import running_provider
from tests.push_service import running_push_service
from tests.server import until

SETTINGS = "/account/notifications/"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) Version/17.4 Mobile Safari/604.1"


def test_a_phone_joins_by_link_and_is_shut_out_by_deactivation(
    owner, talk_channel, screen_of, new_page
):
    admin = screen_of(owner, "/invites/")
    admin.get_by_role("checkbox", name="general").check()
    admin.get_by_role("button", name="Make a link").click()
    expect(admin.get_by_role("img", name="QR code")).to_be_visible()

    phone = new_page("phone", timezone_id="Asia/Seoul")
    phone.goto(admin.locator(".poster code").inner_text())
    check_accessibility(phone)
    phone.get_by_label("Name", exact=True).fill("김민수")
    phone.get_by_label("Username").fill("minsu")
    phone.get_by_label("Password").fill("correct horse")
    phone.get_by_role("button", name="Create my account").click()
    expect(phone.locator("#offline")).to_have_attribute("data-connected", "true")
    expect(phone).to_have_title(re.compile("general"))
    until(User.objects.filter(username="minsu", time_zone="Asia/Seoul").exists)

    admin.goto("/members/")
    admin.get_by_role("link", name="김민수").click()
    admin.get_by_role("button", name="Deactivate").click()
    admin.get_by_role("dialog").get_by_role("button", name="Deactivate").click()
    expect(admin.get_by_text("could join again under a new name")).to_be_visible()
    expect(phone.get_by_role("heading", name="Welcome back")).to_be_visible()


def test_an_organiser_sets_up_teams_and_keeps_their_place_in_a_long_sidebar(owner, screen_of):
    page = screen_of(owner, "/invites/")
    page.get_by_role("link", name="Set up teams").click()
    page.get_by_label("Team names").fill("\n".join(f"Team {n}" for n in range(1, 16)))
    page.get_by_role("button", name="Make channels and codes").click()
    expect(page.get_by_role("img", name="QR code")).to_have_count(15)
    check_accessibility(page)

    last = page.locator("#sidebar").get_by_role("link", name="Team 15-B")
    expect(last).not_to_be_in_viewport()
    last.click()
    expect(page).to_have_title(re.compile("Team 15-B"))
    expect(page.locator("#offline")).to_have_attribute("data-connected", "true")
    expect(last).to_be_in_viewport()
    page.goto("/")
    expect(page).to_have_title(re.compile("Team 15-B"))


def test_the_way_to_the_provider_and_back_breaks_no_policy(settings, owner, chat_url, new_page):
    with running_provider(settings):
        page = new_page()
        page.goto(f"{chat_url}/join/{create_invite(owner, 'member').code}/")
        page.get_by_role("button", name="Continue with SSO").click()
        expect(page.locator("#sidebar .me")).to_contain_text("김민수")


def test_each_tab_stays_in_its_own_workspace(owner, talk_channel, screen_of):
    create_channel(create_workspace("Second", "en", owner.user), "there", "talk")
    first = screen_of(owner, "/")
    second = first.context.new_page()
    second.goto(first.url)
    second.locator(".workspaces summary").click()
    second.get_by_role("link", name="Second").click()
    expect(second).to_have_title(re.compile("there"))
    second.close()

    first.get_by_role("link", name="Members").click()
    expect(first).to_have_title(re.compile("Members"))
    expect(first.locator(".workspaces summary")).to_have_text("Workshop")


def test_the_switcher_leads_to_channels_people_and_messages(
    owner, teammate, talk_channel, work_channel, screen_of, device
):
    post_message(owner, talk_channel, "3분기매출을 정리했습니다")
    page = screen_of(owner, "/members/", device)

    def switch(words):
        if device == "phone":
            page.get_by_role("button", name="Menu").tap()
            page.get_by_role("link", name="Search").tap()
        else:
            page.wait_for_load_state()
            page.keyboard.press("Control+k")
        page.keyboard.insert_text(words)

    for typed, title in [("web", "website"), ("@team", "Teammate")]:
        switch(typed)
        page.keyboard.press("Enter")
        expect(page).to_have_title(re.compile(title))
        expect(page.locator("#offline")).to_have_attribute("data-connected", "true")
    switch("매출")
    expect(page.locator("#suggestions mark")).to_have_text("매출")
    check_accessibility(page)
    page.keyboard.press("Enter")
    expect(page.locator(".matches mark")).to_have_text("매출")
    page.get_by_role("combobox", name="Kind").select_option("result")
    expect(page.get_by_text("Nothing found")).to_be_visible()


def test_a_push_is_shown_by_the_service_worker_and_a_tap_opens_its_thread(
    settings, owner, agent, talk_channel, screen_of, chat_url
):
    """Chromium subscribes only at Google, so ours stands in for that call and for the last hop."""
    with running_push_service(settings) as service:
        browser_there = service.subscriber()

        def prepare(page):
            page.add_init_script(f"""{{
                const made = {{ toJSON: () => ({json.dumps(browser_there.subscription)}) }};
                PushManager.prototype.getSubscription = async () => localStorage.key0 ? made : null;
                PushManager.prototype.subscribe = async ({{ applicationServerKey }}) => {{
                    localStorage.key0 = applicationServerKey;
                    return made;
                }};
            }}""")

        page = screen_of(owner, SETTINGS, prepare=prepare, permissions=["notifications"])
        with page.context.expect_event("serviceworker") as started:
            page.get_by_role("button", name="Turn on").click()
        expect(page.get_by_text("Notifications are on")).to_be_visible()
        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#toasts")).to_contain_text("Sent.")
        assert browser_there.signed_by == page.evaluate("localStorage.key0")

        request = post_message(owner, talk_channel, "정리해줘")
        notify(post_message(agent, talk_channel, "정리했어요", thread=request), [owner], "result")
        outbox.deliver(Notification.objects.get().id)

    worker = started.value
    worker.evaluate("""() => {
        const show = registration.showNotification.bind(registration);
        registration.showNotification = (...all) => show(...all).then(() => (self.hasShown = true));
    }""")
    devtools, workers = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda e: workers.extend(*e.values()))
    devtools.send("ServiceWorker.enable")
    until(lambda: page.evaluate("true") and workers)
    push = {"registrationId": workers[0]["registrationId"], "origin": chat_url}
    devtools.send(
        "ServiceWorker.deliverPushMessage", push | {"data": json.dumps(browser_there.pushes[-1])}
    )
    # Asked for while it is still being put up, Chromium takes a notification for a dismissed one.
    until(lambda: worker.evaluate("self.hasShown"))
    shown = "registration.getNotifications().then((all) => all.map((n) => [n.title, n.body]))"
    assert until(lambda: worker.evaluate(shown)) == [["Result in #general", "정리했어요"]]

    worker.evaluate("""registration.getNotifications().then(([notification]) => {
        const tap = new NotificationEvent("notificationclick", { notification });
        tap.waitUntil = () => {};  // only the browser's own events may call it
        dispatchEvent(tap);
    })""")
    expect(page.locator("#thread")).to_contain_text("정리했어요")
    assert devtools.send("Page.getAppManifest")["errors"] == []
    faults = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {each["errorId"] for each in faults} <= {"in-incognito"}


@pytest.mark.parametrize(
    ("user_agent", "script", "explanation"),
    [
        (IPHONE, "", "Add AXIT to your Home Screen first"),
        (f"{IPHONE} KAKAOTALK 10.8.0", "", "KakaoTalk’s browser cannot"),
        (
            IPHONE,
            "Object.defineProperty(window, 'isSecureContext', {value: false})",
            "secure address",
        ),
    ],
    ids=["iphone", "kakaotalk", "plain http"],
)
def test_a_browser_that_cannot_do_push_is_told_why(
    owner, screen_of, user_agent, script, explanation
):
    page = screen_of(
        owner, SETTINGS, "phone", lambda page: page.add_init_script(script), user_agent=user_agent
    )
    expect(page.locator("#this-device h2:visible")).to_contain_text(explanation)


def test_people_beyond_a_pages_length_are_found_and_stay_ticked(
    monkeypatch, screen_of, owner, teammate, guest
):
    monkeypatch.setattr("channels_app.accounts.directory.LENGTH", 1)
    update_profile(teammate.user, name="김민수")
    page = screen_of(owner, "/directs/new/")
    expect(page.locator("#found")).to_contain_text("2 more")
    page.get_by_role("checkbox", name="Guest").check()
    page.get_by_label("Find a person").fill("김미")
    page.get_by_role("checkbox", name="김민수").check()
    page.get_by_role("button", name="Start talking").click()
    expect(page).to_have_title(re.compile("Guest, 김민수"))
