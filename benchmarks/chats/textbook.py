"""The client of `textbook_site`, and how it is started."""

import json
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.chats.base import Http, SessionChat
from benchmarks.chats.peers import python_with, serving
from tests.services import Redis, free_port

# What it shares with AXIT, it has in the same version.
REQUIREMENTS = (
    *("--constraint", "constraints.txt", "channels-redis==4.3.0"),
    *("daphne", "django", "markdown-it-py", "psycopg[binary,pool]"),
)


class Textbook(SessionChat):
    async def post(self, http: Http, person: int, text: str) -> None:
        await self.call(http, person, "/rooms/lobby/", text=text)

    def listen(self, http: Http, person: int) -> AsyncIterator[str]:
        return self.frames(http, person, "/ws/lobby/")


@contextmanager
def textbook(bench: Bench, people: int) -> Iterator[Textbook]:
    python, port, home = python_with("channels", *REQUIREMENTS), free_port(), Path(__file__).parent
    with bench.database() as database, Redis() as redis:
        url = f"http://127.0.0.1:{port}"
        environment = {
            "DJANGO_SETTINGS_MODULE": "textbook_site.settings",
            "DATABASE_URL": database,
            "REDIS_URL": redis.url,
        }
        prepare = [python, "-m", "textbook_site", str(people)]
        sessions = json.loads(subprocess.check_output(prepare, cwd=home, env=environment))
        daphne = [python, "-m", "daphne", "-v0", "-b127.0.0.1", f"-p{port}"]
        with serving([*daphne, "textbook_site.asgi:application"], home, url, **environment) as pid:
            yield Textbook(url, pid, sessions)
