"""First paint and a switch of channel in Chromium, on the large workspace, by the page's clock."""

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.bench import Bench, Figures
from benchmarks.timing import medians
from benchmarks.workspaces import LARGE, QUICK_LARGE, Workspace, workspace
from tests.needs import program

NOTE_CLICKS = "addEventListener('click', () => { sessionStorage.clicked = Date.now() }, true)"
PAINTED = "() => performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
LIVE = "() => document.querySelector('#offline[data-connected=true]') && performance.now()"
SWITCHED = """name => document.getElementById('heading')?.dataset.title.includes(name)
    && document.querySelector('#timeline .message')
    && performance.getEntriesByName('first-contentful-paint').length
    && Date.now() - sessionStorage.clicked"""


def measure(bench: Bench) -> Figures:
    with workspace(bench, bench.size(LARGE, QUICK_LARGE)) as place, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium", "chromium-browser")
        )
        return medians([_visit(browser, place) for _ in range(bench.size(7, 1) + 1)][1:])


def _visit(browser: Browser, place: Workspace) -> Figures:
    site, session = place.product.server.url, str(place.browser.cookies["sessionid"])
    # The policy would refuse the benchmark's own scripts.
    with browser.new_context(base_url=site, bypass_csp=True) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": site}])
        context.add_init_script(NOTE_CLICKS)
        page, figures = context.new_page(), {}
        for cache in ("cold", "warm"):
            page.goto(f"/channels/{place.channels[0]}/", wait_until="commit")
            figures[f"live_{cache}_ms"] = _when(page, LIVE)
            figures[f"first_paint_{cache}_ms"] = _when(page, PAINTED)
        page.locator("#sidebar").get_by_role("link", name="seeded-001").click()
        return figures | {"channel_switch_ms": _when(page, SWITCHED, "seeded-001")}


def _when(page: Page, condition: str, argument: str = "") -> float:
    return float(page.wait_for_function(condition, arg=argument, timeout=120_000).json_value())
