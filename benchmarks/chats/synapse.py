"""Matrix Synapse: one process on loopback, without federation, presence or rate limits."""

import asyncio
import json
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from benchmarks.chats.base import Http, client
from benchmarks.chats.peers import python_with, serving
from tests.services import free_port

REQUIREMENTS = ("matrix-synapse==1.163.2", "psycopg2-binary")
UNLIMITED = {"per_second": 1_000_000, "burst_count": 1_000_000}
# A whole burst fits into one answer, so a listener never has a gap to fill.
FILTER = json.dumps({"room": {"timeline": {"limit": 100}, "state": {"lazy_load_members": True}}})


@dataclass
class Synapse:
    url: str
    pid: int
    room: str = ""
    tokens: list[str] = field(default_factory=list)
    positions: dict[int, str] = field(default_factory=dict)

    async def fill(self, people: int) -> None:
        async with client() as http:
            for person in range(people):
                account = {"username": f"p{person}", "password": "x"}
                account_with_auth = account | {"auth": {"type": "m.login.dummy"}}
                async with http.post(f"{self.url}/register", json=account_with_auth) as answer:
                    self.tokens.append((await answer.json())["access_token"])
                path = f"/join/{self.room}" if person else "/createRoom"
                made = await self._call(http, person, "POST", path, json={"preset": "public_chat"})
                self.room = json.loads(made)["room_id"]

    async def post(self, http: Http, person: int, text: str) -> None:
        path = f"/rooms/{self.room}/send/m.room.message/{time.monotonic_ns()}"
        await self._call(http, person, "PUT", path, json={"msgtype": "m.text", "body": text})

    async def listen(self, http: Http, person: int) -> AsyncIterator[str]:
        query = {"filter": FILTER, "timeout": "0"}
        while True:
            if person in self.positions:
                query["since"] = self.positions[person]
            news = await self._call(http, person, "GET", "/sync", params=query)
            self.positions[person], query["timeout"] = json.loads(news)["next_batch"], "30000"
            yield news

    async def history(self, http: Http) -> str:
        return await self._call(http, 0, "GET", f"/rooms/{self.room}/messages?dir=b&limit=50")

    async def _call(self, http: Http, person: int, method: str, path: str, **options: Any) -> str:
        headers = {"Authorization": f"Bearer {self.tokens[person]}"}
        async with http.request(method, self.url + path, headers=headers, **options) as answer:
            return await answer.text()


@contextmanager
def synapse(bench: Bench, people: int) -> Iterator[Synapse]:
    python, port = python_with("synapse", *REQUIREMENTS), free_port()
    with (
        bench.database("TEMPLATE template0 LOCALE 'C'") as database,
        tempfile.TemporaryDirectory() as folder,
    ):
        home, url = Path(folder), f"http://127.0.0.1:{port}"
        (home / "log.yaml").write_text(json.dumps({"version": 1, "root": {"level": "WARNING"}}))
        (home / "server.yaml").write_text(json.dumps(_settings(port, database)))
        command = [python, "-m", "synapse.app.homeserver", "--config-path", "server.yaml"]
        subprocess.check_output([*command, "--generate-keys"], cwd=home, env={})
        with serving(command, home, f"{url}/health") as pid:
            chat = Synapse(f"{url}/_matrix/client/v3", pid)
            asyncio.run(chat.fill(people))
            yield chat


def _settings(port: int, database: str) -> dict[str, Any]:
    listener = {"port": port, "type": "http", "bind_addresses": ["127.0.0.1"]}
    return {
        "server_name": "localhost",
        "listeners": [listener | {"resources": [{"names": ["client"], "compress": False}]}],
        "database": {"name": "psycopg2", "args": {"dsn": database, "cp_min": 5, "cp_max": 20}},
        "log_config": "log.yaml",
        "signing_key_path": "signing.key",
        "macaroon_secret_key": "throw-away",
        "report_stats": False,
        "federation_domain_whitelist": [],
        "trusted_key_servers": [],
        "presence": {"enabled": False},
        "enable_media_repo": False,
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "caches": {"global_factor": 2},
        "rc_joins": {"local": UNLIMITED},
        "rc_login": {"address": UNLIMITED, "account": UNLIMITED},
        **dict.fromkeys(
            ("rc_message", "rc_registration", "rc_joins_per_room", "rc_room_creation"), UNLIMITED
        ),
    }
