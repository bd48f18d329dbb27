"""Reading the environment. An empty variable is unset; a wrong one ends the process in one line."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ

T = TypeVar("T")


def read(name: str, default: T, parse: Callable[[str], T], expected: str) -> T:
    """The value is never echoed, since it may hold a password."""
    value = os.environ.get(name, "").strip()
    try:
        return parse(value) if value else default
    except ValueError:
        sys.exit(f"{name} must be {expected}.")
    except OSError as error:
        sys.exit(f"{name} must be {expected}: {error}")


def text(name: str, default: str = "") -> str:
    return read(name, default, str, "text")


def words(name: str, default: list[str]) -> list[str]:
    return read(name, default, lambda value: value.replace(",", " ").split(), "a list")


def whole_number(name: str, default: int, *, least: int = 1, most: int = 1_000_000_000) -> int:
    return read(
        name,
        default,
        lambda value: _only(int(value), least <= int(value) <= most),
        f"a whole number from {least} to {most}",
    )


def seconds(name: str, default: float) -> float:
    return read(
        name,
        default,
        lambda value: _only(float(value), 0 < float(value) <= 86400),
        "a number of seconds above 0, at most 86400",
    )


def choice(name: str, default: str, *others: str) -> str:
    choices = {each.lower(): each for each in (default, *others)}
    return read(
        name,
        default,
        lambda value: choices[_only(value.lower(), value.lower() in choices)],
        f"one of {', '.join(choices.values())}",
    )


def origin(name: str) -> str:
    """Written as a browser writes it in `Origin`, with which it is compared."""

    def parse(value: str) -> str:
        url = urlsplit(value.rstrip("/"))
        usual_port = {"http": 80, "https": 443}.get(url.scheme)
        extras = url.path or url.query or url.fragment or url.username or " " in value
        _only(url, bool(usual_port and url.hostname) and not extras)
        host = url.netloc.removesuffix(f":{usual_port}") if url.port else url.netloc
        return f"{url.scheme}://{host.lower().encode('idna').decode()}"

    return read(name, "", parse, "an address with no path, such as https://axit.example.com")


def redis_url(name: str) -> str:
    def parse(value: str) -> str:
        url = urlsplit(value)
        int(url.path.strip("/") or 0)
        return _only(
            value, url.scheme in ("redis", "rediss") and bool(url.hostname) and url.port != 0
        )

    return read(name, "", parse, "an address such as redis://localhost:6379/0")


def database(name: str, password_file_name: str) -> dict[str, Any]:
    def parse(value: str) -> dict[str, Any]:
        _only(value, urlsplit(value).scheme in ("postgres", "postgresql", "sqlite"))
        config: dict[str, Any] = environ.Env.db_url_config(value)
        return _only(config, config["NAME"] not in ("", ":memory:"))

    config: dict[str, Any] = read(
        name, {}, parse, "an address such as postgres://user:password@host:5432/axit"
    )
    password = read(password_file_name, "", lambda path: Path(path).read_text(), "a readable file")
    return config | {"PASSWORD": password.rstrip("\r\n")} if config and password else config


def host_and_port(value: str) -> tuple[str, int]:
    url = urlsplit(f"//{value}")
    if not (url.hostname and url.port) or url.path:
        raise ValueError(f"{value!r} is not HOST:PORT")
    return url.hostname, url.port


def _only(value: T, valid: bool) -> T:
    if not valid:
        raise ValueError
    return value
