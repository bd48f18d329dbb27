import re
from functools import cache, partial
from zoneinfo import available_timezones

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from channels_app.accounts.access import memberships_of, require_admin
from channels_app.accounts.credentials import sign_out_everywhere
from channels_app.accounts.models import AGENT_NAME, Member, User, Workspace
from channels_app.accounts.passwords import require_own_password, set_password
from channels_app.accounts.signals import administered, deactivated
from channels_app.live import hints
from channels_app.text import validate_storable


def create_user(username: str, password: str | None, name: str = "") -> User:
    """Raises a ValidationError keyed by the argument at fault."""
    validate_storable(username + name)
    user = User(username=User.normalize_username(username.strip()), name=name.strip())
    if not re.fullmatch(UnicodeUsernameValidator.regex, user.username):
        advice = _("Use letters, digits and . _ - + @ only, with no spaces.")
        raise ValidationError({"username": advice})
    user.clean_fields(exclude=["password"])
    taken = ValidationError({"username": _("This username is taken. Choose another.")})
    if user.username.upper() == AGENT_NAME:
        raise taken
    set_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise taken from None
    return user


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def update_profile(user: User, **changes: str) -> None:
    """Any of `name`, `title`, `language` and `time_zone`."""
    for field, value in changes.items():
        validate_storable(value)
        setattr(user, field, " ".join(value.split()))
    user.clean_fields(exclude=["password"])
    if user.time_zone and user.time_zone not in time_zones():
        raise ValidationError({"time_zone": _("Choose a time zone such as Asia/Seoul.")})
    user.save(update_fields=list(changes))


def set_language(user: User, language: str) -> None:
    update_profile(user, language=language)


@transaction.atomic
def create_workspace(name: str, language: str, admin: User, *, demo: bool = False) -> Member:
    """Return the admin's membership."""
    workspace = Workspace(demo=demo)
    _save_workspace(workspace, name, language)
    Member.objects.create(workspace=workspace, is_bot=True)
    return Member.objects.create(workspace=workspace, user=admin, role=Member.Role.ADMIN)


def start_another_workspace(actor: Member, name: str, language: str) -> Member:
    require_admin(actor)
    assert actor.user
    require_own_password(actor.user)
    return create_workspace(name, language, actor.user)


def update_workspace(actor: Member, name: str, language: str) -> None:
    require_admin(actor)
    _save_workspace(actor.workspace, name, language)


def _save_workspace(workspace: Workspace, name: str, language: str) -> None:
    validate_storable(name)
    workspace.name, workspace.language = name.strip(), language
    workspace.clean_fields()
    workspace.save()


def add_member(actor: Member, username: str, password: str, role: str, name: str = "") -> Member:
    require_admin(actor)
    member = Member(workspace=actor.workspace, role=role)
    member.clean_fields(exclude=["user", "workspace"])
    with transaction.atomic():
        member.user = user = create_user(username, password, name)
        user.password_chosen_by_admin = True
        user.save(update_fields=["password_chosen_by_admin"])
        member.save()
        administered.send(Member, actor=actor, event="member_added", name=member.name, role=role)
    return member


@transaction.atomic
def update_member(
    actor: Member, member: Member, *, role: str | None = None, is_active: bool | None = None
) -> None:
    # One at a time, or two admins could each demote the other.
    Workspace.objects.select_for_update(no_key=True).get(id=actor.workspace_id)
    require_admin(Member.objects.get(id=actor.id))
    member.refresh_from_db()
    if member.user is None or member.workspace_id != actor.workspace_id:
        raise PermissionDenied(_("Only people can be changed here."))
    old_role, was_active = member.role, member.is_active
    member.role = member.role if role is None else role
    member.is_active = member.is_active if is_active is None else is_active
    member.clean_fields(exclude=["user", "workspace"])
    member.save(update_fields=["role", "is_active"])

    admins = actor.workspace.members.filter(role=Member.Role.ADMIN, is_active=True)
    if not admins.exists():
        raise ValidationError(_("A workspace needs an admin. Make someone else one first."))
    member.invites.exclude(created_by__in=admins).delete()
    _follow_memberships(member.user)
    announce = partial(administered.send, Member, actor=actor, name=member.name)
    if member.role != old_role:
        announce(event="role_changed", role=member.role)
    if member.is_active != was_active:
        announce(event="member_reactivated" if member.is_active else "member_deactivated")
    if was_active and not member.is_active:
        deactivated.send(Member, actor=actor, member=member)
    hints.seat_changed(member.id)


def _follow_memberships(user: User) -> None:
    """Whoever has no workspace left is signed out for good: reactivating revives no token."""
    user.is_active = memberships_of(user).exists()
    user.save(update_fields=["is_active"])
    if not user.is_active:
        user.tokens.all().delete()
        sign_out_everywhere(user)
