from enum import Enum, auto

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.compiled import Select
from channels_app.rooms.models import Channel, ChannelMember


class Reach(Enum):
    """Which of their workspace's channels a member may read and post in."""

    ALL = auto()
    PUBLIC_AND_ADDED = auto()
    ADDED = auto()


def reach_of(member: Member) -> Reach:
    if member.user_id is None:
        return Reach.ALL
    return Reach.ADDED if member.is_guest else Reach.PUBLIC_AND_ADDED


def channels_within(reach: Reach, workspace_id: int, member_id: int) -> QuerySet[Channel]:
    channels = Channel.objects.filter(workspace_id=workspace_id).order_by("id")
    if reach is Reach.ALL:
        return channels
    added = Q(id__in=ChannelMember.objects.filter(member_id=member_id).values("channel"))
    return channels.filter(added if reach is Reach.ADDED else added | Q(private=False))


def visible_channels(member: Member) -> QuerySet[Channel]:
    """Where a member may read and post. The agent may do so anywhere in its workspace."""
    return channels_within(reach_of(member), member.workspace_id, member.id)


def access_channel(member: Member, channel_id: int, *, lock: bool = False) -> Channel:
    who = {"workspace_id": member.workspace_id, "member_id": member.id}
    for channel in _visible_channel(reach_of(member), lock, channel_id=channel_id, **who):
        return channel
    raise Http404


@Select
def _visible_channel(
    reach: Reach, lock: bool, *, workspace_id: int, member_id: int, channel_id: int
) -> QuerySet[Channel]:
    found = channels_within(reach, workspace_id, member_id).filter(id=channel_id)
    return found.select_for_update(no_key=True) if lock else found


def admitted_to(channel: Channel) -> QuerySet[Member]:
    """Everyone but the agent for whom this is among the visible channels."""
    return _admitted(channel.private, channel.workspace_id, channel.id)


def ids_admitted_to(channel: Channel) -> set[int]:
    ids = _admitted_ids(channel.private, workspace_id=channel.workspace_id, channel_id=channel.id)
    return set(ids)


@Select
def _admitted_ids(private: bool, *, workspace_id: int, channel_id: int) -> QuerySet[Member, int]:
    return _admitted(private, workspace_id, channel_id).values_list("id", flat=True)


def _admitted(private: bool, workspace_id: int, channel_id: int) -> QuerySet[Member]:
    active = Member.objects.filter(workspace_id=workspace_id, user__isnull=False, is_active=True)
    added = Q(id__in=ChannelMember.objects.filter(channel_id=channel_id).values("member"))
    return active.filter(added if private else added | ~Q(role=Member.Role.GUEST))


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
