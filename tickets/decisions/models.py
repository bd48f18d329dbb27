from django.db import models


class Decision(models.Model):
    """Anything that waits for a person: who may answer, the exact payload, and the answer."""

    class Kind(models.TextChoices):
        QUESTION = "question"
        PLAN = "plan"
        WEB = "web"
        PROPOSAL = "proposal"

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        WITHDRAWN = "withdrawn"

    ticket = models.ForeignKey("tickets.Ticket", models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=12, choices=Kind)
    payload = models.JSONField()  # never edited
    admins_only = models.BooleanField(default=False)  # otherwise whoever may delegate
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    answer = models.JSONField(null=True)
    answered_by = models.ForeignKey(
        "channels_app.Member", models.PROTECT, null=True, related_name="+"
    )
    card = models.OneToOneField(
        "channels_app.Message", models.SET_NULL, null=True, related_name="+"
    )
    asked_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["ticket"], condition=models.Q(state="open"), name="open_decisions")
        ]


# These belong to a round, and are withdrawn when it ends.
OF_A_ROUND = (Decision.Kind.QUESTION, Decision.Kind.PLAN, Decision.Kind.WEB)
