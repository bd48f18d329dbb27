from collections.abc import Collection

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.access import visible_members
from channels_app.accounts.models import Member
from channels_app.live import hints
from channels_app.messages.events import lock_channel
from channels_app.messages.models import ThreadFollower
from channels_app.rooms.access import may_manage, refuse_if_archived
from channels_app.rooms.models import Channel, ChannelMember
from channels_app.text import validate_storable

MAX_PEOPLE_IN_DIRECT = 9


@transaction.atomic
def create_channel(
    actor: Member, name: str, kind: str, private: bool = False, topic: str = ""
) -> Channel:
    if actor.is_guest:
        raise PermissionDenied(_("Guests cannot create channels. Ask a member to do it."))
    if kind == Channel.Kind.DIRECT:
        raise ValidationError({"kind": _("Choose work or talk.")})
    channel = Channel(workspace=actor.workspace, kind=kind, private=private, creator=actor)
    _describe(channel, name, topic)
    ChannelMember.objects.create(channel=channel, member=actor)
    hints.seat_changed(actor.id)
    return channel


@transaction.atomic
def open_direct(actor: Member, others: Collection[Member]) -> Channel:
    """The conversation of exactly these people, made if they have none. Alone, it is a notepad."""
    people = sorted({actor, *others}, key=lambda each: each.id)
    if len(people) > MAX_PEOPLE_IN_DIRECT:
        raise ValidationError(
            _("A direct message is for %(limit)s people at most. Make a private channel instead."),
            params={"limit": MAX_PEOPLE_IN_DIRECT},
        )
    ids = [each.id for each in people]
    if visible_members(actor).filter(id__in=ids).exclude(user=None).count() < len(ids):
        raise Http404
    channel, is_new = Channel.objects.get_or_create(
        workspace_id=actor.workspace_id,
        kind=Channel.Kind.DIRECT,
        direct_key=",".join(map(str, ids)),
        defaults={"name": ", ".join(each.name for each in people)[:80], "private": True},
    )
    if is_new:
        channel.members.add(*people)
        for member_id in ids:
            hints.seat_changed(member_id)
    return channel


@transaction.atomic
def describe_channel(
    actor: Member, channel: Channel, *, name: str | None = None, topic: str | None = None
) -> None:
    locked = lock_channel(channel.id, actor)
    refuse_if_archived(actor, locked)
    if name not in (None, locked.name):
        _require_manager(actor, locked)
    if actor.is_guest:
        raise PermissionDenied(_("Guests cannot change a channel. Ask a member to do it."))
    _describe(
        locked, locked.name if name is None else name, locked.topic if topic is None else topic
    )


@transaction.atomic
def set_archived(actor: Member, channel: Channel, archived: bool) -> None:
    locked = lock_channel(channel.id, actor)
    _require_manager(actor, locked)
    locked.archived_at = (locked.archived_at or timezone.now()) if archived else None
    locked.save(update_fields=["archived_at"])
    hints.channels_changed(channel.workspace_id)


@transaction.atomic
def add_to_channel(actor: Member, channel: Channel, member: Member) -> None:
    """Adding oneself is joining. What was said before counts as read."""
    locked = lock_channel(channel.id, actor)
    if actor.is_guest:
        raise PermissionDenied(_("Guests cannot add people. Ask a member to do it."))
    if member.workspace_id != channel.workspace_id:
        raise Http404
    _refuse_if_direct(locked)
    _seat(member, locked)


@transaction.atomic
def remove_from_channel(actor: Member, channel: Channel, member: Member) -> None:
    """Removing oneself is leaving."""
    locked = lock_channel(channel.id, actor)
    _refuse_if_direct(locked)
    if member != actor:
        _require_manager(actor, locked)
        # Else a team could shut out its organiser, and with them end its own invite link.
        if member.is_admin and member.id == locked.creator_id and not actor.is_admin:
            raise PermissionDenied(_("Only an admin can remove the admin who made this channel."))
    staying = locked.members.exclude(id=member.id).exclude(user=None)
    if locked.private and not locked.archived_at and not staying.exists():
        raise ValidationError(_("Nobody else is in this private channel. Archive it instead."))
    ChannelMember.objects.filter(channel=locked, member=member).delete()
    ThreadFollower.objects.filter(root__channel=locked, member=member).delete()
    hints.seat_changed(member.id)


@transaction.atomic
def set_muted(member: Member, channel: Channel, muted: bool) -> None:
    place = _seat(member, lock_channel(channel.id, member))
    place.muted = muted
    place.save(update_fields=["muted"])


def set_agent_working(channel_id: int, working: bool) -> None:
    if Channel.objects.filter(id=channel_id, agent_working=not working).update(
        agent_working=working
    ):
        hints.channel_changed(channel_id)


def _seat(member: Member, locked: Channel) -> ChannelMember:
    hints.seat_changed(member.id)
    return ChannelMember.objects.get_or_create(
        channel=locked, member=member, defaults={"read_seq": locked.last_seq}
    )[0]


def _describe(channel: Channel, name: str, topic: str) -> None:
    validate_storable(name + topic)
    channel.name = " ".join(name.strip().removeprefix("#").split())
    channel.topic = " ".join(topic.split())
    channel.clean_fields(exclude=["workspace", "creator"])
    try:
        with transaction.atomic():
            channel.save()
    except IntegrityError:
        taken = _("A channel with this name already exists. Choose another name.")
        raise ValidationError({"name": taken}) from None
    hints.channels_changed(channel.workspace_id)


def _require_manager(actor: Member, channel: Channel) -> None:
    if channel.is_direct:
        raise ValidationError(_("A direct message cannot be renamed or archived. Mute it instead."))
    if not may_manage(actor, channel):
        raise PermissionDenied(_("Only an admin or the channel’s creator can do this."))


def _refuse_if_direct(channel: Channel) -> None:
    if channel.is_direct:
        raise ValidationError(_("The people in a direct message cannot change. Start a new one."))
