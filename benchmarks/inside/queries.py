"""Finds every address that can be fetched, and counts the queries behind it."""

import logging
import re
import warnings

from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from channels_app.accounts.models import Member
from tickets.lifecycle.models import Ticket

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
QUERIES = {"search": "?q=report", "suggestions": "?q=report"}


def of_every_route(ticket: int) -> dict[str, tuple[str, int]]:
    """For each route that answers the owner's GET with 200, an address and its count."""
    logging.disable()
    warnings.simplefilter("ignore")  # a streamed answer is read here without an event loop
    found = {}
    for route, address in _addresses(Ticket.objects.get(id=ticket)).items():
        browser = _signed_in()
        if browser.get(address).status_code == 200:
            with CaptureQueriesContext(connection) as queries:
                b"".join(browser.get(address))
            found[route] = (address, len(queries))
    return found


def of_a_post(channel: int) -> int:
    browser, address = _signed_in(), f"/api/v1/channels/{channel}/messages/"
    for client_id in ("first", "second"):
        body = {"text": "Hello", "to_agent": False, "client_id": client_id}
        with CaptureQueriesContext(connection) as queries:
            assert browser.post(address, body, "application/json").status_code == 201
    return len(queries)


def _signed_in() -> Client:
    browser = Client(SERVER_NAME="127.0.0.1", raise_request_exception=False)
    browser.force_login(Member.objects.get(user__username="owner").user)  # type: ignore[arg-type]
    return browser


def _addresses(ticket: Ticket) -> dict[str, str]:
    known = {
        "channel_id": ticket.channel_id,
        "ticket_id": ticket.id,
        "root_id": ticket.thread_id,
        "message_id": ticket.message_id,
        "member_id": ticket.requester_id,
        "workspace_id": ticket.channel.workspace_id,
        "path": "notes.txt",
    }
    addresses = {}
    for _view, pattern, *_names in extract_views_from_urlpatterns(get_resolver().url_patterns):
        route = simplify_regex(str(pattern)).replace("tickets/<pk>", "tickets/<ticket_id>")
        route = PARAMETER.sub(r"{\1}", route)
        if set(re.findall(r"{(\w+)}", route)) <= known.keys():
            query = QUERIES.get(route.rstrip("/").rpartition("/")[2], "")
            addresses[route] = route.format(**known) + query
    return addresses
