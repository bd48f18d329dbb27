from django.db import models

from tickets.cipher import decrypt, encrypt


class Engine(models.Model):
    """A workspace's agent CLI, and the model API behind it."""

    class Name(models.TextChoices):
        CLAUDE = "claude", "Claude Code"
        CODEX = "codex", "Codex"

    workspace = models.OneToOneField(
        "channels_app.Workspace", models.CASCADE, primary_key=True, related_name="engine"
    )
    name = models.CharField(max_length=12, choices=Name)
    model = models.CharField(max_length=200)
    base_url = models.CharField(max_length=500, blank=True)  # without /v1; blank for the maker's
    context_tokens = models.PositiveIntegerField(null=True, blank=True)
    encrypted_key = models.TextField(blank=True)

    def set_key(self, key: str) -> None:
        self.encrypted_key = encrypt(key)

    def key(self) -> str:
        return decrypt(self.encrypted_key)


class ModelCall(models.Model):
    """One request to the model API, stored as it starts. The only source of cost."""

    class Role(models.TextChoices):
        SETUP = "setup"
        PLANNER = "planner"
        EXECUTOR = "executor"
        SUPERVISOR = "supervisor"
        REVIEWER = "reviewer"
        SCREENER = "screener"

    # Null for the test of a first key, which comes before its workspace.
    workspace = models.ForeignKey(
        "channels_app.Workspace", models.CASCADE, null=True, related_name="+"
    )
    channel = models.ForeignKey(
        "channels_app.Channel", models.SET_NULL, null=True, related_name="+"
    )
    # Whose request it served.
    member = models.ForeignKey("channels_app.Member", models.SET_NULL, null=True, related_name="+")
    round = models.ForeignKey("tickets.Round", models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey("tickets.Run", models.SET_NULL, null=True, related_name="model_calls")
    role = models.CharField(max_length=16, choices=Role)
    engine = models.CharField(max_length=12, choices=Engine.Name)
    model = models.CharField(max_length=200)
    started_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True)  # null: no whole answer came
    error = models.TextField(blank=True)
    retry_after = models.FloatField(null=True)
    input_tokens = models.BigIntegerField(default=0)  # cached ones included
    output_tokens = models.BigIntegerField(default=0)
    cost = models.DecimalField(max_digits=14, decimal_places=8, null=True)  # USD; null: no price

    class Meta:
        indexes = [models.Index(fields=["workspace", "started_at"], name="calls_by_time")]


class Tally(models.Model):
    """The sum of a month's model calls for one requester, so that no budget check adds them up."""

    workspace = models.ForeignKey("channels_app.Workspace", models.CASCADE, related_name="+")
    month = models.DateField()  # its first day, in UTC
    member_key = models.BigIntegerField()  # 0 for calls that were nobody's
    charge = models.DecimalField(max_digits=16, decimal_places=8, default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "month", "member_key"], name="one_tally")
        ]
