"""Changing a password, and the link with which an admin lets someone choose a new one.

An account can span workspaces, and an admin rules only their own. So nobody may learn or replace
the password of a person who is also somewhere that they are no admin of.
"""

from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.password_validation import validate_password
from django.core import signing
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from channels_app.accounts import credentials
from channels_app.accounts.access import require_admin
from channels_app.accounts.models import Member, User
from channels_app.accounts.signals import administered
from channels_app.text import validate_storable

RESET_LINK_LIFE = timedelta(hours=24)


def set_password(user: User, password: str | None) -> None:
    """Does not save. With None, no password opens the account."""
    if password is not None:
        try:
            validate_storable(password)
            validate_password(password, user)
        except ValidationError as error:
            raise ValidationError({"password": error}) from None
    user.set_password(password)


def change_password(request: HttpRequest, user: User, current_password: str, password: str) -> None:
    if user.has_usable_password():
        try:
            credentials.check_password(request, user.username, current_password)
        except credentials.TooManyAttempts:
            raise
        except ValidationError:
            wrong = _("This is not your current password.")
            raise ValidationError({"current_password": wrong}) from None
        if password == current_password:
            raise ValidationError({"password": _("Choose a password that is new.")})
    _replace_password(user, password, others_had_access=user.password_chosen_by_admin)


def require_own_password(user: User) -> None:
    if user.password_chosen_by_admin:
        raise ValidationError(
            _("An admin chose your password. Change it before you enter another workspace.")
        )


def reset_path(actor: Member, member: Member) -> str:
    """Changes nothing until it is used."""
    token = _reset_signer(_resettable_user(actor, member)).sign(str(actor.id))
    administered.send(Member, actor=actor, event="reset_link_made", name=member.name)
    return reverse("reset_password", args=[member.id, token])


def user_to_reset(member_id: int, token: str) -> User | None:
    """The admin's right is checked again now, for the person may have joined elsewhere since."""
    member = Member.objects.filter(id=member_id).first()
    if not member or not member.user:
        return None
    try:
        actor_id = _reset_signer(member.user).unsign(token, RESET_LINK_LIFE)
        return _resettable_user(Member.objects.get(id=int(actor_id)), member)
    except (signing.BadSignature, PermissionDenied):
        return None


def reset_password(user: User, password: str) -> None:
    _replace_password(user, password, others_had_access=True)


def _replace_password(user: User, password: str, *, others_had_access: bool) -> None:
    set_password(user, password)
    user.password_chosen_by_admin = False
    with transaction.atomic():
        user.save(update_fields=["password", "password_chosen_by_admin"])
        if others_had_access:
            user.tokens.all().delete()
            SocialAccount.objects.filter(user=user).delete()
        credentials.sign_out_everywhere(user)


def _resettable_user(actor: Member, member: Member) -> User:
    require_admin(actor)
    if not member.user or not member.is_active or member.user_id == actor.user_id:
        raise PermissionDenied(_("A reset link can only be made for another active person."))
    ruled = Member.objects.filter(user=actor.user, role=Member.Role.ADMIN, is_active=True)
    if member.user.memberships.exclude(workspace__in=ruled.values("workspace")).exists():
        raise PermissionDenied(
            _(
                "This person is also in a workspace that you are not an admin of. "
                "Ask whoever runs this server to change the password."
            )
        )
    return member.user


def _reset_signer(user: User) -> signing.TimestampSigner:
    """Salted with the present password, so a link works once."""
    return signing.TimestampSigner(salt=f"reset {user.id} {user.password}", sep=".")
