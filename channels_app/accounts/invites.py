import secrets
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from channels_app.accounts.access import require_admin
from channels_app.accounts.actions import create_user
from channels_app.accounts.models import Invite, Member, User
from channels_app.accounts.passwords import require_own_password
from channels_app.accounts.signals import administered
from channels_app.rooms.access import visible_channels
from channels_app.rooms.actions import add_to_channel
from channels_app.rooms.models import Channel

DEFAULT_DAYS = 7
MAX_DAYS = 365


def channels_to_offer(actor: Member) -> QuerySet[Channel]:
    return visible_channels(actor).filter(archived_at=None).exclude(kind=Channel.Kind.DIRECT)


def open_invites(actor: Member) -> QuerySet[Invite]:
    """Without those that lead into a private channel which is closed to this admin."""
    require_admin(actor)
    closed = actor.workspace.channels.exclude(id__in=visible_channels(actor))
    invites = Invite.objects.filter(workspace=actor.workspace, expires_at__gt=Now())
    return invites.exclude(channels__in=closed).prefetch_related("channels").order_by("-id")


def team_invites(actor: Member) -> QuerySet[Invite]:
    """Those into a private channel. They go on paper, so none that makes an admin is among them."""
    found = open_invites(actor).filter(channels__private=True).exclude(role=Member.Role.ADMIN)
    return found.distinct().order_by("id")


def create_invite(
    actor: Member, role: str, days: int = DEFAULT_DAYS, channels: Collection[int] = ()
) -> Invite:
    require_admin(actor)
    if not 1 <= days <= MAX_DAYS:
        reason = _("An invite can last from 1 to %(limit)s days.") % {"limit": MAX_DAYS}
        raise ValidationError({"days": reason})
    if set(channels) - set(channels_to_offer(actor).values_list("id", flat=True)):
        raise ValidationError({"channels": _("Choose among the channels that you can see.")})
    invite = Invite(
        workspace=actor.workspace,
        created_by=actor,
        code=secrets.token_urlsafe(16),
        role=role,
        expires_at=timezone.now() + timedelta(days=days),
    )
    invite.clean_fields()
    with transaction.atomic():
        invite.save()
        invite.channels.set(channels)
        administered.send(Member, actor=actor, event="invite_created", role=role)
    return invite


@transaction.atomic
def revoke_invite(actor: Member, invite_id: int) -> None:
    invite = access_invite(actor, invite_id)
    invite.delete()
    administered.send(Member, actor=actor, event="invite_revoked", role=invite.role)


def access_invite(actor: Member, invite_id: int) -> Invite:
    if actor.is_admin and (invite := open_invites(actor).filter(id=invite_id).first()):
        return invite
    raise Http404


def find_invite(code: str) -> Invite | None:
    if not code.isprintable():
        return None
    return Invite.objects.filter(code=code, expires_at__gt=Now()).first()


def sign_up(invite: Invite, username: str, password: str | None, name: str = "") -> Member:
    # Hashing a password is slow, and must not hold the database while a room full of people joins.
    user = create_user(username, password, name)
    try:
        return accept_invite(invite, user)
    except Exception:
        user.delete()
        raise


@transaction.atomic
def accept_invite(invite: Invite, user: User) -> Member:
    """Someone who is a member already gains the channels and keeps their role."""
    member, is_new = Member.objects.get_or_create(
        workspace=invite.workspace, user=user, defaults={"role": invite.role}
    )
    if not member.is_active:
        raise PermissionDenied(_("You were deactivated here. Ask an admin to let you back in."))
    if is_new:
        require_own_password(user)
    if not Invite.objects.filter(id=invite.id).update(uses=F("uses") + int(is_new)):
        raise Http404
    for channel in channels_to_offer(invite.created_by).filter(id__in=invite.channels.all()):
        add_to_channel(invite.created_by, channel, member)
    if is_new:
        administered.send(Member, actor=member, event="invite_accepted", role=member.role)
    return member
