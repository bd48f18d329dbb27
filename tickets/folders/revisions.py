from django.db.models import QuerySet

from tickets.folders.models import Change, Revision

# An object takes at least one block, and so does the record of the folder that holds it.
BYTES_A_CHANGE = 8192


def save_revision(revision: Revision, changes: list[Change]) -> None:
    """A writer that changed nothing leaves no revision."""
    if changes:
        revision.weight = sum(change.old_size + BYTES_A_CHANGE for change in changes)
        revision.save()
        for change in changes:
            change.revision = revision
        Change.objects.bulk_create(changes, batch_size=1000)


def taken_together(revisions: QuerySet[Revision]) -> list[Change]:
    """Each path from how the first of them found it to how the last left it. Not for saving."""
    together: dict[str, Change] = {}
    for change in Change.objects.filter(revision__in=revisions).order_by("id"):
        first = together.get(change.path, change)
        change.before, change.old_size = first.before, first.old_size
        together[change.path] = change
    return [change for change in together.values() if change.before != change.after]
