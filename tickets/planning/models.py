from django.db import models


class Observation(models.Model):
    """The ticket that listening would have opened."""

    class State(models.TextChoices):
        OPEN = "open"
        STARTED = "started"
        DISMISSED = "dismissed"

    ticket = models.OneToOneField("tickets.Ticket", models.CASCADE, related_name="observation")
    plan = models.JSONField()
    state = models.CharField(max_length=12, choices=State, default=State.OPEN, db_index=True)
