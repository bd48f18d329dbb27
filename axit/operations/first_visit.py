"""The links that the terminal prints. Whoever can read the terminal may become the first admin."""

from functools import cache, partial

from django.contrib import auth
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import get_language
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from axit.operations.setup import SetupForm
from channels_app.accounts.middleware import View
from channels_app.accounts.models import User, Workspace


def link(name: str) -> str:
    return reverse(name, args=[_token(name)])


def is_set_up() -> bool:
    return Workspace.objects.exists()


@never_cache
@sensitive_post_parameters("api_key", "password")
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if is_set_up() or not constant_time_compare(token, _token("setup")):
        return redirect("sign_in")
    form = SetupForm(request.POST or None, initial={"language": get_language()})
    if admin := form.set_up():
        auth.login(request, admin.user)
        return redirect("home")
    return render(request, "setup/setup.html", {"form": form})


def enter_demo(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, _token("enter_demo")):
        raise Http404
    visitor = get_object_or_404(
        User, memberships__workspace__demo=True, memberships__role="admin", username="demo"
    )
    auth.login(request, visitor)
    return redirect("home")


def ask_for_setup(get_response: View) -> View:
    """Before there is anyone to sign in as, the sign-in page says where the link is."""
    sign_in = cache(partial(reverse, "sign_in"))

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == sign_in() and not is_set_up():
            return render(request, "setup/link_needed.html")
        return get_response(request)

    return middleware


def _token(name: str) -> str:
    return salted_hmac("first visit", name, algorithm="sha256").hexdigest()[:32]
