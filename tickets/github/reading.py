"""What an agent may read of the channel's repository."""

from itertools import islice
from typing import Any, Literal

from django.utils.translation import gettext as _

from tickets.github.client import GitHub, GitHubError, Json
from tickets.text import storable

PAGE_LENGTH = 30
MAX_CHECKS = 1000
_PASSING = ("success", "neutral", "skipped")

What = Literal["issues", "pull_requests", "issue", "comments", "review_comments", "files", "checks"]

WITHOUT_NUMBER = ("issues", "pull_requests")
_LISTS = {
    "issues": "issues",
    "pull_requests": "pulls",
    "comments": "issues/{}/comments",
    "review_comments": "pulls/{}/comments",
    "files": "pulls/{}/files",
}
_SHOWN = "number title state draft created_at html_url path line filename status body patch"


def read(github: GitHub, what: What, number: int, state: str, page: int) -> Any:
    if what == "issue":
        return _brief(github.get(f"issues/{number}"), 40_000)
    if what == "checks":
        return checks_of(github, github.get(f"pulls/{number}")["head"]["sha"])
    of_all = what in WITHOUT_NUMBER
    query = {"state": state} if of_all else {}
    found = github.get(_LISTS[what].format(number), per_page=PAGE_LENGTH, page=page, **query)
    length = 300 if of_all else 40_000 // max(len(found), 1)
    return {
        "items": [_brief(each, length) for each in found],
        "next_page": page + 1 if len(found) == PAGE_LENGTH else None,
    }


def checks_of(github: GitHub, commit: str) -> list[dict[str, str]]:
    """Check runs and commit statuses alike, each as success, pending or failure."""
    statuses = github.each(f"commits/{commit}/status", under="statuses")
    found = [
        (each["name"], each["conclusion"] or "pending", each["output"]["summary"])
        for each in _check_runs(github, commit)
    ] + [(each["context"], each["state"], each["description"]) for each in statuses]
    return [
        {
            "name": name,
            "state": "success" if state in _PASSING else state if state == "pending" else "failure",
            "summary": storable(summary or "", 1000),
        }
        for name, state, summary in found
    ]


def _check_runs(github: GitHub, commit: str) -> list[Json]:
    """Statuses alone are no answer, since GitHub Actions sets none."""
    try:
        return list(islice(github.each(f"commits/{commit}/check-runs", "check_runs"), MAX_CHECKS))
    except GitHubError as error:
        if error.status != 403 or error.wait:
            raise
        advice = _("Reading checks takes a classic token. A fine-grained one cannot do it.")
        raise GitHubError(f"{advice} {error}", error.status) from None


def _brief(item: Json, length: int) -> Json:
    brief = {name: item[name] for name in _SHOWN.split() if item.get(name) is not None}
    for name in brief.keys() & {"body", "patch"}:
        brief[name] = storable(brief[name], length)
    if item.get("user"):
        brief["author"] = item["user"]["login"]
    if item.get("labels"):
        brief["labels"] = [label["name"] for label in item["labels"]]
    if "pull_request" in item:
        brief["is_pull_request"] = True
    return brief
