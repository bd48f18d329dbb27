from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views import i18n
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from channels_app.accounts import actions
from channels_app.accounts.access import access_member, member_of, visible_members
from channels_app.accounts.credentials import check_password
from channels_app.accounts.forms import MemberForm, SignInForm
from channels_app.accounts.models import User
from channels_app.live import hints


@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            auth.login(request, check_password(request, **form.cleaned_data))
            wanted = request.GET.get("next", "")
            is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
            return redirect(wanted if is_ours else "home")
    return render(request, "accounts/sign_in.html", {"form": form})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    auth.logout(request)
    if member:
        hints.access_changed(member.workspace_id)
    return redirect("sign_in")


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    language = request.POST.get("language", "")
    if language not in dict(settings.LANGUAGES):
        return HttpResponseBadRequest()
    if isinstance(request.user, User):
        actions.set_language(request.user, language)
    return i18n.set_language(request)


@login_required
def members(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            added = actions.add_member(member, **form.cleaned_data)
            messages.success(request, _("%(name)s can sign in now.") % {"name": added.name})
            return redirect("members")
    context = {"form": form, "people": visible_members(member).order_by("is_bot", "id")}
    return render(request, "accounts/members.html", context)
