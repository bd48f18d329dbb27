from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import translation

from channels_app.accounts.access import member_of

View = Callable[[HttpRequest], HttpResponse]


def member_language(get_response: View) -> View:
    """Once signed in, a person's own language comes before their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if member := member_of(request):
            translation.activate(member.language)
        return get_response(request)

    return middleware
