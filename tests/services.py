"""Throw-away PostgreSQL and Redis. `python -m tests.services COMMAND…` runs a command with both."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests import needs
from tests.server import until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    user = None
    quick_stop = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.home = Path(tempfile.mkdtemp(prefix="axit-service-"))
        if self.user:
            shutil.chown(self.home, self.user)
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.home)

    def start(self):
        log = self.home / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.home, user=self.user, stdout=output, stderr=output
            )

        def answers():
            assert self.process.poll() is None, log.read_text()
            with suppress(psycopg.OperationalError, redis.ConnectionError):
                return self.ping()

        until(answers)

    def stop(self):
        """As in a crash."""
        self.process.send_signal(self.quick_stop)
        self.process.wait()


class PostgreSQL(Service):
    user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
    quick_stop = signal.SIGQUIT

    @property
    def url(self):
        return f"postgres://axit@127.0.0.1:{self.port}/postgres"

    def command(self):
        # Debian keeps the server's programs off the PATH.
        initdb = needs.program("initdb", *glob.glob("/usr/lib/postgresql/*/bin/initdb"))
        if not (self.home / "data").exists():
            options = ["-Ddata", "-Atrust", "-Uaxit", "-EUTF8", "--locale=C.UTF-8", "--no-sync"]
            subprocess.check_output([initdb, *options], cwd=self.home, user=self.user)
        options = ["-Ddata", "-h127.0.0.1", f"-p{self.port}", "-k", "", "-N300", "-F"]
        return [Path(initdb).with_name("postgres"), *options]

    def ping(self):
        psycopg.connect(self.url).close()
        return True


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--databases", "1000"]
        return [needs.program("redis-server"), *options, "--save", ""]

    def ping(self):
        with redis.Redis.from_url(self.url) as client:
            return client.ping()

    def empty(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


if __name__ == "__main__":
    with PostgreSQL() as database, Redis() as broker:
        urls = {"TEST_DATABASE_URL": database.url, "TEST_REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
