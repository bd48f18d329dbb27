from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from channels_app.accounts import actions, invites, passwords
from channels_app.accounts.access import (
    access_member,
    known_members,
    require_admin,
    visible_members,
)
from channels_app.accounts.addresses import link_to
from channels_app.accounts.directory import find_people
from channels_app.accounts.forms import MemberForm, StandingForm, WorkspaceForm


@login_required
def members(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            added = actions.add_member(member, **form.cleaned_data)
            messages.success(request, _("%(name)s can sign in now.") % {"name": added.name})
            return redirect("members")
    people = known_members(member) if member.is_admin else visible_members(member)
    in_order = people.order_by("-is_active", "is_bot", Lower("user__name"), "id")
    found = find_people(in_order, request.GET.get("q", ""))
    return render(request, "accounts/members.html", {"form": form, "found": found})


@login_required
def profile(request: HttpRequest, member_id: int) -> HttpResponse:
    member = access_member(request)
    person = get_object_or_404(known_members(member), id=member_id)
    form = StandingForm(request.POST or None, initial={"role": person.role})
    if form.is_valid():
        with form.showing_refusal():
            role, is_active = form.cleaned_data["role"], form.cleaned_data["is_active"]
            actions.update_member(member, person, role=role, is_active=is_active)
            messages.success(request, _("Saved."))
            return redirect("member", person.id)
        person.refresh_from_db()
    has_invites = member.is_admin and invites.open_invites(member).exists
    context = {"person": person, "form": form, "has_invites": has_invites}
    return render(request, "accounts/member.html", context)


@login_required
@require_POST
def reset_link(request: HttpRequest, member_id: int) -> HttpResponse:
    member = access_member(request)
    person = get_object_or_404(known_members(member), id=member_id)
    try:
        link = link_to(request, passwords.reset_path(member, person))
    except PermissionDenied as refusal:
        context = {"person": person, "reason": refusal}
        return render(request, "accounts/reset_link.html", context, status=403)
    return render(request, "accounts/reset_link.html", {"person": person, "link": link})


@login_required
def workspace(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    require_admin(member)
    form = WorkspaceForm(request.POST or None, initial=vars(member.workspace))
    if form.is_valid():
        with form.showing_refusal():
            actions.update_workspace(member, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("workspace")
    return render(request, "accounts/workspace.html", {"form": form})


@login_required
def new_workspace(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    require_admin(member)
    form = WorkspaceForm(request.POST or None, initial={"language": member.language})
    if form.is_valid():
        with form.showing_refusal():
            admin = actions.start_another_workspace(member, **form.cleaned_data)
            return redirect(reverse("home", query={"workspace": admin.workspace_id}))
    return render(request, "accounts/workspace.html", {"form": form, "is_new": True})
