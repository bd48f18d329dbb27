"""The endpoints that AXIT uses, with the defaults and the errors that GitHub documents."""

import re


class Refusal(Exception):
    def __init__(self, status, message, /, **error):
        self.status = status
        self.body = {"message": message, "status": str(status)}
        if error:
            self.body["errors"] = [error]


def answer(hub, method, path, query, body):
    for pattern, endpoint in _ENDPOINTS.items():
        if found := re.fullmatch(pattern, f"{method} {path}"):
            named = found.groupdict()
            if "number" in named:
                named["number"] = int(named["number"])
                if named["number"] not in (hub.pulls if "/pulls/" in path else hub.issues):
                    break
            made = method == "POST" and not path.endswith("labels")
            return 201 if made else 200, endpoint(hub, **named, **query, **body)
    raise Refusal(404, "Not Found")


def _listed(rows, since="", sort="created", direction="asc", **_paging):
    recent = [each for each in rows if each["updated_at"] >= since]
    return sorted(
        recent, key=lambda row: (row[f"{sort}_at"], row["id"]), reverse=direction == "desc"
    )


def _of(rows, number):
    return [
        each
        for each in rows
        if (each.get("issue_url") or each["pull_request_url"]).endswith(f"/{number}")
    ]


def _issues(hub, state="open", direction="desc", **query):
    wanted = [each for each in hub.issues.values() if state in ("all", each["state"])]
    return _listed(wanted, direction=direction, **query)


def _pull(hub, number):
    issue, pull = dict(hub.issues[number]), hub.pulls[number]
    merged_at = issue.pop("pull_request")["merged_at"]
    head = {"ref": pull["branch"], "sha": hub.head(pull["branch"])}
    return issue | {"draft": pull["draft"], "head": head, "merged": bool(merged_at)}


def _pulls(hub, head="", **query):
    pulls = [
        _pull(hub, n) for n in (each["number"] for each in _issues(hub, **query)) if n in hub.pulls
    ]
    return [each for each in pulls if head in ("", f"acme:{each['head']['ref']}")]


def _branch(hub, name):
    if not (commit := hub.head(name)):
        raise Refusal(404, "Branch not found")
    return {"name": name, "commit": {"sha": commit}}


def _require_lengths(title, body):
    if not title or len(title) > 256 or len(body) > 65_536:
        raise Refusal(422, "Validation Failed", resource="Issue", field="body", code="invalid")


def _create_issue(hub, title, body="", labels=()):
    _require_lengths(title, body)
    number = hub.open_issue(hub.account, title, body)
    for name in labels:
        hub.label(number, hub.account, name)
    return hub.issues[number]


def _create_comment(hub, number, body):
    _require_lengths("A comment", body)
    return hub.comment(number, hub.account, body)


def _add_labels(hub, number, labels):
    if not labels:
        hub.issues[number]["labels"].clear()
    for name in labels:
        hub.label(number, hub.account, name)
    return hub.issues[number]["labels"]


def _create_pull(hub, title, head, base, body="", draft=False):
    _require_lengths(title, body)
    if draft and not hub.has_drafts:
        message = "Draft pull requests are not supported in this repository."
        raise Refusal(422, "Validation Failed", code="custom", message=message)
    if not hub.head(head) or not hub.head(base):
        raise Refusal(
            422, "Validation Failed", resource="PullRequest", field="head", code="invalid"
        )
    if _pulls(hub, head=f"acme:{head}"):
        message = f"A pull request already exists for acme:{head}."
        raise Refusal(422, "Validation Failed", code="custom", message=message)
    return _pull(hub, hub.open_pull(hub.account, title, body, head, draft))


def _merge(hub, number, sha=None, merge_method="merge"):
    pull = _pull(hub, number)
    if pull["draft"]:
        raise Refusal(405, "Pull Request is still a draft")
    if pull["state"] != "open":
        raise Refusal(405, "Pull Request is not mergeable")
    if sha not in (None, pull["head"]["sha"]):
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    hub.merge(number, hub.account)
    return {"sha": hub.head("main"), "merged": True}


def _files(hub, number, **_paging):
    between = f"main...{hub.pulls[number]['branch']}"
    paths = hub.git("diff", "--name-only", between).splitlines()
    return [{"filename": each, "patch": hub.git("diff", between, "--", each)} for each in paths]


def _check_runs(hub, **_paging):
    if hub.fine_grained and hub.private:
        raise Refusal(403, "Resource not accessible by personal access token")
    return {"check_runs": hub.check_runs}


def _about(hub):
    return {"full_name": hub.name, "private": hub.private, "default_branch": hub.default_branch}


_N = r"(?P<number>\d+)"
_ENDPOINTS = {
    "GET /user": lambda hub: {"login": hub.account, "type": "User"},
    "GET ": _about,
    "GET /branches/(?P<name>.+)": _branch,
    "GET /issues": _issues,
    "POST /issues": _create_issue,
    "GET /issues/comments": lambda hub, **query: _listed(hub.comments, **query),
    "GET /issues/events": lambda hub, **_paging: hub.events[::-1],
    f"GET /issues/{_N}": lambda hub, number: hub.issues[number],
    f"GET /issues/{_N}/comments": lambda hub, number, **query: _listed(
        _of(hub.comments, number), **query
    ),
    f"POST /issues/{_N}/comments": _create_comment,
    f"POST /issues/{_N}/labels": _add_labels,
    "GET /pulls": _pulls,
    "POST /pulls": _create_pull,
    "GET /pulls/comments": lambda hub, **query: _listed(hub.line_comments, **query),
    f"GET /pulls/{_N}": _pull,
    f"GET /pulls/{_N}/comments": lambda hub, number, **query: _listed(
        _of(hub.line_comments, number), **query
    ),
    f"GET /pulls/{_N}/reviews": lambda hub, number, **_paging: _of(hub.reviews, number),
    f"GET /pulls/{_N}/files": _files,
    f"PUT /pulls/{_N}/merge": _merge,
    r"GET /commits/\w+/check-runs": _check_runs,
    r"GET /commits/\w+/status": lambda hub, **_paging: {"statuses": hub.statuses},
}
