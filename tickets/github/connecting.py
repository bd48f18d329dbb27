"""An admin connects a channel to a repository. The token is tried before it is kept."""

import re
import secrets
from email.utils import parsedate_to_datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models.functions import Now
from django.http import Http404
from django.utils.translation import gettext as _

from channels_app.accounts.models import Member
from channels_app.compiled import where
from channels_app.rooms.access import access_channel, refuse_if_archived
from channels_app.rooms.models import Channel
from tickets.cipher import encrypt
from tickets.github.client import GitHub, GitHubError, Json
from tickets.github.models import Repository
from tickets.leases.rules import channel_locked
from tickets.lifecycle.history import audit
from tickets.wakeups import wake_job

MAX_LOGINS = 500
_NAME = re.compile(r"[\w-]{1,39}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
_LOGIN = re.compile(r"[\w-]{1,39}", re.ASCII)


def administered_channel(actor: Member, channel_id: int) -> Channel:
    if not actor.is_admin:
        raise Http404
    return access_channel(actor, channel_id)


def repository_of(channel_id: int) -> Repository | None:
    return next(iter(where(Repository, channel=channel_id)), None)


def connect(
    actor: Member, channel_id: int, name: str, token: str = "", logins: list[str] | None = None
) -> Repository:
    """Without a token, the saved one is kept; without logins, the saved list."""
    refuse_if_archived(actor, administered_channel(actor, channel_id))
    saved = repository_of(channel_id)
    wanted = Repository(channel_id=channel_id, api_url=settings.GITHUB_API_URL)
    wanted.name = _name(name, wanted.site)
    wanted.logins = _logins(saved.logins if saved and logins is None else logins or [])
    token = token.strip() or (saved.token if saved else "")
    if not re.fullmatch(r"[!-~]{1,500}", token):
        raise ValidationError({"token": _("Paste the token exactly as GitHub shows it.")})
    wanted.encrypted_token = encrypt(token)
    _ask_github(wanted)
    with channel_locked(channel_id):
        if _serves_another_channel(wanted):
            raise ValidationError({"name": _("Another channel is connected to it already.")})
        same = Repository.objects.filter(name=wanted.name, api_url=wanted.api_url)
        kept = ("encrypted_token", "account", "base_branch", "private", "logins")
        # ETags belong to the token that got them, so stale ones only cost a whole answer.
        fields = {each: getattr(wanted, each) for each in kept} | {"due_at": Now(), "problem": ""}
        if not same.filter(channel=channel_id).update(**fields):
            Repository.objects.filter(channel=channel_id).delete()
            wanted.due_at = wanted.busy_until = Now()
            wanted.save()
        audit(actor, "github_connected", channel_id, name=wanted.name, logins=wanted.logins)
        repository = Repository.objects.get(channel=channel_id)
        wake_job("poll_github", repository.id)
    return repository


def disconnect(actor: Member, channel_id: int) -> None:
    """The folder stays as it is."""
    administered_channel(actor, channel_id)
    with channel_locked(channel_id):
        if repository := repository_of(channel_id):
            audit(actor, "github_disconnected", channel_id, name=repository.name)
            repository.delete()


def renew_webhook_secret(actor: Member, channel_id: int) -> str:
    """The answer is the only time that it is shown."""
    administered_channel(actor, channel_id)
    secret = secrets.token_urlsafe(32)
    with channel_locked(channel_id):
        connected = Repository.objects.filter(channel=channel_id)
        if not connected.update(encrypted_webhook_secret=encrypt(secret)):
            raise Http404
        audit(actor, "github_secret_renewed", channel_id)
    return secret


def refresh(repository: Repository, etag: str = "") -> str:
    """Learn what it is called now, whether it is private, and its default branch. Gives an ETag."""
    answer = GitHub(repository).about(etag)
    if answer.status_code == 304:
        return etag
    now = _facts(answer.json())
    if any(getattr(repository, name) != value for name, value in now.items()):
        vars(repository).update(now)
        with channel_locked(repository.channel_id):
            if _serves_another_channel(repository):
                raise GitHubError(_("Another channel is connected to it already."))
            Repository.objects.filter(id=repository.id).update(**now)
    return answer.headers.get("etag", "")


def _name(typed: str, site: str) -> str:
    name = typed.strip().removeprefix(f"{site}/").removesuffix("/").removesuffix(".git")
    if not _NAME.fullmatch(name):
        raise ValidationError({"name": _("Write it as owner/name, such as acme/website.")})
    return name


def _logins(typed: list[str]) -> list[str]:
    logins = sorted({each.strip().removeprefix("@").lower() for each in typed})
    if len(logins) > MAX_LOGINS or not all(map(_LOGIN.fullmatch, logins)):
        advice = _("List up to 500 GitHub usernames of people. A bot cannot be listed.")
        raise ValidationError({"logins": advice})
    return logins


def _ask_github(repository: Repository) -> None:
    github = GitHub(repository)
    try:
        repository.account = github.get("/user")["login"]
        answer = github.about()
    except GitHubError as error:
        raise ValidationError({"name" if error.status == 404 else "token": str(error)}) from None
    vars(repository).update(_facts(answer.json()))
    repository.connected_at = parsedate_to_datetime(answer.headers["date"])


def _facts(about: Json) -> Json:
    return {
        "name": about["full_name"],
        "private": about["private"],
        "base_branch": about["default_branch"],
    }


def _serves_another_channel(repository: Repository) -> bool:
    same = Repository.objects.filter(name=repository.name, api_url=repository.api_url)
    near = same.filter(channel__workspace=repository.channel.workspace_id)
    return near.exclude(channel=repository.channel_id).exists()
