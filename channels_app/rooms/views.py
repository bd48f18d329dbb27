from django.contrib.auth.decorators import login_required
from django.db.models import Case, Count, When
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from channels_app.accounts.access import access_member, visible_members
from channels_app.accounts.directory import find_people
from channels_app.rooms.actions import create_channel, describe_channel, open_direct
from channels_app.rooms.forms import ChannelForm, DescriptionForm, DirectForm
from channels_app.rooms.models import ChannelMember
from channels_app.shell import access_entry, listing_of


@login_required
def home(request: HttpRequest) -> HttpResponse:
    """The channel that this browser was last in, or else the first in the sidebar."""
    listing, last = listing_of(request), request.COOKIES.get("channel")
    entries = [*listing.joined, *listing.direct]
    for entry in sorted(entries, key=lambda each: str(each.channel.id) != last):
        return redirect("channel", entry.channel.id)
    return browse(request) if listing.named else render(request, "rooms/none.html")


@login_required
def browse(request: HttpRequest) -> HttpResponse:
    entries = sorted(
        listing_of(request).named,
        key=lambda each: (each.channel.archived_at is not None, each.title.casefold()),
    )
    seats = ChannelMember.objects.filter(
        channel__workspace=access_member(request).workspace, member__is_active=True
    )
    sizes = dict(seats.values_list("channel").annotate(Count("id")))
    rows = [(each, sizes.get(each.channel.id, 0)) for each in entries]
    return render(request, "rooms/browse.html", {"rows": rows})


@login_required
def new_channel(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    form = ChannelForm(request.POST or None)
    form.fields["name"].widget.attrs["autofocus"] = True
    if form.is_valid():
        with form.showing_refusal():
            return redirect("channel", create_channel(member, **form.cleaned_data).id)
    return render(request, "rooms/new.html", {"form": form})


@login_required
def new_direct(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    people = visible_members(member).exclude(user=None)
    form = DirectForm(people, request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            return redirect("channel", open_direct(member, form.cleaned_data["people"]).id)
    ticked = DirectForm(people, request.POST or request.GET)
    chosen = ticked.cleaned_data["people"] if ticked.is_valid() else people.none()
    oneself_last = Case(When(id=member.id, then=1), default=0)
    others = people.exclude(id__in=chosen).order_by(oneself_last, Lower("user__name"))
    found = find_people(others, request.GET.get("q", ""))
    context = {"form": form, "chosen": chosen, "found": found, "people": [*chosen, *found.people]}
    return render(request, "rooms/direct.html", context)


@login_required
def channel_details(request: HttpRequest, channel_id: int) -> HttpResponse:
    """Its buttons call the REST API."""
    entry = access_entry(request, channel_id)
    channel = entry.channel
    form = DescriptionForm(request.POST or None, initial=vars(channel))
    form.fields["name"].disabled = not entry.may_manage
    if form.is_valid():
        with form.showing_refusal():
            describe_channel(entry.reader, channel, **form.cleaned_data)
            return redirect("channel", channel.id)
    people = visible_members(entry.reader).exclude(user=None).order_by(Lower("user__name"), "id")
    typed = request.GET.get("q", "")
    context = {
        "channel": channel,
        "entry": entry,
        "form": form,
        "inside": find_people(people.filter(channels=channel), typed),
        "outside": find_people(people.exclude(channels=channel), typed),
    }
    return render(request, "rooms/details.html", context)
