from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from tickets.cipher import decrypt


class Repository(models.Model):
    """The GitHub repository that a channel is connected to."""

    channel = models.OneToOneField(
        "channels_app.Channel", models.CASCADE, related_name="repository"
    )
    name = models.CharField(max_length=140)  # owner/name
    api_url = models.CharField(max_length=500)  # the one address that its token was given for
    encrypted_token = models.TextField()
    encrypted_webhook_secret = models.TextField(blank=True)
    account = models.CharField(max_length=100)  # the token's login
    base_branch = models.CharField(max_length=255)
    private = models.BooleanField()
    logins = models.JSONField(default=list)  # who may give work from GitHub, in lower case
    connected_at = models.DateTimeField()  # by GitHub's clock; nothing older is heard

    due_at = models.DateTimeField()
    busy_until = models.DateTimeField()  # a poll's claim, or GitHub's wish to be left alone
    attempt = models.PositiveIntegerField(default=0)
    polled_at = models.DateTimeField(null=True)
    cursors = models.JSONField(default=dict)  # by feed: how far it has been read, and its ETag
    problem = models.TextField(blank=True)
    fetched_commit = models.CharField(max_length=64, blank=True)  # the last to enter the folder

    @property
    def token(self) -> str:
        return decrypt(self.encrypted_token) if self.api_url == settings.GITHUB_API_URL else ""

    @property
    def site(self) -> str:
        """Where its pages and git are. It follows from the setting, never from an answer."""
        if self.api_url.endswith("/api/v3"):
            return self.api_url.removesuffix("/api/v3")
        return self.api_url.replace("://api.", "://", 1)

    @property
    def url(self) -> str:
        return f"{self.site}/{self.name}"

    @property
    def mention(self) -> str:
        """What calls AXIT there. A listed person's own name stays theirs."""
        return "@AXIT" if self.lists(self.account) else f"@{self.account}"

    def lists(self, login: str) -> bool:
        return login.lower() in self.logins


class Fetch(models.Model):
    """A commit on its way into the folder. Under its claim it becomes an edit."""

    repository = models.OneToOneField(Repository, models.SET_NULL, null=True, related_name="+")
    commit = models.CharField(max_length=64)
    claim = models.OneToOneField("tickets.Claim", models.CASCADE, related_name="+")
    edit = models.OneToOneField("tickets.Edit", models.CASCADE, null=True, related_name="+")
    kept = models.JSONField(default=list)  # paths where the team's unmerged work is in the way
    left_out = models.JSONField(default=list)  # paths that a folder cannot hold


class GitHubEvent(models.Model):
    """Something that a person did on GitHub, stored once."""

    class Kind(models.TextChoices):
        ISSUE_OPENED = "issue_opened", _("An issue is opened")
        ISSUE_LABELLED = "issue_labelled", _("An issue is labelled")
        PULL_REQUEST_OPENED = "pull_request_opened", _("A pull request is opened")
        PULL_REQUEST_MERGED = "pull_request_merged", _("A pull request is merged")
        COMMENT = "comment", _("Someone comments")

    channel = models.ForeignKey("channels_app.Channel", models.CASCADE, related_name="+")
    key = models.CharField(max_length=60)  # its feed and its id there
    kind = models.CharField(max_length=24, choices=Kind)
    number = models.PositiveIntegerField()
    author = models.CharField(max_length=100)
    listed = models.BooleanField()
    title = models.TextField()
    text = models.TextField(blank=True)
    url = models.TextField()
    label = models.TextField(blank=True)
    taken = models.BooleanField(default=False)  # it opened a ticket, or reached one
    happened_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "key"], name="one_github_event")]


class Subscription(models.Model):
    """What is said on this issue or pull request comes to this thread."""

    class Kind(models.TextChoices):
        REQUEST = "request"  # work was asked for there
        PULL_REQUEST = "pull_request"  # the ticket opened it
        CONTEXT = "context"  # the ticket only follows it

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="subscriptions")
    number = models.PositiveIntegerField()
    ticket = models.ForeignKey("tickets.Ticket", models.CASCADE, related_name="subscriptions")
    kind = models.CharField(max_length=12, choices=Kind)
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    branch = models.CharField(max_length=255, blank=True)
    revisions = models.JSONField(default=list)  # the ids of those that the pull request holds

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "number", "ticket"], name="subscribe_once"
            )
        ]
