"""The one door to GitHub's REST API. The token goes to the configured address and nowhere else."""

from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any

import requests
from django.utils.translation import gettext as _

from tickets.gateway.errors import retry_after, without_key
from tickets.github.models import Repository
from tickets.text import storable

TIMEOUT_SECONDS = 15
PAGE_LENGTH = 100
MAX_WAIT_SECONDS = 3600

Json = dict[str, Any]


class GitHubError(Exception):
    """Its text is for people. `wait` is set when waiting that many seconds may mend it."""

    def __init__(self, text: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(storable(text, 1000))
        self.status = status
        self.wait = wait


def token_of(repository: Repository) -> str:
    if not (token := repository.token):
        raise GitHubError(_("The saved token cannot be used at this address. Enter it again."))
    return token


class GitHub:
    """A path without a leading slash is one of the repository's own."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def get(self, path: str = "", **query: Any) -> Any:
        return _parsed(self.request("GET", path, params=query))

    def write(self, method: str, path: str, **body: Any) -> Any:
        return _parsed(self.request(method, path, json=body))

    def about(self, etag: str = "") -> requests.Response:
        """The repository itself, wherever a new name or a new owner has taken it."""
        answer = self.request("GET", "", etag=etag, fine=(301, 304))
        if answer.status_code == 301:
            return self.request("GET", self._path_of(answer.headers["location"]))
        return answer

    def each(self, path: str, under: str = "", **query: Any) -> Iterator[Json]:
        return self.items(self.first_page(path, **query), under)

    def first_page(self, path: str, etag: str = "", **query: Any) -> requests.Response:
        return self.request("GET", path, etag=etag, params={"per_page": PAGE_LENGTH, **query})

    def items(self, page: requests.Response, under: str = "") -> Iterator[Json]:
        """Those of this page and of all that follow it."""
        while page.status_code != 304:
            yield from _parsed(page)[under] if under else _parsed(page)
            if "next" not in page.links:
                return
            page = self.request("GET", self._path_of(page.links["next"]["url"]))

    def request(
        self, method: str, path: str, etag: str = "", fine: tuple[int, ...] = (304,), **options: Any
    ) -> requests.Response:
        token = token_of(self.repository)
        if not path.startswith("/"):
            path = f"/repos/{self.repository.name}/{path}".rstrip("/")

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            # As `auth`, so that a .netrc on the host cannot replace it.
            request.headers["Authorization"] = f"Bearer {token}"
            return request

        headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": "AXIT",
        }
        try:
            answer = requests.request(
                method,
                self.repository.api_url + path,
                headers=headers | ({"If-None-Match": etag} if etag else {}),
                auth=sign,
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
                **options,
            )
        except requests.RequestException as error:
            text = _("GitHub did not answer (%(error)s).") % {"error": type(error).__name__}
            raise GitHubError(text, wait=0) from None
        if answer.status_code >= 300 and answer.status_code not in fine:
            raise _error_for(answer, token)
        return answer

    def _path_of(self, url: str) -> str:
        if not url.startswith(f"{self.repository.api_url}/"):
            raise GitHubError(_("GitHub pointed to another address, which is not followed."))
        return url.removeprefix(self.repository.api_url)


def _parsed(answer: requests.Response) -> Any:
    try:
        return answer.json()
    except ValueError:
        raise GitHubError(_("GitHub's answer could not be read."), wait=0) from None


def _error_for(answer: requests.Response, token: str) -> GitHubError:
    status, said = answer.status_code, without_key(_complaint(answer), token)
    if (wait := _rate_limit_wait(answer, said)) is not None:
        text = _("GitHub's rate limit is reached. AXIT waits until it is lifted.")
        return GitHubError(text, status, min(max(wait, 1), MAX_WAIT_SECONDS))
    advice = {
        301: _("It has moved to another repository."),
        401: _("GitHub does not accept the token. Enter a new one."),
        403: _("The token is not allowed to do this."),
        404: _("It does not exist, or the token may not see it."),
    }.get(status, "")
    text = f"{advice} (HTTP {status}: {said})" if advice else f"HTTP {status}: {said}"
    return GitHubError(text, status, wait=0 if status >= 500 else None)


def _complaint(answer: requests.Response) -> str:
    try:
        body = answer.json()
        details = [
            each
            if isinstance(each, str)
            else each.get("message") or f"{each.get('field')} {each.get('code')}"
            for each in body.get("errors", [])
        ]
        return ". ".join([body["message"], *details])
    except (ValueError, KeyError, TypeError, AttributeError):
        return answer.reason


def _rate_limit_wait(answer: requests.Response, said: str) -> float | None:
    """In the order that GitHub's documentation gives."""
    headers = answer.headers
    if answer.status_code not in (403, 429):
        # Its limit on new issues and comments passes for a validation error.
        return 60 if "submitted too quickly" in said else None
    if (seconds := retry_after(headers)) is not None:
        return seconds
    if headers.get("x-ratelimit-remaining") == "0":
        now = parsedate_to_datetime(headers["date"]).timestamp()
        return int(headers["x-ratelimit-reset"]) - now
    return 60 if answer.status_code == 429 or "rate limit" in said.lower() else None
