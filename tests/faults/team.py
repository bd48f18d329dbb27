"""A team server of real processes, on a PostgreSQL and a Redis of its own."""

import itertools
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import requests

from tests.faults.role import INSIDE_HOSTS, INSIDE_NAME
from tests.models import roles
from tests.server import Server, until
from tests.services import PostgreSQL, Redis, free_port
from workers.scripted.server import ScriptedModel

LEASE_SECONDS = 12
EVERY_ROLE = ("web-1", "web-2", "jobs-1", "jobs-2", "beat", "runner")


class Team(Server):
    def __init__(self, home, database, redis, model, **environment):
        super().__init__(
            home,
            DATABASE_URL=database.url,
            REDIS_URL=redis.url,
            AXIT_LEASE_SECONDS=LEASE_SECONDS,
            AXIT_MAX_RUNS=8,
            **environment,
        )
        self.home, self.database, self.redis, self.model = home, database, redis, model
        self.ports = {name: free_port() for name in INSIDE_HOSTS}
        self.port = self.ports["web-1"]
        self.processes = {}
        self._inside_port = free_port()
        self._turns = itertools.count()

    def launch(self, *names, **environment):
        """Returns when each says that it runs."""
        starts = {name: self.log(name).count(" is running") for name in names}
        for name in names:
            with (self.home / f"{name}.log").open("a") as log:
                self.processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "tests.faults.role", *map(str, self._command(name))],
                    env=self.environment | environment,
                    stdout=log,
                    stderr=log,
                )

        def all_running():
            for name in names:
                assert self.processes[name].poll() is None, self.log(name)
            return all(self.log(name).count(" is running") > starts[name] for name in names)

        until(all_running, 120)

    def _command(self, name):
        if name in self.ports:
            inside = ["--inside-host", INSIDE_HOSTS[name], "--inside-port", self._inside_port]
            return ["web", "--port", self.ports[name], *inside]
        if name == "runner":
            return ["runner", "--name", "one", "--inside", f"{INSIDE_NAME}:{self._inside_port}"]
        return [name.partition("-")[0]]

    def end(self, *names, how=signal.SIGKILL):
        for name in names:
            self.processes[name].send_signal(how)
        return [self.processes[name].wait(60) for name in names]

    def stop(self, how=signal.SIGKILL):
        self.end(*self.processes, how=how)

    def log(self, name):
        file = self.home / f"{name}.log"
        return file.read_text() if file.exists() else ""

    def __exit__(self, failure, *details):
        if failure:
            for name in self.processes:
                print(f"--- {name}", self.log(name)[-8000:], sep="\n")
        super().__exit__(failure, *details)

    def next_address(self):
        ports = list(self.ports.values())
        return f"127.0.0.1:{ports[next(self._turns) % len(ports)]}"

    def insist(self, method, path, **body):
        """As a client does: from one server to the next, until one of them answers."""

        def answered():
            url = f"http://{self.next_address()}/api/v1/{path}"
            with suppress(requests.RequestException):
                headers = self.owner.http.headers
                answer = requests.request(
                    method, url, json=body or None, headers=headers, timeout=3
                )
                return answer.status_code < 500 and [answer]

        [answer] = until(answered, 120)
        assert answer.ok, answer.text
        return answer.json()

    def everything(self, path):
        while path:
            page = self.insist("GET", path)
            yield from page["results"]
            path = (page["next"] or "").partition("/api/v1/")[2]


@contextmanager
def running_team(home, names=EVERY_ROLE, **environment):
    with ExitStack() as stack:
        parts = [
            stack.enter_context(each) for each in (PostgreSQL(), Redis(), ScriptedModel(roles()))
        ]
        team = stack.enter_context(Team(home, *parts, **environment))
        team.environment["AXIT_PUBLIC_URL"] = team.url
        team.output_file.write_text(team.axit("migrate").stdout)
        team.launch(*names)
        team.owner = team.set_up("claude", team.model.url)
        yield team
