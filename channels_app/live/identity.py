"""Who is behind a socket. Asked again while it is open, so that signing out ends it."""

from collections.abc import Mapping
from importlib import import_module
from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from channels_app.accounts.access import find_member
from channels_app.accounts.models import Member
from channels_app.api.authentication import HashedTokenAuthentication


def handshake_of(scope: Mapping[str, Any]) -> ASGIRequest:
    return ASGIRequest({**scope, "method": "GET"}, BytesIO())


def uses_token(handshake: ASGIRequest) -> bool:
    return handshake.headers.get("Authorization", "").lower().startswith("token ")


def identify(handshake: ASGIRequest) -> Member | None:
    workspace = handshake.GET.get("workspace")
    if uses_token(handshake):
        try:
            found = HashedTokenAuthentication().authenticate(Request(handshake))
        except AuthenticationFailed:
            return None
        return find_member(found[0], workspace) if found else None
    if not _comes_from_our_page(handshake):
        return None
    key = handshake.COOKIES.get(settings.SESSION_COOKIE_NAME)
    handshake.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    return find_member(get_user(handshake), workspace)


def _comes_from_our_page(handshake: ASGIRequest) -> bool:
    """A browser sends cookies along with a socket that any site opens."""
    origin = handshake.headers.get("Origin", "")
    same_host = origin.partition("://")[2] == handshake.headers.get("Host")
    return same_host or origin in settings.CSRF_TRUSTED_ORIGINS
