import unicodedata

from django.db.models import Q, QuerySet

from tickets.folders.models import Change, Revision


def history_of(channel_id: int, path: str = "") -> QuerySet[Revision]:
    """Newest first; with a path, only those that touched that file or folder."""
    revisions = Revision.objects.filter(channel_id=channel_id)
    if path:
        changes = changes_under(path).filter(revision__channel_id=channel_id)
        revisions = revisions.filter(id__in=changes.values("revision"))
    return revisions.select_related("actor__user", "ticket", "edit").order_by("-id")


def changes_under(path: str) -> QuerySet[Change]:
    under = Q()
    for spelled in {path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)}:
        under |= Q(path=spelled) | Q(path__startswith=f"{spelled}/")
    return Change.objects.filter(under) if path else Change.objects.all()
