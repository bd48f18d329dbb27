from django.db import models


class Judgement(models.Model):
    """One call of the supervisor or the reviewer."""

    class Judge(models.TextChoices):
        SUPERVISOR = "supervisor"
        REVIEWER = "reviewer"

    class Outcome(models.TextChoices):
        ASKING = "asking"
        OK = "ok"
        WARN = "warn"
        DONE = "done"
        INCOMPLETE = "incomplete"
        DISCARDED = "discarded"  # out of format
        FAILED = "failed"

    workspace = models.ForeignKey("channels_app.Workspace", models.CASCADE, related_name="+")
    ticket = models.ForeignKey("tickets.Ticket", models.CASCADE, related_name="judgements")
    round = models.ForeignKey("tickets.Round", models.CASCADE, related_name="judgements")
    judge = models.CharField(max_length=12, choices=Judge)
    outcome = models.CharField(max_length=12, choices=Outcome, default=Outcome.ASKING)
    line = models.TextField(blank=True)  # only an answer in format is kept
    material = models.JSONField(null=True)  # what a reviewer was given
    asked_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField(null=True)  # while asking: when its job is taken for dead

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["workspace"],
                condition=models.Q(judge="supervisor", outcome="asking"),
                name="one_check_at_a_time",
            )
        ]
