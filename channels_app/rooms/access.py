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


def admitted_to(channel: Channel) -> QuerySet[Member]:
    """Everyone but the agent for whom this is among the visible channels."""
    active = Member.objects.filter(
        workspace_id=channel.workspace_id, user__isnull=False, is_active=True
    )
    added = Q(id__in=ChannelMember.objects.filter(channel=channel).values("member"))
    return active.filter(added if channel.private else added | ~Q(role=Member.Role.GUEST))


def people_in(channel: Channel) -> QuerySet[Member]:
    return admitted_to(channel).filter(is_bot=False)


def is_muted(member: Member, channel: Channel) -> bool:
    return ChannelMember.objects.filter(channel=channel, member=member, muted=True).exists()


def may_manage(member: Member, channel: Channel) -> bool:
    """Rename, archive, remove people. A private channel may hold neither admin nor creator."""
    if member.is_guest or channel.is_direct:
        return False
    return member.is_admin or channel.private or channel.creator_id == member.id


def refuse_if_archived(actor: Member, channel: Channel) -> None:
    """The agent may still end what it has begun."""
    if channel.archived_at and actor.user_id:
        raise ValidationError(_("This channel is archived. Restore it first."), code="archived")
