"""The folder's screens, and the walls around an agent's page."""

import select
import socket
import threading

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.conftest import LAN_HOST, check_accessibility
from tests.browser.steps import excuse
from tests.tickets.conftest import (  # noqa: F401
    _model,
    engine,
    files,
    model,
    own_data_folder,
    stage,
)
from tickets.edits.editor import Editor
from tickets.runs.models import RunnerHost

# ruff: noqa: F811

PAGE = """<!doctype html><title>Site</title><link rel="stylesheet" href="/look.css">
<h1>…</h1><img src="logo.svg"><script type="module" src="js/app.js"></script>"""
APP = """import { load } from "./load.js";
localStorage.setItem("title", (await load()).title);
document.querySelector("h1").textContent = localStorage.getItem("title");"""
SITE = {
    "index.html": PAGE,
    "look.css": "h1 { color: rgb(1, 2, 3) }",
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
    "js/app.js": APP,
    "js/load.js": "export const load = async () => (await fetch('data.json')).json();",
    "data.json": '{"title": "워크숍"}',
}
# Each answers true if it got through.
ATTEMPTS = """async ({ api, port }) => {
  const attempts = {
    parent: () => parent.document.title,
    cookies: () => Object.getOwnPropertyDescriptor(Document.prototype, "cookie").get.call(document),
    api: () => fetch(api, { credentials: "include", mode: "no-cors" }),
    otherFile: async () => { if (!(await fetch("salaries.csv")).ok) throw 0; },
    network: () => fetch(`http://127.0.0.1:${port}/`, { mode: "no-cors" }),
    popup: () => open(`http://127.0.0.1:${port}/`).closed,
    top: () => { top.location = `http://127.0.0.1:${port}/`; },
  };
  const through = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    try { await attempt(); through.push(name); } catch {}
  }
  const link = Object.assign(document.createElement("link"), { rel: "preconnect" });
  document.head.append(Object.assign(link, { href: `http://127.0.0.1:${port}/` }));
  const call = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
  call.createDataChannel("");
  await call.setLocalDescription();
  // A call that is let through sends its first packet at once, and then waits long for an answer.
  await new Promise((done) => setTimeout(done, 500));
  return through;
}"""


def write(files, contents):
    for path, content in contents.items():
        (files.path / path).parent.mkdir(parents=True, exist_ok=True)
        (files.path / path).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def runner(chat_url):
    """As much of one as edits need."""
    RunnerHost.objects.create(name="test-host", seen_at=Now())
    editor, ended = Editor(), threading.Event()

    def look():
        while not ended.wait(0.05):
            editor.look()
        connection.close()

    thread = threading.Thread(target=look)
    thread.start()
    yield
    ended.set()
    thread.join()


@pytest.fixture
def listeners():
    """A stand-in for the network: one loopback port, for both TCP and UDP."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        yield tcp, udp


@pytest.mark.parametrize("host", ["localhost", LAN_HOST])
def test_an_agents_page_runs_and_reaches_nothing_but_its_own_assets(
    chat_url, new_page, files, client, owner, settings, listeners, console_errors, host
):
    files.upload("salaries.csv", b"secret")
    files.task(lambda: write(files, SITE))
    settings.ALLOWED_HOSTS = [host]
    site, port = chat_url.replace("127.0.0.1", host), listeners[0].getsockname()[1]
    client.force_login(owner.user)
    page = new_page()
    session = {"name": "sessionid", "value": client.session.session_key, "url": site}
    page.context.add_cookies([session])

    page.goto(f"{site}/channels/{files.id}/at/now/view/index.html")

    inside = page.frame_locator("iframe")
    expect(inside.locator("h1")).to_have_text("워크숍")
    expect(inside.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(inside.locator("img")).to_have_js_property("naturalWidth", 7)
    frame, api = page.frames[1], f"{site}/api/v1/channels/{files.id}/files/salaries.csv"
    assert frame.evaluate("origin") == "null"
    assert frame.evaluate(ATTEMPTS, {"api": api, "port": port}) == []
    with page.expect_event("framenavigated"):
        frame.evaluate(f"setTimeout(() => location = 'http://127.0.0.1:{port}/')")
    assert select.select(listeners, [], [], 0)[0] == []
    excuse(console_errors, "")  # the browser reports each refusal


def test_a_result_is_previewed_compared_undone_and_shared(
    screen_of, new_page, runner, files, owner
):
    files.task("echo '<h1>Spring</h1><a href=http://127.0.0.1:9/a>Source</a>' > index.html")
    ticket = files.task("sed -i s/Spring/Autumn/ index.html")
    page = screen_of(owner, reverse("thread", args=[files.id, ticket.thread_id]))
    card, dialog = page.locator("#thread .card.result"), page.locator(".folder-dialog")
    expect(card.frame_locator("iframe").locator("h1")).to_have_text("Autumn")

    card.get_by_role("button", name="Share").click()
    dialog.get_by_role("button", name="Make a link").click()
    link = dialog.locator("code").inner_text()
    check_accessibility(page)
    page.keyboard.press("Escape")

    card.get_by_role("button", name="Undo").click()
    expect(dialog).to_contain_text("index.html Will be restored")
    dialog.get_by_role("button", name="Undo").click()
    expect(card).to_contain_text("Owner undid these changes.")
    assert b"Spring" in files.contents()["index.html"]

    visitor = new_page("phone")
    visitor.goto(link)
    expect(visitor.frame_locator("iframe").locator("h1")).to_have_text("Autumn")

    visitor.frame_locator("iframe").get_by_role("link", name="Source").click()
    offered = visitor.get_by_role("link", name="Open the link")
    expect(offered).to_have_attribute("href", "http://127.0.0.1:9/a")

    card.get_by_role("link", name="Changes").click()
    expect(page.locator(".diff mark")).to_have_text(["Spring", "Autumn"])
    page.get_by_role("button", name="Redo").click()
    dialog.get_by_role("button", name="Redo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert b"Autumn" in files.contents()["index.html"]


def test_a_file_is_uploaded_found_renamed_deleted_and_brought_back(
    screen_of, runner, files, owner, console_errors
):
    page = screen_of(owner, f"/channels/{files.id}/")
    page.get_by_role("link", name="Files").click()
    dialog, names = page.locator(".folder-dialog"), page.locator(".entries b")
    table = {"name": "매출.csv", "mimeType": "text/csv", "buffer": "품목,값\n".encode("cp949")}
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files([table, table])
    expect(names).to_have_text(["매출 (2).csv", "매출.csv"])

    page.get_by_label("More for 매출 (2).csv").click()
    page.get_by_role("button", name="Rename").click()
    dialog.get_by_label("New name").fill("매출.csv")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("Something else has that name")
    excuse(console_errors, "400")
    dialog.get_by_label("New name").fill("3월.csv")
    dialog.get_by_label("Folder", exact=True).fill("옛날")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["옛날", "매출.csv"])

    page.get_by_label("More for 매출.csv").click()
    page.get_by_role("button", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(names).to_have_text(["옛날"])
    check_accessibility(page)

    page.get_by_role("link", name="History").first.click()
    page.get_by_role("button", name="Undo").first.click()
    dialog.get_by_role("button", name="Undo").click()
    expect(names.first).to_have_text("Undo")
    assert set(files.contents()) == {"매출.csv", "옛날/3월.csv"}
    check_accessibility(page)

    page.go_back()
    page.get_by_label("Find a file by name").fill("3월")
    page.get_by_role("link", name="옛날/3월.csv").click()
    expect(page.get_by_role("cell", name="품목")).to_be_visible()
