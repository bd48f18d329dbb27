import json
from string import Formatter

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.db import close_old_connections, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, is_valid_path, resolve

from axit.asgi import application
from channels_app.models import User
from tests.access.conftest import SECRET
from tests.access.table import TABLE

SHUT_OUT = ("outsider", "other workspace", "signed out")
SOCKETS = application.application_mapping["websocket"].routes


def patterns(entries, prefix=""):
    """Each route, with each method where the view declares its methods, as REST's do."""
    for entry in entries:
        route = prefix + str(entry.pattern).removeprefix("^" if prefix else "")
        if isinstance(entry, URLResolver):
            yield from patterns(entry.url_patterns, route)
        elif view := getattr(entry.callback, "cls", None):
            offered = getattr(entry.callback, "actions", None) or dir(view)
            methods = set(view.http_method_names).intersection(offered) - {"options", "head"}
            yield from ((method.upper(), route) for method in methods)
        else:
            yield "", route


def test_the_table_lists_every_address():
    listed = set()
    for row in TABLE:
        method, address = row.request.split()
        ids = {name: 1 for _, name, _, _ in Formatter().parse(address)}
        path = address.format_map(ids).partition("?")[0]
        assert method == "WS" or is_valid_path(path), f"{row.request} no longer exists"
        route = path[1:] if method == "WS" else resolve(path).route
        listed |= {(method, route), ("", route)}
    missing = set(patterns([*get_resolver().url_patterns, *SOCKETS])) - listed
    assert not missing, "No row for:\n" + "\n".join(sorted(" /".join(each) for each in missing))


@pytest.mark.django_db(transaction=True)
def test_everyone_gets_what_the_table_says(monkeypatch, world):
    # The communicator would keep the hub's threads from giving their connections back.
    monkeypatch.setattr("channels.testing.application.no_op", close_old_connections)
    sessions = {name: session_of(member) for name, member in world.people.items()}
    faults = []
    for row in TABLE:
        method, address = row.request.format_map(world.ids).split()
        for (name, cookie), expected in zip(sessions.items(), row.rule.split(), strict=True):
            if method == "WS":
                status, shown = async_to_sync(listen)(address, cookie, world.ids["channel"])
            else:
                status, shown = call(method, address, filled(row.body, world.ids), cookie)
            if not fits(status, expected):
                faults.append(f"{row.request}: {name} got {status}, not {expected}")
            if name in SHUT_OUT and SECRET in shown:
                faults.append(f"{row.request}: {name} saw into the channel")
    assert not faults, "\n".join(faults)


def session_of(member):
    if member is None:
        return ""
    client = Client()
    client.force_login(User.objects.get(id=member.user_id))
    return f"sessionid={client.session.session_key}"


def filled(body, ids):
    if isinstance(body, dict):
        return {name: filled(value, ids) for name, value in body.items()}
    if isinstance(body, list):
        return [filled(each, ids) for each in body]
    return body.format_map(ids) if isinstance(body, str) else body


def call(method, address, body, cookie):
    """Whatever the request changes is undone, so every row meets the same world."""
    client = Client(raise_request_exception=False)
    client.cookies.load(cookie)
    as_json = {"content_type": "application/json"} if address.startswith("/api/") else {}
    with transaction.atomic():
        send = getattr(client, method.lower())
        answer = send(address) if method == "GET" else send(address, body, **as_json)
        transaction.set_rollback(True)
    if answer.get("Location", "").startswith("/sign-in/"):
        return 401, ""
    return answer.status_code, SECRET if answer.streaming else answer.text


async def listen(address, cookie, channel):
    """A socket is "ok" if it replays the channel, and a 404 if it knows of no such channel."""
    headers = {"cookie": cookie, "host": "localhost", "origin": "http://localhost"}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    line = WebsocketCommunicator(application, address, encoded)
    try:
        if not (await line.connect(30))[0]:
            return 403, ""
        await line.send_json_to({"channel": channel, "after": 0})
        frames = []
        while not frames or frames[-1]["type"] != "channels":
            frames.append(await line.receive_json_from(30))
        is_offered = channel in frames[-1]["channels"]
        while is_offered and frames[-1]["type"] != "events":
            frames.append(await line.receive_json_from(30))
        while not await line.receive_nothing():
            frames.append(await line.receive_json_from())
        return 200 if is_offered else 404, json.dumps(frames)
    finally:
        await line.disconnect(timeout=30)


def fits(status, expected):
    return {"ok": status < 400, "shut": status in (401, 403, 404)}.get(
        expected, str(status) == expected
    )
