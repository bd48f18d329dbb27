"""The job that looks at a repository. A webhook only makes it look sooner."""

import hmac
import logging

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import translation
from django.utils.translation import gettext as _

from channels_app.accounts.access import agent_of
from tickets.cipher import decrypt
from tickets.clock import from_now
from tickets.github.client import GitHubError
from tickets.github.connecting import refresh
from tickets.github.models import GitHubEvent, Repository
from tickets.intake.github.feeds import Feeds
from tickets.intake.github.fetching import fetch
from tickets.intake.github.hearing import follow_state, hear, is_heard
from tickets.intake.github.problems import tell_problem
from tickets.leases.rules import channel_locked
from tickets.wakeups import wake_job

logger = logging.getLogger(__name__)

CLAIM_SECONDS = 180
MAX_DOUBLINGS = 6  # of a minute


def due_repositories() -> QuerySet[Repository]:
    return Repository.objects.filter(
        due_at__lte=Now(), busy_until__lte=Now(), channel__archived_at=None
    )


def wake_if_signed(channel_id: int, body: bytes, signature: str) -> bool:
    """The body is not read, so even a signed one can say nothing that GitHub's API does not."""
    repository = Repository.objects.filter(channel=channel_id).first()
    if not repository or not (secret := decrypt(repository.encrypted_webhook_secret)):
        return False
    expected = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        return False
    with transaction.atomic():
        Repository.objects.filter(id=repository.id).update(due_at=Now())
        wake_job("poll_github", repository.id)
    return True


def poll_github(repository_id: int) -> None:
    with transaction.atomic():
        free = Repository.objects.filter(id=repository_id, busy_until__lte=Now())
        if not due_repositories().filter(id=repository_id).exists() or not free.update(
            due_at=from_now(settings.GITHUB_POLL_SECONDS),
            busy_until=from_now(CLAIM_SECONDS),
            attempt=F("attempt") + 1,
        ):
            return
        repository = Repository.objects.select_related("channel").get(id=repository_id)
    with translation.override(agent_of(repository.channel.workspace_id).language):
        feeds, trouble = Feeds(repository), None
        try:
            feeds.cursors["about"] = refresh(repository, feeds.cursors.get("about", ""))
            # The folder first, so that a new ticket queues behind the commits that it is about.
            trouble = _update_folder(repository, feeds)
            _listen(repository, feeds)
            repository.cursors = feeds.cursors
        except GitHubError as error:
            trouble = error
        except (LookupError, TypeError, ValueError):
            logger.exception("channel=%s got an answer of an unknown shape", repository.channel_id)
            trouble = GitHubError(_("GitHub's answer could not be read."), wait=0)
        _finish(repository, trouble)


def _update_folder(repository: Repository, feeds: Feeds) -> GitHubError | None:
    """Only the rate limit keeps the poll from going on to what people said."""
    try:
        fetch(repository, feeds.head())
    except GitHubError as error:
        if error.wait:
            raise
        return error
    return None


def _listen(repository: Repository, feeds: Feeds) -> None:
    stored = GitHubEvent.objects.filter(channel=repository.channel_id)
    for happening in feeds.happenings():
        is_news = is_heard(repository, happening) and not stored.filter(key=happening.key).exists()
        if is_news and (issue := feeds.issue(happening.number)):
            with channel_locked(repository.channel_id):
                # As it is now: its list may have changed, or the channel been disconnected.
                if present := Repository.objects.filter(id=repository.id).first():
                    hear(present, happening, issue)
    followed = set(repository.subscriptions.values_list("number", flat=True))
    for issue in feeds.changed_issues:
        if issue["number"] in followed:
            with channel_locked(repository.channel_id):
                follow_state(repository, issue)


def _finish(repository: Repository, trouble: GitHubError | None) -> None:
    """A passing trouble is shown in the settings. One that needs a person is said once."""
    mine = Repository.objects.filter(id=repository.id, attempt=repository.attempt)
    with channel_locked(repository.channel_id):
        fields = {"problem": str(trouble or ""), "polled_at": F("polled_at") if trouble else Now()}
        wait = _back_off(repository, trouble)
        if not mine.update(cursors=repository.cursors, busy_until=from_now(wait), **fields):
            return
        if trouble and trouble.wait is None:
            tell_problem(repository, str(trouble), occasion=repository.polled_at)


def _back_off(repository: Repository, trouble: GitHubError | None) -> float:
    """GitHub asks for ever longer pauses from a client that keeps meeting its rate limit."""
    in_a_row = repository.cursors.pop("limited", 0)
    if not trouble or not trouble.wait:
        return 0
    repository.cursors["limited"] = min(in_a_row + 1, MAX_DOUBLINGS)
    return max(trouble.wait, 60 << in_a_row if in_a_row else 0)
