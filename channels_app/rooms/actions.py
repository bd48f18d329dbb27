from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.http import Http404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.live import hints
from channels_app.rooms.access import access_channel
from channels_app.rooms.models import Channel, ChannelMember
from channels_app.text import validate_storable


def create_channel(actor: Member, name: str, kind: str, private: bool = False) -> Channel:
    if actor.is_guest:
        raise PermissionDenied(_("Guests cannot create channels. Ask a member to do it."))
    validate_storable(name)
    name = " ".join(name.strip().removeprefix("#").split())
    channel = Channel(workspace=actor.workspace, name=name, kind=kind, private=private)
    channel.clean_fields(exclude=["workspace"])
    try:
        with transaction.atomic():
            channel.save()
            ChannelMember.objects.create(channel=channel, member=actor)
    except IntegrityError:
        taken = _("A channel with this name already exists. Choose another name.")
        raise ValidationError({"name": taken}) from None
    hints.access_changed(channel.workspace_id)
    return channel


def add_to_channel(actor: Member, channel: Channel, member: Member) -> None:
    access_channel(actor, channel.id)
    if actor.is_guest:
        raise PermissionDenied(_("Guests cannot add people. Ask a member to do it."))
    if member.workspace_id != channel.workspace_id:
        raise Http404
    ChannelMember.objects.get_or_create(channel=channel, member=member)
    hints.access_changed(channel.workspace_id)


def set_agent_working(channel_id: int, working: bool) -> None:
    if Channel.objects.filter(id=channel_id, agent_working=not working).update(
        agent_working=working
    ):
        hints.channel_changed(channel_id)
