"""What a person does on a channel's page."""

from tests.server import until

TEXTS = "#timeline .messages .body"


def address(channel):
    return f"/channels/{channel.id}/"


def send(page, text, pane="#timeline"):
    page.locator(f"{pane} .composer textarea").fill(text)
    page.locator(pane).get_by_role("button", name="Send").click()


def go_to(page, device, name, role="link"):
    if device == "phone":
        page.locator("[popovertarget=sidebar]").click()
    page.locator("#sidebar").get_by_role(role, name=name).click()


def act_on(page, text, action, pane="#timeline"):
    message = page.locator(f"{pane} .messages > .message").filter(has_text=text)
    message.locator(".body").click()
    message.get_by_role("button", name="More actions").click()
    page.locator("#message-menu").get_by_role("button", name=action, exact=True).click()


def excuse(console_errors, *reasons):
    """The errors that a test provokes, however late the browser reports them."""
    console_errors.excuses += reasons


def release(page, held):
    """Let the first of these routes go on. Its handler runs only during a call to the page."""
    until(lambda: page.evaluate("true") and held)[0].continue_()
