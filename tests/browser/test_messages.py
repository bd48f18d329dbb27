import re
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from channels_app.live import hints, presence
from channels_app.messages.actions import post_message
from channels_app.messages.unread import unread_of
from channels_app.rooms.actions import add_to_channel, create_channel
from tests.browser.conftest import check_accessibility
from tests.browser.steps import TEXTS, act_on, address, go_to, release, send
from tests.server import until

HAND_OVER = """(target, [type, name]) => {
    const files = new DataTransfer();
    files.items.add(new File(["abc"], name));
    const options = {bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files};
    target.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""


def test_two_people_mention_react_pin_edit_and_delete(screen_of, owner, teammate, talk_channel):
    desk = screen_of(owner, address(talk_channel))
    phone = screen_of(teammate, address(talk_channel), "phone")
    desk.keyboard.type("Lunch, @team")
    expect(phone.locator(".typing")).to_have_text("Owner is typing…")
    expect(desk.get_by_role("option")).to_have_text([re.compile("Teammate")])
    check_accessibility(desk)
    desk.keyboard.press("Enter")
    desk.keyboard.press("Enter")
    expect(phone.locator(".mention.of-me")).to_have_text("@Teammate")
    expect(phone.locator(".typing")).to_be_empty()

    act_on(phone, "Lunch", "👍")
    desk.get_by_role("button", name="👍 1", pressed=False).click()
    expect(phone.get_by_role("button", name="👍 2", pressed=True)).to_be_visible()
    act_on(phone, "Lunch", "Pin")
    expect(desk.locator(".message")).to_contain_text("Pinned")
    desk.get_by_role("button", name="Pinned messages").click()
    expect(desk.locator("#pins")).to_contain_text("Lunch, @Teammate")
    desk.keyboard.press("Escape")

    desk.locator("textarea").press("ArrowUp")
    desk.get_by_label("Edit the message").fill("Dinner")
    phone.get_by_role("button", name="👍 2").tap()
    expect(desk.get_by_role("button", name="👍 1")).to_be_visible()
    desk.keyboard.press("Enter")
    expect(phone.locator(TEXTS)).to_have_text("Dinner (edited)")
    check_accessibility(phone)

    act_on(desk, "Dinner", "Delete")
    desk.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(phone.locator(".message")).to_have_count(0)


def test_files_come_by_button_drop_and_paste(screen_of, owner, teammate, talk_channel):
    desk = screen_of(owner, address(talk_channel))
    phone = screen_of(teammate, address(talk_channel), "phone")
    Image.new("RGB", (300, 200), "teal").save(png := BytesIO(), "PNG")
    with desk.expect_file_chooser() as chooser:
        desk.get_by_role("button", name="Attach files").click()
    chooser.value.set_files({"name": "사진.png", "mimeType": "image/png", "buffer": png.getvalue()})
    desk.locator("textarea").fill("Half a thought")
    expect(desk.locator(".uploads img")).to_be_visible()
    desk.reload()
    expect(desk.locator("textarea")).to_have_value("Half a thought")

    held = []
    desk.route("**/attachments/?*", lambda route: held.append(route), times=1)
    with desk.expect_request("**/attachments/?*"):
        desk.locator(".scroller").evaluate(HAND_OVER, ["drop", "보고서.hwp"])
    desk.locator("textarea").evaluate(HAND_OVER, ["paste", "pasted.txt"])
    send(desk, "")
    expect(desk.locator(".composer.held")).to_be_visible()
    release(desk, held)
    expect(phone.locator(".attachments li")).to_have_count(3)
    expect(desk.locator(".uploads li")).to_have_count(0)

    with phone.expect_download() as download:
        phone.get_by_role("link", name="Download 보고서.hwp").tap()
    assert download.value.path().read_text() == "abc"
    phone.get_by_role("img", name="사진.png").tap()
    expect(phone.locator("#lightbox img")).to_have_js_property("naturalWidth", 300)
    desk.get_by_role("link", name=re.compile(r"^pasted\.txt")).click()
    expect(desk.get_by_text("abc", exact=True)).to_be_visible()


def test_badges_come_live_and_clear_by_reading(screen_of, owner, teammate, talk_channel):
    elsewhere = create_channel(owner, "elsewhere", "talk")
    root = post_message(owner, talk_channel, "Any ideas?")
    page = screen_of(owner, address(elsewhere))
    badge = page.locator(f'#channels [data-channel="{talk_channel.id}"] .unread')
    for number in range(60):
        post_message(teammate, talk_channel, f"line {number}")
    post_message(teammate, talk_channel, "An old thread wakes", thread=root)
    expect(badge).to_have_text("61")
    expect(page).to_have_title(re.compile(r"^\(61\) elsewhere"))

    go_to(page, "desk", "general")
    expect(badge).to_have_text("1")
    page.get_by_role("button", name="First new message").click()
    expect(page.locator(".message:has(.new-line)")).to_contain_text("line 0")
    expect(page.get_by_text("line 0")).to_be_in_viewport()
    page.get_by_role("button", name="New replies").click()
    expect(badge).to_be_hidden()
    until(lambda: not any(each.messages or each.threads for each in unread_of(owner)), 15)
    until(lambda: presence.is_looking(owner.id, talk_channel.id), 15)
    until(lambda: not presence.is_looking(owner.id, elsewhere.id), 15)


def test_a_link_opens_deep_history(screen_of, owner, talk_channel, device):
    lines = [post_message(owner, talk_channel, f"line {number}.") for number in range(170)]
    page = screen_of(owner, f"/messages/{lines[40].id}/", device)
    expect(page.locator(".linked .body")).to_have_text("line 40.")
    expect(page.locator(".linked")).to_be_in_viewport()
    post_message(owner, talk_channel, "news")

    page.locator(".later").evaluate("button => button.scrollIntoView()")
    expect(page.locator(TEXTS)).to_have_text([f"line {number}." for number in range(15, 140)])
    expect(page.get_by_text("line 89.")).to_be_in_viewport()
    send(page, "From the past")
    expect(page.locator(TEXTS).last).to_have_text("From the past")
    expect(page.get_by_text("news", exact=True)).to_be_in_viewport()


def test_a_channel_is_joined_renamed_archived_and_left(screen_of, owner, teammate, talk_channel):
    phone = screen_of(teammate, "/", "phone")
    check_accessibility(phone)
    phone.get_by_role("button", name="Join").tap()
    expect(phone.get_by_role("heading", level=1)).to_have_text("general")
    phone.get_by_role("button", name="Pinned messages").tap()
    phone.keyboard.press("Escape")
    expect(phone.locator("#pins")).to_be_hidden()

    desk = screen_of(owner, f"{address(talk_channel)}details/")
    check_accessibility(desk)
    desk.get_by_label("Channel name").fill("<b>잡담</b>")
    desk.get_by_label("Topic").fill("Anything")
    desk.get_by_role("button", name="Save").click()
    expect(phone.get_by_role("heading", level=1)).to_have_text("<b>잡담</b>")
    desk.get_by_role("link", name="People and settings").click()
    desk.get_by_role("button", name="Archive").click()
    expect(phone.get_by_text("This channel is archived")).to_be_visible()
    expect(phone.locator("textarea")).to_be_hidden()

    go_to(desk, "desk", "New message")
    desk.get_by_label("Find a person").fill("mate")
    expect(desk.locator("main").get_by_role("checkbox")).to_have_count(1)
    desk.locator("main").get_by_role("checkbox").check()
    desk.get_by_role("button", name="Start talking").click()
    send(desk, "Just us")
    go_to(phone, "phone", "Owner")
    expect(phone.locator(TEXTS)).to_have_text(["Just us"])


def test_someone_who_is_removed_is_shown_out(screen_of, owner, teammate):
    private = create_channel(owner, "private", "talk", private=True)
    add_to_channel(owner, private, teammate)
    phone = screen_of(teammate, address(private), "phone")
    screen_of(owner, f"{address(private)}details/").get_by_role("button", name="Remove").click()
    expect(phone.get_by_text("No channels yet")).to_be_visible()


def test_a_poke_becomes_an_event_on_the_body(screen_of, owner):
    page = screen_of(owner, "/")
    page.evaluate("document.body.addEventListener('axit:tasks', () => document.title = 'poked')")
    hints.poke(owner.workspace_id, "tasks")
    expect(page).to_have_title("poked")
