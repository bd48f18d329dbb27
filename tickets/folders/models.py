from django.db import models


class Checkpoint(models.Model):
    """A snapshot of a channel's folder, kept where no sandbox reaches."""

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    tree = models.CharField(max_length=64)
    # Path → a mark that changes when a large file does; empty for a whole folder.
    left_out = models.JSONField(default=dict)
    taken_at = models.DateTimeField(auto_now_add=True)


class Change(models.Model):
    """What a ticket's runs did to one path, taken together."""

    ticket = models.ForeignKey("tickets.Ticket", models.CASCADE, related_name="changes")
    path = models.TextField()
    # "<mode> <blob>" in the channel's checkpoints; empty where there was no file.
    before = models.CharField(max_length=72, blank=True)
    after = models.CharField(max_length=72, blank=True)
    size = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "path"], name="one_change_a_path")]

    @property
    def kind(self) -> str:
        if not self.before:
            return "added"
        return "changed" if self.after else "deleted"

    @property
    def blob(self) -> str | None:
        """The file's new content. A link and a deleted file have none to download."""
        mode, _, blob = self.after.partition(" ")
        return blob if mode.startswith("100") else None
