"""One stack for all of these tests. Its public address is that of an HTTPS proxy in front of it."""

import re
from dataclasses import dataclass

import pytest
import requests

from tests.compose import images
from tests.compose.browsing import answers, submit, trusting
from tests.compose.stack import Stack, free_port
from tests.models import roles
from tests.server import PASSWORD, Person, until
from workers.scripted.server import ScriptedModel

KEY = "sk-the-real-key-0123456789"


@dataclass
class Team:
    stack: Stack
    model: ScriptedModel
    model_url: str
    owner: Person
    browser: requests.Session  # signed in, through the proxy
    public_url: str

    def script(self, **scripts):
        self.model.script = roles(**scripts)
        self.model.requests.clear()

    def use(self, engine):
        form = {"engine": engine, "api_key": KEY, "base_url": self.model_url}
        submit(self.browser, f"{self.public_url}/engine/", **form)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    port = free_port()
    public_url = f"https://localhost:{port}"
    with (
        Stack(AXIT_PUBLIC_URL=public_url, AXIT_MAX_RUNS="5") as stack,
        ScriptedModel(roles(), key=KEY) as model,
        pytest.MonkeyPatch.context() as patch,
    ):
        stack.compose("up", "--detach")
        proxy = images.client().containers.run(
            images.SERVICES,
            ["caddy", "reverse-proxy", "--from", public_url, "--to", "caddy:8000"],
            network=stack.network,
            ports={port: ("127.0.0.1", port)},
            detach=True,
        )
        try:
            with stack.reaching(model.url) as model_url:
                browser = trusting(proxy, tmp_path_factory.mktemp("proxy"))
                until(lambda: answers(browser, public_url))
                submit(
                    browser,
                    re.search(rf"{public_url}/setup/\S+", stack.compose("logs", "migrate"))[0],
                    workspace_name="Workshop",
                    language="en",
                    username="owner",
                    password=PASSWORD,
                    engine="claude",
                    api_key=KEY,
                    base_url=model_url,
                )
                patch.setenv("REQUESTS_CA_BUNDLE", browser.verify)
                owner = Person(public_url, "owner")
                yield Team(stack, model, model_url, owner, browser, public_url)
        finally:
            proxy.remove(force=True)
