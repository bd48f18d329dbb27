from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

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
    people = Member.objects.filter(workspace_id=channel.workspace_id, is_bot=False, is_active=True)
    added = Q(id__in=ChannelMember.objects.filter(channel=channel).values("member"))
    return people.filter(added if channel.private else added | ~Q(role=Member.Role.GUEST))


def joined_channels(member: Member) -> QuerySet[Channel]:
    return visible_channels(member).filter(members=member, archived_at=None)


def muters_of(channel: Channel) -> QuerySet[Member]:
    muted = ChannelMember.objects.filter(channel=channel, muted=True)
    return Member.objects.filter(id__in=muted.values("member"))


def is_muted(member: Member, channel: Channel) -> bool:
    return muters_of(channel).filter(id=member.id).exists()


def may_manage(member: Member, channel: Channel) -> bool:
    """Rename, archive, remove people. A private channel may hold neither admin nor creator."""
    if member.is_guest or channel.is_direct:
        return False
    return member.is_admin or channel.private or channel.creator_id == member.id


def refuse_if_archived(actor: Member, channel: Channel) -> None:
    """The agent may still end what it has begun."""
    if channel.archived_at and actor.user_id:
        raise ValidationError(_("This channel is archived. Restore it first."), code="archived")
