from django.db import models


class Trigger(models.Model):
    """One incoming event, stored once under its source's id, with what the gate made of it."""

    class Source(models.TextChoices):
        MESSAGE = "message"
        GITHUB = "github"
        REPLY = "reply"  # one that its ticket returned to the gate
        HAND = "hand"  # a person started a workflow or an automation
        SCHEDULE = "schedule"
        WEBHOOK = "webhook"
        GITHUB_EVENT = "github_event"  # one that an automation waits for

    class Admission(models.TextChoices):
        EXPLICIT = "explicit"
        INFERRED = "inferred"
        REPLY = "reply"  # to an open ticket
        REFUSED = "refused"
        PAUSED = "paused"  # its thread has asked too often
        IGNORED = "ignored"

    source = models.CharField(max_length=16, choices=Source)
    source_id = models.CharField(max_length=200)
    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    # Null when its author is nobody in the workspace.
    author = models.ForeignKey("channels_app.Member", models.PROTECT, null=True, related_name="+")
    admission = models.CharField(max_length=12, choices=Admission)
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "source_id"], name="one_trigger_an_event")
        ]
