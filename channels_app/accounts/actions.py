from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from channels_app.accounts.models import AGENT_NAME, Member, User, Workspace
from channels_app.text import validate_storable


def create_user(username: str, password: str, name: str = "") -> User:
    """Raises a ValidationError keyed by the argument at fault."""
    validate_storable(username + password + name)
    user = User(username=User.normalize_username(username.strip()), name=name.strip())
    user.clean_fields(exclude=["password"])
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error}) from None
    taken = ValidationError({"username": _("This username is taken. Choose another.")})
    if user.username.upper() == AGENT_NAME:
        raise taken
    user.set_password(password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise taken from None
    return user


@transaction.atomic
def create_workspace(name: str, language: str, admin: User, *, demo: bool = False) -> Member:
    """Return the admin's membership."""
    validate_storable(name)
    workspace = Workspace(name=name.strip(), language=language, demo=demo)
    workspace.clean_fields()
    workspace.save()
    Member.objects.create(workspace=workspace, is_bot=True)
    return Member.objects.create(workspace=workspace, user=admin, role=Member.Role.ADMIN)


@transaction.atomic
def add_member(actor: Member, username: str, password: str, role: str, name: str = "") -> Member:
    if not actor.is_admin:
        raise PermissionDenied(_("Only an admin can add people. Ask one to do it."))
    member = Member(workspace=actor.workspace, role=role)
    member.clean_fields(exclude=["user", "workspace"])
    member.user = create_user(username, password, name)
    member.save()
    return member


def set_language(user: User, language: str) -> None:
    user.language = User._meta.get_field("language").clean(language, user)
    user.save(update_fields=["language"])
