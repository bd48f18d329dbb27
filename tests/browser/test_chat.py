import re

from django.db import transaction
from playwright.sync_api import expect

from channels_app.messages.actions import post_message
from channels_app.rooms.actions import add_to_channel, create_channel, set_agent_working
from tests.browser.steps import TEXTS, act_on, address, excuse, go_to, release, send
from tests.conftest import PASSWORD


def test_an_admin_signs_in_makes_a_channel_and_adds_a_person(chat_url, new_page, owner, device):
    page = new_page(device)
    page.goto(chat_url)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="Create channel").click()
    page.get_by_label("Channel name").fill("행사 준비")
    page.get_by_role("button", name="Create channel").click()
    expect(page.get_by_placeholder("Tell AXIT what you need")).to_be_visible()
    page.get_by_role("button", name="Make a one-page site").click()
    expect(page.locator("textarea")).to_have_value("Make a one-page site for our workshop")

    go_to(page, device, "Members")
    page.get_by_label("Username").fill("teammate")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".people")).to_contain_text("@teammate")

    go_to(page, device, "한국어", "button")
    expect(page.get_by_role("heading", level=1)).to_have_text("멤버")
    go_to(page, device, "로그아웃", "button")
    expect(page.get_by_role("button", name="로그인")).to_be_visible()


def test_two_people_talk_in_a_thread(screen_of, owner, teammate, talk_channel):
    desk = screen_of(owner, address(talk_channel))
    phone = screen_of(teammate, address(talk_channel), "phone")
    send(desk, "**점심**은 <b>어디서</b>?")
    expect(phone.locator(TEXTS)).to_have_text(["점심은 <b>어디서</b>?"])
    expect(desk.locator(".message")).to_have_count(1)

    act_on(phone, "점심", "Reply in thread")
    send(phone, "국밥", "#thread")
    desk.get_by_role("link", name="1 reply").click()
    expect(desk.locator("#thread .messages .body")).to_have_text(["국밥"])

    desk.reload()
    expect(desk.locator("#thread .messages .body")).to_have_text(["국밥"])
    desk.keyboard.press("Escape")
    expect(desk.locator("#thread")).to_be_hidden()
    phone.go_back()
    expect(phone.get_by_role("link", name="1 reply")).to_be_visible()


def test_a_request_opens_its_thread_unless_it_is_for_people(screen_of, owner, work_channel, device):
    page = screen_of(owner, address(work_channel), device)
    page.get_by_role("button", name="To AXIT").click()
    send(page, "Just between us")
    expect(page.locator(".messages .message")).to_contain_text("People only")
    send(page, "Make a site")
    expect(page.locator("#thread .root")).to_contain_text("Make a site")
    first, second = work_channel.messages.order_by("seq")
    assert (first.addressed, second.addressed) == (False, True)
    expect(page).to_have_url(re.compile(f"/threads/{second.id}/$"))


def test_the_composer_says_when_a_mention_calls_the_agent(screen_of, owner, talk_channel):
    page = screen_of(owner, address(talk_channel))
    page.locator("textarea").fill("@axit가 정리해줘")
    expect(page.get_by_role("button", name="To AXIT")).to_be_visible()
    page.locator("textarea").fill("`@axit`")
    expect(page.get_by_role("button", name="People only")).to_be_visible()


def test_calling_the_whole_channel_is_no_request(screen_of, owner, work_channel):
    page = screen_of(owner, address(work_channel))
    page.keyboard.type("Lunch, @cha")
    page.get_by_role("option", name="Everyone in this channel").click()
    page.keyboard.press("Enter")
    expect(page.locator('[data-addressed="false"] .mention.everyone')).to_have_text("@channel")


def test_enter_does_not_send_half_a_syllable(screen_of, owner, talk_channel):
    page = screen_of(owner, address(talk_channel))
    field = page.locator("textarea")
    field.fill("안녕하세")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "요", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "요"})
    safari = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", safari)
    expect(field).to_have_value("안녕하세요")

    page.keyboard.press("Enter")
    expect(page.locator(TEXTS)).to_have_text(["안녕하세요"])
    expect(field).to_have_value("")


def test_a_refused_message_stays_in_the_composer(screen_of, console_errors, owner, talk_channel):
    page = screen_of(owner, address(talk_channel))
    long = "many words " * 9100
    send(page, long)
    expect(page.get_by_role("alert")).to_contain_text("Send it in parts")
    assert page.locator("textarea").input_value() == long
    expect(page.locator(".message")).to_have_count(0)
    excuse(console_errors, "400")


def test_scrolling_up_loads_history_and_news_does_not_move_it(screen_of, owner, talk_channel):
    for number in range(70):
        post_message(owner, talk_channel, f"line {number}")
    page = screen_of(owner, address(talk_channel))
    expect(page.get_by_text("line 69")).to_be_in_viewport()
    expect(page.locator(TEXTS)).to_have_count(50)

    page.locator(".earlier").evaluate("button => button.scrollIntoView()")
    expect(page.locator(TEXTS)).to_have_count(70)
    reading = page.get_by_text("line 25")
    expect(reading).to_be_in_viewport()
    top = reading.bounding_box()["y"]
    post_message(owner, talk_channel, "news")
    expect(page.locator(TEXTS)).to_have_count(71)
    assert abs(reading.bounding_box()["y"] - top) < 2


def test_the_sidebar_shows_new_channels_and_where_the_agent_works(screen_of, owner, guest):
    page = screen_of(guest, "/")
    channel = create_channel(owner, "website", "work")
    add_to_channel(owner, channel, guest)
    expect(page.get_by_role("link", name="website")).to_be_visible()
    dot = page.get_by_role("img", name="AXIT is working")
    set_agent_working(channel.id, True)
    expect(dot).to_be_visible()
    set_agent_working(channel.id, False)
    expect(dot).to_be_hidden()


def test_what_is_typed_before_the_scripts_have_loaded_is_kept(screen_of, owner, talk_channel):
    page = screen_of(owner, address(talk_channel))
    held = []
    page.route("**/js/composer.js", lambda route: held.append(route))
    with page.expect_request("**/js/composer.js"):
        page.reload(wait_until="commit")
    page.locator("textarea").press_sequentially("Quick fingers")
    expect(page.get_by_role("button", name="Send")).to_have_js_property("disabled", True)
    release(page, held)
    page.get_by_role("button", name="Send").click()
    expect(page.locator(TEXTS)).to_have_text(["Quick fingers"])


def test_a_page_left_open_sheds_old_messages_and_can_fetch_them_again(
    screen_of, owner, agent, talk_channel
):
    page = screen_of(owner, address(talk_channel))
    with transaction.atomic():
        for number in range(401):
            post_message(agent, talk_channel, str(number))
    expect(page.locator(TEXTS).last).to_have_text("400")
    expect(page.locator(TEXTS)).to_have_count(200)
    page.locator(".earlier").evaluate("button => button.scrollIntoView()")
    expect(page.locator(TEXTS)).to_have_text([str(number) for number in range(151, 401)])
    page.close()
