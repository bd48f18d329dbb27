"""A real `axit serve` process, and a person who uses it through REST."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.databases import own_database

PASSWORD = "correct horse"
ENDED = ("done", "incomplete", "failed", "stopped")


def until(look, timeout=60, what=None):
    """Return the first true value of `look()`."""
    deadline = time.monotonic() + timeout
    while not (seen := look()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what() if what else look}"
        time.sleep(0.05)
    return seen


class Server:
    prefix = ()  # a command that starts it

    def __init__(self, home: Path, **environment):
        self.data = home / "data"
        self.output_file = home / "server.log"
        self.process = None
        self.port = 0
        self._database = own_database()
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
            "AXIT_DATA_DIR": str(self.data),
            "AXIT_GITHUB_API_URL": "nowhere:",
            **self._database.__enter__(),
            **{name: str(value) for name, value in environment.items()},
        }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop(signal.SIGKILL)
        for sandbox in self.sandboxes():
            with suppress(psutil.NoSuchProcess):
                sandbox.kill()
        self._database.__exit__(None, None, None)
        print(self.output)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        return self.output_file.read_text() if self.output_file.exists() else ""

    @property
    def setup_link(self):
        return re.search(r"http://\S+/setup/\S+", self.output)[0]

    def axit(self, *arguments):
        command = [sys.executable, "-m", "axit", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def python(self, code):
        """Run code with Django set up on this server's data, and return what it prints."""
        prelude = "import django; django.setup()\n"
        environment = self.environment | {"DJANGO_SETTINGS_MODULE": "axit.settings"}
        command = [sys.executable, "-c", prelude + code]
        return subprocess.check_output(command, env=environment, text=True)

    def start(self, *command):
        starts = self.output.count(" is running")
        with self.output_file.open("a") as output:
            self.process = subprocess.Popen(
                [
                    *self.prefix,
                    sys.executable,
                    "-m",
                    "axit",
                    *(command or ["serve"]),
                    "--port",
                    str(self.port),
                ],
                env=self.environment,
                stdout=output,
                stderr=output,
            )

        def announced():
            assert self.process.poll() is None, self.output
            return self.output.count(" is running") > starts

        until(announced)
        self.port = int(re.findall(r"http://127.0.0.1:(\d+)", self.output)[-1])
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(30)

    def set_up(self, engine, model_url, key="test-key", **fields):
        """Through the set-up page, with `owner` as the admin. Returns that person."""
        browser = requests.Session()
        browser.get(self.setup_link)
        form = {
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            "workspace_name": "Workshop",
            "language": "en",
            "username": "owner",
            "password": PASSWORD,
            "engine": engine,
            "api_key": key,
            "base_url": model_url,
        }
        answer = browser.post(self.setup_link, form | fields, allow_redirects=False)
        assert answer.status_code == 302, answer.text
        return Person(self.url, "owner")

    def folder(self, channel):
        return self.data / "channels" / str(channel) / "folder"

    def sandboxes(self, channel=None):
        """The PID 1 of each of this server's sandboxes."""
        mounted = str(self.folder(channel) if channel else self.data)
        found = []
        for process in psutil.process_iter(["cmdline", "name"], ad_value=""):
            if process.info["name"] == "bwrap" and mounted in " ".join(process.info["cmdline"]):
                with suppress(psutil.NoSuchProcess):
                    found += process.children()
        return found


class Person:
    def __init__(self, url, username, password=PASSWORD):
        self.url = f"{url}/api/v1/"
        self.http = requests.Session()
        self.account = {"username": username, "password": password}
        token = self.post("auth/token/", **self.account)["token"]
        self.http.headers["Authorization"] = f"Token {token}"

    def call(self, method, path, **options):
        return self.http.request(method, self.url + path, timeout=60, **options)

    def get(self, path):
        answer = self.call("GET", path)
        assert answer.ok, answer.text
        return answer.json()

    def post(self, path, **body):
        answer = self.call("POST", path, json=body)
        assert answer.ok, answer.text
        return answer.json()

    def channel(self, kind="work"):
        return self.post("channels/", name=f"channel-{time.monotonic_ns()}", kind=kind)["id"]

    def say(self, channel, text, **more):
        return self.post(f"channels/{channel}/messages/", text=text, **more)["id"]

    def ask(self, channel, text, **more):
        """Post a request, and return its ticket's id."""
        message = self.say(channel, text, **more)
        return next(each["id"] for each in self.tickets(channel) if each["message"] == message)

    def tickets(self, channel):
        return self.get(f"tickets/?channel={channel}")["results"]

    def ticket(self, ticket):
        return self.get(f"tickets/{ticket}/")

    def once(self, ticket, condition, timeout=60):
        """The ticket, as soon as it meets the condition."""

        def look():
            seen = self.ticket(ticket)
            return condition(seen) and seen

        return until(look, timeout, what=lambda: self.ticket(ticket))

    def ended(self, ticket, timeout=60):
        return self.once(ticket, lambda seen: seen["state"] in ENDED, timeout)

    def thread(self, channel, root):
        return self.get(f"channels/{channel}/messages/?thread={root}")["results"]

    def cards(self, ticket, kind):
        seen = self.ticket(ticket)
        return [
            each for each in self.thread(seen["channel"], seen["thread"]) if each["kind"] == kind
        ]

    def file(self, channel, path):
        answer = self.call("GET", f"channels/{channel}/files/{path}")
        return answer.content.decode() if answer.ok else None

    def browser(self):
        """One that has signed in."""
        site, browser = self.url.removesuffix("/api/v1/"), requests.Session()
        browser.get(f"{site}/sign-in/")
        form = self.account | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        browser.post(f"{site}/sign-in/", form)
        return browser

    def page(self, path):
        return self.browser().get(self.url.removesuffix("/api/v1/") + path).text
