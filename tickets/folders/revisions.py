from dataclasses import dataclass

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


@dataclass
class Stretch:
    """Changes to one path that follow each other with nobody else's between them."""

    first: Change
    last: Change
    renamed_from: str = ""

    @property
    def change(self) -> Change:
        ends = {"before": self.first.before, "after": self.last.after}
        return Change(path=self.last.path, size=self.last.size, **ends)


def stretches_of(revisions: QuerySet[Revision]) -> list[Stretch]:
    stretches: list[Stretch] = []
    latest: dict[str, Stretch] = {}
    changes = Change.objects.filter(revision__in=revisions).order_by("id")
    for change in changes.prefetch_related("revision"):
        stretch = latest.get(change.path)
        if stretch and stretch.last.after == change.before:
            stretch.last = change
        else:
            latest[change.path] = Stretch(change, change)
            stretches.append(latest[change.path])
    stretches = [each for each in stretches if each.first.before != each.last.after]
    deleted = {each.first.before: each for each in stretches if not each.last.after}
    moved = set()
    for stretch in stretches:
        if not stretch.first.before and stretch.last.size and stretch.last.after in deleted:
            origin = deleted.pop(stretch.last.after).last
            stretch.renamed_from = origin.path
            moved.add(origin.id)
    kept = [each for each in stretches if each.last.id not in moved]
    return sorted(kept, key=lambda each: each.last.path)
