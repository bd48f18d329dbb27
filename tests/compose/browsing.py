"""As much of a browser as forms and HTTPS need."""

import re

import requests

from tests.server import until

# Caddy signs a certificate for localhost itself.
CADDYS_AUTHORITY = "/data/caddy/pki/authorities/local/root.crt"


def submit(browser, url, **form):
    assert browser.get(url).ok
    form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    origin = re.match("https?://[^/]+", url)[0]
    answer = browser.post(url, form, headers={"Origin": origin}, allow_redirects=False)
    assert answer.status_code == 302, answer.text


def trusting(container, folder):
    """A browser that trusts the Caddy in this container, and no other authority."""
    until(lambda: container.exec_run(["test", "-s", CADDYS_AUTHORITY]).exit_code == 0)
    authority = folder / f"{container.name}.crt"
    authority.write_bytes(container.exec_run(["cat", CADDYS_AUTHORITY]).output)
    browser = requests.Session()
    browser.trust_env, browser.verify = False, str(authority)
    return browser


def answers(browser, url):
    try:
        return browser.get(f"{url}/healthz").ok
    except requests.ConnectionError:
        return False
