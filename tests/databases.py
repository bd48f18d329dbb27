"""A database of its own for each process under test, of the kind that the suite runs on.

That is SQLite, unless TEST_DATABASE_URL and TEST_REDIS_URL name throw-away servers.
"""

import os
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import redis

POSTGRESQL = os.environ.get("TEST_DATABASE_URL", "")
REDIS = os.environ.get("TEST_REDIS_URL", "")


@contextmanager
def own_database():
    """Yields the environment that points a server at it."""
    if not POSTGRESQL:
        yield {}
        return
    name = f"axit_{uuid.uuid4().hex}"
    _execute(f"CREATE DATABASE {name}")
    try:
        yield {"DATABASE_URL": _with_path(POSTGRESQL, name), "REDIS_URL": _own_redis()}
    finally:
        _execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def _own_redis():
    """The next of its numbered databases. Number 0 keeps the count."""
    with redis.Redis.from_url(REDIS) as client:
        others = int(client.config_get("databases")["databases"]) - 1
        url = _with_path(REDIS, 1 + client.incr("axit-tests") % others)
    with redis.Redis.from_url(url) as client:
        client.flushdb()
    return url


def _execute(statement):
    with psycopg.connect(POSTGRESQL, autocommit=True) as connection:
        connection.execute(statement)


def _with_path(url, path):
    return urlsplit(url)._replace(path=f"/{path}").geturl()
