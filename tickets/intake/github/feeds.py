"""What is new in a repository, asked for in ways that cost nothing while nothing is."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _

from tickets.github.client import PAGE_LENGTH, GitHub, GitHubError, Json
from tickets.github.models import GitHubEvent, Repository, Subscription

Kind = GitHubEvent.Kind

# A write can show up in GitHub's lists a little after a later one.
OVERLAP = timedelta(minutes=2)


@dataclass(frozen=True)
class Happening:
    key: str
    kind: Kind
    at: datetime
    number: int
    user: Json
    url: str
    text: str = ""
    label: str = ""
    file: str = ""  # of a review comment, with its line
    asks_for_changes: bool = False


class Feeds:
    """Its `cursors` are saved only once all that it found is stored."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.github = GitHub(repository)
        self.cursors: dict[str, Any] = dict(repository.cursors)
        self._issues: dict[int, Json | None] = {}

    def happenings(self) -> list[Happening]:
        """Oldest first. Some may have been stored already."""
        found = [*self._openings(), *self._comments(), *self._reviews(), *self._marks()]
        since = self.repository.connected_at
        return sorted((each for each in found if each.at >= since), key=lambda each: each.at)

    def issue(self, number: int) -> Json | None:
        """None for one that has been deleted or moved."""
        if number not in self._issues:
            try:
                self._issues[number] = self.github.get(f"issues/{number}")
            except GitHubError as error:
                if error.status not in (301, 404, 410):
                    raise
                self._issues[number] = None
        return self._issues[number]

    def head(self) -> str:
        """The base branch's commit."""
        known, branch = self.cursors.get("head", {}), self.repository.base_branch
        path = f"branches/{quote(branch)}"
        answer = self.github.request("GET", path, etag=known.get("etag", ""), fine=(304, 404))
        if answer.status_code == 404:
            advice = _("The branch %(branch)s has no commits yet. Push one, such as a README.")
            raise GitHubError(advice % {"branch": branch})
        if answer.status_code != 304:
            known = {"etag": answer.headers.get("etag", ""), "sha": answer.json()["commit"]["sha"]}
        self.cursors["head"] = known
        return str(known["sha"])

    @cached_property
    def changed_issues(self) -> list[Json]:
        """Pull requests too, for GitHub lists them as issues."""
        changed = self._changed("issues", state="all")
        self._issues |= {each["number"]: each for each in changed}
        return changed

    def _openings(self) -> Iterator[Happening]:
        for each in self.changed_issues:
            kind = Kind.PULL_REQUEST_OPENED if "pull_request" in each else Kind.ISSUE_OPENED
            yield _said("issue", each, each["number"], kind=kind)

    def _comments(self) -> Iterator[Happening]:
        for each in self._changed("issues/comments"):
            yield _said("comment", each, _number_in(each["issue_url"]))
        yield from map(_said_on_a_line, self._changed("pulls/comments"))

    def _reviews(self) -> Iterator[Happening]:
        """No list holds a whole repository's, so only AXIT's own pull requests are asked."""
        own = self.repository.subscriptions.filter(kind=Subscription.Kind.PULL_REQUEST)
        for number in own.values_list("number", flat=True).filter(state=Subscription.State.OPEN):
            if reviews := self._if_changed(f"pulls/{number}/reviews"):
                # Its line comments appear with it, but may bear the time when they were drafted.
                yield from map(_said_on_a_line, self.github.each(f"pulls/{number}/comments"))
            for each in reviews:
                if each["body"] and each.get("submitted_at"):
                    asks = each["state"] == "CHANGES_REQUESTED"
                    review = each | {"created_at": each["submitted_at"]}
                    yield _said("review", review, number, asks_for_changes=asks)

    def _marks(self) -> Iterator[Happening]:
        """Labels and merges. This list comes newest first, and takes no `since`."""
        known = self.cursors.get("issues/events", {})
        page = self.github.first_page("issues/events", known.get("etag", ""))
        since = newest = self._since(known)
        for each in self.github.items(page):
            at = datetime.fromisoformat(each["created_at"])
            if at < since:
                break
            newest = max(newest, at - OVERLAP)
            kinds = {"labeled": Kind.ISSUE_LABELLED, "merged": Kind.PULL_REQUEST_MERGED}
            if (kind := kinds.get(each["event"])) and (issue := each.get("issue")):
                self._issues.setdefault(issue["number"], issue)
                if kind == Kind.PULL_REQUEST_MERGED or "pull_request" not in issue:
                    mark = issue | each | {"user": each["actor"]}
                    label = each.get("label", {}).get("name", "")
                    yield _said("event", mark, issue["number"], kind=kind, label=label)
        if page.status_code != 304:
            etag = page.headers.get("etag", "")
            self.cursors["issues/events"] = {"etag": etag, "since": newest.isoformat()}

    def _changed(self, path: str, **query: str) -> list[Json]:
        """In the order of their making, which no edit disturbs between two pages."""
        since = self._since(self.cursors.get(path, {}))
        query |= {"sort": "created", "direction": "asc", "since": f"{since:%Y-%m-%dT%H:%M:%SZ}"}
        found = self._if_changed(path, **query)
        times = (datetime.fromisoformat(each["updated_at"]) - OVERLAP for each in found)
        self.cursors[path] = self.cursors.get(path, {}) | {
            "since": max([since, *times]).isoformat()
        }
        return found

    def _if_changed(self, path: str, **query: str) -> list[Json]:
        known = self.cursors.get(path, {})
        page = self.github.first_page(path, known.get("etag", ""), **query)
        found = list(self.github.items(page))
        if page.status_code != 304:
            # A full first page stays the same however much is added behind it.
            etag = page.headers.get("etag", "") if len(found) < PAGE_LENGTH else ""
            self.cursors[path] = known | {"etag": etag}
        return found

    def _since(self, cursor: dict[str, str]) -> datetime:
        known = cursor.get("since")
        return datetime.fromisoformat(known) if known else self.repository.connected_at


def _said(feed: str, item: Json, number: int, kind: Kind = Kind.COMMENT, **more: Any) -> Happening:
    return Happening(
        key=f"{feed}-{item['id']}",
        kind=kind,
        at=datetime.fromisoformat(item["created_at"]),
        number=number,
        user=item["user"] or {"login": "ghost", "type": "User"},  # a deleted account
        url=item["html_url"],
        text=item.get("body") or "",
        **more,
    )


def _said_on_a_line(comment: Json) -> Happening:
    line = comment.get("line") or comment.get("original_line")
    file = f"{comment['path']}:{line}" if line else comment["path"]
    number = _number_in(comment["pull_request_url"])
    return _said("line", comment, number, file=file, asks_for_changes=True)


def _number_in(url: str) -> int:
    return int(url.rpartition("/")[2])
