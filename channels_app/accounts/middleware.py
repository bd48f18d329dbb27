from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import translation

from channels_app.accounts import whereabouts
from channels_app.accounts.access import member_of

View = Callable[[HttpRequest], HttpResponse]


def member_language(get_response: View) -> View:
    """Once signed in, a person's own language comes before their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if member := member_of(request):
            translation.activate(member.language)
        return get_response(request)

    return middleware


def keep_workspace(get_response: View) -> View:
    """A redirect drops `?workspace=`. After that the open page keeps the cookie current."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_dropped = "workspace" in request.GET and isinstance(response, HttpResponseRedirect)
        if is_dropped and (member := member_of(request)):
            response.set_cookie(whereabouts.COOKIE, str(member.workspace_id), samesite="Lax")
        return response

    return middleware
