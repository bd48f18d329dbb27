from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from channels_app.accounts.models import Member, User


def agent_of(workspace_id: int) -> Member:
    return Member.objects.get(workspace_id=workspace_id, user=None)


def find_member(user: User | AnonymousUser, workspace: str | None) -> Member | None:
    """The user's membership of the workspace with that id; with none named, their first."""
    if not isinstance(user, User):
        return None
    for member in Member.objects.filter(user=user, is_active=True).order_by("id"):
        if not workspace or workspace == str(member.workspace_id):
            return member
    return None


def member_of(request: HttpRequest) -> Member | None:
    """Looked up once per request, however many layers ask."""
    if "_member" not in vars(request):
        vars(request)["_member"] = find_member(request.user, request.GET.get("workspace"))
    member: Member | None = vars(request)["_member"]
    return member


def access_member(request: HttpRequest) -> Member:
    if member := member_of(request):
        return member
    raise Http404


def visible_members(member: Member) -> QuerySet[Member]:
    """A guest sees the agent and those who were added to the same channels."""
    everyone = Member.objects.filter(workspace_id=member.workspace_id)
    if not member.is_guest:
        return everyone
    neighbours = Member.objects.filter(channels__members=member).values("id")
    return (
        everyone.filter(id__in=neighbours)
        | everyone.filter(id=member.id)
        | everyone.filter(user=None)
    )


def access_colleague(member: Member, member_id: int) -> Member:
    if colleague := visible_members(member).filter(id=member_id).first():
        return colleague
    raise Http404
