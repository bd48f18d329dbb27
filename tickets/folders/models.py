from django.db import models


class Checkpoint(models.Model):
    """A snapshot of a channel's folder, kept where no sandbox reaches."""

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    tree = models.CharField(max_length=64)
    # Path → a mark that changes when a large file does; empty for a whole folder.
    left_out = models.JSONField(default=dict)
    # Percent-encoded path → mode, for what is private or an empty folder. A folder's ends in "/".
    oddities = models.JSONField(default=dict)
    taken_at = models.DateTimeField(auto_now_add=True)


class Revision(models.Model):
    """One writer's changes to a folder, from one checkpoint to the next."""

    class Kind(models.TextChoices):
        RUN = "run"
        UPLOAD = "upload"
        RENAME = "rename"
        DELETE = "delete"
        LAY = "lay"
        UNDO = "undo"
        REDO = "redo"

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    # Whose run it was, or whose work was undone. A child's run counts as its parent's.
    ticket = models.ForeignKey(
        "tickets.Ticket", models.CASCADE, null=True, related_name="revisions"
    )
    actor = models.ForeignKey("channels_app.Member", models.PROTECT, null=True, related_name="+")
    before = models.ForeignKey(Checkpoint, models.RESTRICT, related_name="+")
    after = models.ForeignKey(Checkpoint, models.RESTRICT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    undone_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="undid")
    weight = models.BigIntegerField(default=0)  # the bytes that are kept only to take it back
    forgotten = models.BooleanField(default=False)  # its rows remain, but not its contents


class Change(models.Model):
    """What one revision did to one path."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="changes")
    path = models.TextField()
    # "<mode> <blob>" in the channel's checkpoints; empty where there was no file.
    before = models.CharField(max_length=72, blank=True)
    after = models.CharField(max_length=72, blank=True)
    size = models.BigIntegerField(default=0)
    old_size = models.BigIntegerField(default=0)

    @property
    def kind(self) -> str:
        if not self.before:
            return "added"
        return "changed" if self.after else "deleted"

    @property
    def blob(self) -> str | None:
        """The file's new content. A link and a deleted file have none to download."""
        return _blob_in(self.after)

    @property
    def old_blob(self) -> str | None:
        return _blob_in(self.before)


def _blob_in(entry: str) -> str | None:
    mode, _, blob = entry.partition(" ")
    return blob if mode.startswith("100") else None
