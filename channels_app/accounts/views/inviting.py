from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from channels_app.accounts import invites
from channels_app.accounts.access import access_member, require_admin
from channels_app.accounts.addresses import Link, link_to
from channels_app.accounts.forms import InviteForm, TeamsForm
from channels_app.accounts.models import Invite
from channels_app.accounts.teams import set_up_teams


@login_required
def invite_list(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    context = {
        "invites": invites.open_invites(member),
        "has_teams": invites.team_invites(member).exists,
    }
    form = InviteForm(request.POST or None, channels=invites.channels_to_offer(member))
    if form.is_valid():
        with form.showing_refusal():
            return redirect("invite", invites.create_invite(member, **form.cleaned_data).id)
    return render(request, "accounts/invites.html", {**context, "form": form})


@login_required
@never_cache
def invite(request: HttpRequest, invite_id: int) -> HttpResponse:
    member = access_member(request)
    invite = invites.access_invite(member, invite_id)
    if request.method == "POST":
        invites.revoke_invite(member, invite.id)
        messages.success(request, _("The link no longer works."))
        return redirect("invites")
    context = {"invite": invite, "link": _link(request, invite)}
    return render(request, "accounts/invite.html", context)


@login_required
def teams(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    require_admin(member)
    public = invites.channels_to_offer(member).filter(private=False)
    talk = [each.id for each in public if not each.is_work]
    form = TeamsForm(request.POST or None, channels=public, initial={"channels": talk[:1]})
    if form.is_valid():
        with form.showing_refusal():
            set_up_teams(member, **form.cleaned_data)
            return redirect("team_codes")
    return render(request, "accounts/teams.html", {"form": form})


@login_required
@never_cache
def team_codes(request: HttpRequest) -> HttpResponse:
    found = invites.team_invites(access_member(request))
    codes = [(each, _link(request, each)) for each in found]
    return render(request, "accounts/team_codes.html", {"codes": codes})


def _link(request: HttpRequest, invite: Invite) -> Link:
    return link_to(request, reverse("join", args=[invite.code]))
