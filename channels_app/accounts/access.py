from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member, User
from channels_app.accounts.whereabouts import likely_workspaces
from channels_app.compiled import Select


def agent_of(workspace_id: int) -> Member:
    return _agent.one(workspace_id=workspace_id)


@Select
def _agent(*, workspace_id: int) -> QuerySet[Member]:
    return Member.objects.filter(workspace_id=workspace_id, user=None)


def memberships_of(user: User | AnonymousUser) -> QuerySet[Member]:
    return _active(user_id=user.id) if isinstance(user, User) else Member.objects.none()


def _active(*, user_id: int) -> QuerySet[Member]:
    return Member.objects.filter(user_id=user_id, is_active=True).order_by("id")


_read_active = Select(_active)


def active_user(user_id: int) -> User | None:
    """Read along with their memberships, which every request needs next."""
    memberships = _read_active(user_id=user_id)
    user = memberships[0].user if memberships else User.objects.filter(id=user_id).first()
    if user is None or not user.is_active:
        return None
    user.memberships_just_read = memberships
    return user


def _read_memberships(user: User | AnonymousUser) -> list[Member]:
    if not isinstance(user, User):
        return []
    at_hand, user.memberships_just_read = user.memberships_just_read, ()
    return list(at_hand) or _read_active(user_id=user.id)


def find_member(user: User | AnonymousUser, workspace: str | None) -> Member | None:
    """The user's membership of the workspace with that id; with none named, their first."""
    for member in _read_memberships(user):
        if not workspace or workspace == str(member.workspace_id):
            return member
    return None


def memberships_in(request: HttpRequest) -> list[Member]:
    """Looked up once per request, however many layers ask. The one it is about comes first."""
    # REST wraps the request, and with a token finds another user in it than the middleware did.
    by_user: dict[int | None, list[Member]]
    by_user = vars(getattr(request, "_request", request)).setdefault("_memberships", {})
    if request.user.pk not in by_user:
        by_user[request.user.pk] = _in_order_for(request)
    return by_user[request.user.pk]


def _in_order_for(request: HttpRequest) -> list[Member]:
    found = {str(each.workspace_id): each for each in _read_memberships(request.user)}
    if named := request.GET.get("workspace"):
        first = found.pop(named, None)
        return [first, *found.values()] if first else []
    likely = likely_workspaces(request) if len(found) > 1 else []
    preferred = [found.pop(each) for each in likely if each in found]
    return [*preferred, *found.values()]


def member_of(request: HttpRequest) -> Member | None:
    return next(iter(memberships_in(request)), None)


def access_member(request: HttpRequest) -> Member:
    if member := member_of(request):
        return member
    raise Http404


def access_admin(request: HttpRequest) -> Member:
    if (member := access_member(request)).is_admin:
        return member
    raise Http404


def access_user(request: HttpRequest) -> User:
    if isinstance(request.user, User):
        return request.user
    raise Http404


def require_admin(actor: Member) -> None:
    if not (actor.is_admin and actor.is_active):
        raise PermissionDenied(_("Only an admin can do this. Ask one to do it."))


def known_members(member: Member) -> QuerySet[Member]:
    """Deactivated ones too. A guest knows the agent and those added to the same channels."""
    everyone = Member.objects.filter(workspace_id=member.workspace_id)
    if not member.is_guest:
        return everyone
    neighbours = Member.objects.filter(channels__members=member).values("id")
    return (
        everyone.filter(id__in=neighbours)
        | everyone.filter(id=member.id)
        | everyone.filter(user=None)
    )


def visible_members(member: Member) -> QuerySet[Member]:
    return known_members(member).filter(is_active=True)


def access_colleague(member: Member, member_id: int) -> Member:
    if colleague := visible_members(member).filter(id=member_id).first():
        return colleague
    raise Http404
