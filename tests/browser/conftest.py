"""A real Chromium. A console error, an uncaught exception or a CSP violation fails the test.

So does a serious axe finding on a page as the test leaves it; `check_accessibility(page)` looks
at one on the way.
"""

import socket
import threading

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from channels_app.live.routing import application as event_socket
from tests.needs import program

DEVICES = {
    "desk": {"viewport": {"width": 1360, "height": 860}},
    "phone": {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True},
}

# A name for loopback that a browser, as with an address on a LAN, does not hold secure.
LAN_HOST = "axit.test"

# Playwright does not touch what is disabled, so no action comes before the page's scripts.
DISABLED_UNTIL_SCRIPTED = """
new MutationObserver((_, observer) => {
    if (!document.documentElement) return;
    observer.disconnect();
    if (document.readyState === "loading") document.documentElement.ariaDisabled = "true";
}).observe(document, { childList: true });
addEventListener("DOMContentLoaded", () => document.documentElement.ariaDisabled = null);
"""

expect.set_options(timeout=15_000)


def check_accessibility(page):
    # Half-way through a fade, any text has too little contrast.
    page.evaluate("""() => {
        for (const each of document.getAnimations()) each.cancel();
    }""")
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response
    serious = [
        f"{each['id']}: {node['html'][:200]} {node['failureSummary']}"
        for each in found["violations"]
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]
    assert not serious, "\n".join([page.url, *serious])


# Per module: Playwright keeps an event loop running in this thread, which other tests cannot have.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(
            executable_path=chromium, args=[f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1"]
        )


class Errors(list):
    excuses = ()


@pytest.fixture
def console_errors():
    """A test that provokes an error on purpose names it to `steps.excuse`."""
    errors = Errors()
    yield errors
    assert [each for each in errors if not any(part in each for part in errors.excuses)] == []


@pytest.fixture
def new_page(browser, console_errors):
    """Opens a page in a browser profile of its own. Options are those of a Playwright context."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(message.text)

    def new_page(device="desk", **options):
        contexts.append(browser.new_context(**{**DEVICES[device], **options}))
        contexts[-1].add_init_script(DISABLED_UNTIL_SCRIPTED)
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        return page

    yield new_page
    try:
        for page in (page for context in contexts for page in context.pages):
            page.wait_for_load_state("domcontentloaded")
            if page.url.startswith("http") and page.evaluate("document.contentType") == "text/html":
                check_accessibility(page)
    finally:
        for context in contexts:
            context.close()


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture
def chat_url(browser, transactional_db, settings):
    """The chat served from this process, so that a test can play the agent by calling actions."""
    settings.ALLOWED_HOSTS = ["127.0.0.1"]
    application = ProtocolTypeRouter({"http": get_asgi_application(), "websocket": event_socket})
    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def screen_of(chat_url, new_page):
    """A signed-in member's page, returned once it is live."""

    def screen_of(member, path, device="desk", prepare=None, **options):
        client = Client()
        client.force_login(member.user)
        page = new_page(device, base_url=chat_url, **options)
        session = {"name": "sessionid", "value": client.session.session_key, "url": chat_url}
        page.context.add_cookies([session])
        if prepare:
            prepare(page)
        page.goto(path)
        expect(page.locator("#offline")).to_have_attribute("data-connected", "true")
        return page

    return screen_of
