"""Signing in through an OpenID Connect provider. django-allauth speaks the protocol.

The provider says who someone is. Only an invite makes them a member, and only they, signed in,
can tie that identity to an account: a matching name or mail address proves nothing.
"""

import re
from contextlib import suppress
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.contrib import auth, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from requests import RequestException

from channels_app.accounts import invites
from channels_app.accounts.models import Invite, Member, User
from channels_app.accounts.views.entering import next_page, welcome

PROVIDER = "oidc"


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    intent = {"invite": request.POST.get("invite", ""), "connect_to": request.user.pk}
    provider = get_adapter().get_provider(request, PROVIDER)
    try:
        onward: str = provider.redirect(request, "login", next_page(request), data=intent).url
    except RequestException:
        return _refusal(request, _("The sign-in service cannot be reached. Try again later."))
    # Not a redirect: the content security policy lets no form lead to another site.
    response = render(request, "accounts/leaving.html", {"onward": onward})
    response["Refresh"] = f"0; url={onward}"
    return response


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> Any:
        name = data.get("username") or data.get("email") or ""
        sociallogin.user.username = re.sub(r"[^\w.-]", "", str(name).partition("@")[0])[:40]
        sociallogin.user.name = str(data.get("name") or "")[:80]
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        try:
            response = _arrive(request, sociallogin)
        except PermissionDenied as refusal:
            response = _refusal(request, str(refusal))
        except ValidationError as refusal:
            response = _refusal(request, " ".join(refusal.messages))
        raise ImmediateHttpResponse(response)

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        raise ImmediateHttpResponse(_refusal(request, _("Signing in did not finish. Try again.")))


def identities_of(user: User) -> Any:
    return SocialAccount.objects.filter(provider=settings.OIDC_ISSUER, user=user)


@transaction.atomic
def _arrive(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    # Under the issuer, since another provider may give the same subject to another person.
    identity = {"provider": settings.OIDC_ISSUER, "uid": login.account.uid}
    known = SocialAccount.objects.filter(**identity).first()
    intent = login.state["data"]

    if intent["connect_to"] and intent["connect_to"] == request.user.pk:
        if known and known.user != request.user:
            raise PermissionDenied(_("That identity belongs to another account here."))
        SocialAccount.objects.get_or_create(**identity, user=request.user)
        messages.success(request, _("Connected. You can sign in that way from now on."))
        return redirect("password")

    invite = invites.find_invite(intent["invite"])
    if known and not known.user.is_active:
        raise PermissionDenied(_("You were deactivated here. Ask an admin to let you back in."))
    if known and not invite:
        auth.login(request, known.user)
        return redirect(login.state.get("next") or "home")
    if not invite:
        raise PermissionDenied(_("You have no account here yet. Ask an admin for an invite link."))
    user = known.user if known else _sign_up(invite, login.user).user
    assert user
    SocialAccount.objects.get_or_create(**identity, user=user)
    return welcome(request, invite, invites.accept_invite(invite, user))


def _sign_up(invite: Invite, claimed: User) -> Member:
    with suppress(ValidationError):
        return invites.sign_up(invite, claimed.username, None, claimed.name)
    unique = f"{claimed.username or 'user'}-{get_random_string(6, '0123456789')}"
    return invites.sign_up(invite, unique, None, claimed.name)


def _refusal(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "accounts/dead_end.html", {"reason": reason}, status=403)
