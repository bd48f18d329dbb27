import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import models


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
        self.encrypted_key = _cipher().encrypt(key.encode()).decode() if key else ""

    def key(self) -> str:
        """Empty also when the encryption secret was lost, so that a new key can be entered."""
        try:
            return _cipher().decrypt(self.encrypted_key).decode()
        except InvalidToken:
            return ""


class ModelCall(models.Model):
    """One request to the model API, stored as it starts. The only source of cost."""

    class Role(models.TextChoices):
        SETUP = "setup"
        PLANNER = "planner"
        EXECUTOR = "executor"
        SUPERVISOR = "supervisor"
        REVIEWER = "reviewer"

    # Null for the test of a first key, which comes before its workspace.
    workspace = models.ForeignKey(
        "channels_app.Workspace", models.CASCADE, null=True, related_name="+"
    )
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


def _cipher() -> Fernet:
    digest = hashlib.sha256(settings.ENCRYPTION_KEY.encode()).digest()
    return Fernet(base64.urlsafe_b64encode(digest))
