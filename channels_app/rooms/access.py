from django.db.models import Q, QuerySet
from django.http import Http404

from channels_app.accounts.models import Member
from channels_app.rooms.models import Channel, ChannelMember


def visible_channels(member: Member) -> QuerySet[Channel]:
    """Where a member may read and post. The agent may do so anywhere in its workspace."""
    channels = Channel.objects.filter(workspace_id=member.workspace_id).order_by("id")
    if member.user_id is None:
        return channels
    added = Q(id__in=ChannelMember.objects.filter(member=member).values("channel"))
    return channels.filter(added if member.is_guest else added | Q(private=False))


def access_channel(member: Member, channel_id: int) -> Channel:
    if channel := visible_channels(member).filter(id=channel_id).first():
        return channel
    raise Http404


def people_in(channel: Channel) -> QuerySet[Member]:
    """Everyone for whom this is among the visible channels."""
    people = Member.objects.filter(workspace_id=channel.workspace_id, is_bot=False)
    added = Q(id__in=ChannelMember.objects.filter(channel=channel).values("member"))
    return people.filter(added if channel.private else added | ~Q(role=Member.Role.GUEST))
