from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from channels_app.accounts.access import access_colleague, access_member, visible_members
from channels_app.rooms.access import access_channel, people_in, visible_channels
from channels_app.rooms.actions import add_to_channel, create_channel
from channels_app.rooms.forms import AddPersonForm, ChannelForm


@login_required
def home(request: HttpRequest) -> HttpResponse:
    if first := visible_channels(access_member(request)).first():
        return redirect("channel", first.id)
    return render(request, "rooms/none.html")


@login_required
def new_channel(request: HttpRequest) -> HttpResponse:
    member = access_member(request)
    form = ChannelForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            return redirect("channel", create_channel(member, **form.cleaned_data).id)
    return render(request, "rooms/new.html", {"form": form})


@login_required
def channel_people(request: HttpRequest, channel_id: int) -> HttpResponse:
    member = access_member(request)
    channel = access_channel(member, channel_id)
    form = AddPersonForm(request.POST or None)
    if form.is_valid():
        add_to_channel(member, channel, access_colleague(member, form.cleaned_data["member"]))
        return redirect("channel_people", channel.id)
    people = visible_members(member).filter(is_bot=False).order_by("id")
    inside = people_in(channel)
    context = {
        "channel": channel,
        "inside": people.filter(id__in=inside),
        "outside": people.exclude(id__in=inside),
    }
    return render(request, "rooms/people.html", context)
