from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views import i18n
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from channels_app.accounts import actions, invites, passwords
from channels_app.accounts.credentials import check_password, recheck_sockets
from channels_app.accounts.forms import NewPasswordForm, SignInForm, SignUpForm
from channels_app.accounts.models import Invite, Member, User


def next_page(request: HttpRequest) -> str:
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_ours else reverse("home")


def welcome(request: HttpRequest, invite: Invite, member: Member) -> HttpResponse:
    assert member.user
    auth.login(request, member.user)
    chosen = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
    if not member.user.language and chosen in dict(settings.LANGUAGES):
        actions.set_language(member.user, chosen)
    for channel in invite.channels_in_order:
        if member.channels.filter(id=channel.id).exists():
            return redirect("channel", channel.id)
    return redirect(reverse("home", query={"workspace": member.workspace_id}))


@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            auth.login(request, check_password(request, **form.cleaned_data))
            return redirect(next_page(request))
    return render(request, "accounts/sign_in.html", {"form": form})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    user = request.user
    auth.logout(request)
    if isinstance(user, User):
        recheck_sockets(user)
    return redirect("sign_in")


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language", "")
    if language not in dict(settings.LANGUAGES):
        return HttpResponseBadRequest()
    if isinstance(request.user, User):
        actions.set_language(request.user, language)
    return i18n.set_language(request)


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    if not (invite := invites.find_invite(code)):
        return _dead_link(request)
    form = SignUpForm(request.POST or None)
    if request.method == "POST" and isinstance(request.user, User):
        with form.showing_refusal():
            return welcome(request, invite, invites.accept_invite(invite, request.user))
    elif form.is_valid():
        with form.showing_refusal():
            return welcome(request, invite, invites.sign_up(invite, **form.cleaned_data))
    return render(request, "accounts/join.html", {"form": form, "invite": invite})


@never_cache
def reset_password(request: HttpRequest, member_id: int, token: str) -> HttpResponse:
    if not (user := passwords.user_to_reset(member_id, token)):
        return _dead_link(request)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            passwords.reset_password(user, **form.cleaned_data)
            auth.logout(request)
            auth.login(request, user)
            return redirect("home")
    return render(request, "accounts/reset.html", {"form": form, "person": user})


def _dead_link(request: HttpRequest) -> HttpResponse:
    reason = _("This link has expired or was withdrawn. Ask an admin for a new one.")
    return render(request, "accounts/dead_end.html", {"reason": reason}, status=404)
