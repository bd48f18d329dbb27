"""From the printed link to the downloaded file, with a real engine in a real sandbox."""

import pytest
from playwright.sync_api import expect

from tests.models import plan, roles, work
from tests.server import PASSWORD, Server
from workers.scripted.script import Shell
from workers.scripted.server import ScriptedModel

PAGE = "<h1>Workshop</h1>"


@pytest.mark.parametrize(("engine", "device"), [("Claude Code", "desk"), ("Codex", "phone")])
def test_a_person_sets_up_asks_watches_and_downloads(new_page, tmp_path, engine, device):
    script = roles(
        planner=plan("Workshop site", ["Write the page"], ["index.html exists"]),
        executor=work(
            Shell(f"until [ -e go ]; do sleep 0.05; done; rm go; printf '{PAGE}' > index.html"),
            report="The site is **ready**.",
        ),
    )
    with ScriptedModel(script, key="right-key") as model, Server(tmp_path) as server:
        page = new_page(device)
        page.goto(server.start().setup_link)
        page.get_by_label("Team name").fill("Workshop")
        page.get_by_label("Username").fill("owner")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_label(engine, exact=True).check()
        page.get_by_text("Advanced").click()
        page.get_by_label("Base URL").fill(model.url)
        for key in ("wrong-key", "right-key"):
            page.get_by_label("API key").fill(key)
            page.get_by_role("button", name="Create workspace").click()
            if key == "wrong-key":
                expect(page.get_by_role("alert")).to_contain_text("refused this key")

        expect(page.locator("#offline")).to_have_attribute("data-connected", "true")
        page.locator("#timeline textarea").fill("Make a one-page site for our workshop")
        page.locator("#timeline").get_by_role("button", name="Send", exact=True).click()

        card = page.locator("#thread .ticket")
        expect(card.locator("h3")).to_have_text("Workshop site")
        expect(card.locator(".steps .doing")).to_contain_text("Write the page")
        expect(card.locator(".activity")).to_contain_text("until [ -e go ]")
        (server.folder(1) / "go").touch()
        result = page.locator("#thread .result")
        expect(result).to_contain_text("The site is ready.")
        expect(result).to_contain_text("Passed review")
        expect(card.locator(".steps .done")).to_have_count(1)
        with page.expect_download() as download:
            result.locator("a[download]").first.click()
        assert download.value.path().read_text() == PAGE
        page.close()
