from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from channels_app.accounts import actions, credentials, oidc, passwords
from channels_app.accounts.access import access_user
from channels_app.accounts.forms import PasswordForm, ProfileForm, TokenForm


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = access_user(request)
    form = ProfileForm(request.POST or None, initial=model_to_dict(user))
    if form.is_valid():
        with form.showing_refusal():
            actions.update_profile(user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("account")
    return render(request, "accounts/profile.html", {"form": form})


@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = access_user(request)
    form = PasswordForm(request.POST or None)
    if not user.has_usable_password():
        del form.fields["current_password"]
    if form.is_valid():
        with form.showing_refusal():
            given = form.cleaned_data
            current = given.get("current_password", "")
            passwords.change_password(request, user, current, given["password"])
            auth.login(request, user)
            messages.success(request, _("Changed. Your other devices are signed out."))
            return redirect("password")
    context = {"form": form, "is_connected": oidc.identities_of(user).exists()}
    return render(request, "accounts/password.html", context)


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = access_user(request), None
    form = TokenForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            secret = credentials.issue_token(user, **form.cleaned_data)
            form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-id")}
    return render(request, "accounts/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    credentials.revoke_token(access_user(request), token_id)
    messages.success(request, _("The token no longer works."))
    return redirect("tokens")
