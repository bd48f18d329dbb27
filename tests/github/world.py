"""What the stand-in holds, and what people do there."""

import os
import subprocess
import threading
from datetime import UTC, datetime
from itertools import count


def git_environment():
    people = {
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    return {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **people}


def now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def user(login):
    """A login, or a pair of a login and a type."""
    login, kind = login if isinstance(login, tuple) else (login, "User")
    return {"login": login, "type": kind}


class World:
    name = "acme/website"
    account = "axit-agent"

    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        self.api_url = self.links_to = f"{site}/api/v3"
        self.lock = threading.RLock()
        self.private, self.has_drafts, self.default_branch = True, True, "main"
        self.fine_grained = False  # such a token cannot read a private repository's checks
        self.may_push = True
        self.former_names = []
        self.issues, self.pulls = {}, {}  # by number; a pull request is an issue too
        self.comments, self.line_comments, self.reviews, self.events = [], [], [], []
        self.check_runs, self.statuses = [], []
        self._ids = count(1000)
        self.repository = folder / f"{self.name}.git"
        self.repository.mkdir(parents=True)
        self.git("init", "--bare", "--template=", "--initial-branch=main")

    def git(self, *arguments, feed=b""):
        command = ["git", f"--git-dir={self.repository}", *arguments]
        return subprocess.check_output(command, input=feed, env=git_environment()).decode()

    def rename(self, name):
        with self.lock:
            self.former_names.append(self.name)
            self.name = name
            os.renames(self.repository, self.folder / f"{name}.git")
            self.repository = self.folder / f"{name}.git"

    def commit(self, files, branch="main"):
        """By path, the new text, or None to delete it."""
        lines = [f"commit refs/heads/{branch}", "committer t <t> now", "data 6", "Change"]
        if self.head(branch):
            lines.append(f"from refs/heads/{branch}^0")
        for path, text in files.items():
            if text is None:
                lines.append(f"D {path}")
            else:
                lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
        self.git(
            "fast-import", "--quiet", "--date-format=now", feed="\n".join([*lines, ""]).encode()
        )

    def head(self, branch):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}").strip()

    def files(self, branch):
        paths = self.git("ls-tree", "-r", "-z", "--name-only", branch).split("\0")[:-1]
        return {path: self.git("show", f"{branch}:{path}") for path in paths}

    def open_issue(self, login, title="The date is wrong", body="It says May."):
        with self.lock:
            number = len(self.issues) + 1
            issue = self._written(login, body, f"issues/{number}")
            self.issues[number] = issue | {
                "number": number,
                "title": title,
                "state": "open",
                "labels": [],
            }
            return number

    def open_pull(self, login, title, body, branch, draft=False):
        with self.lock:
            number = self.open_issue(login, title, body)
            self.issues[number] |= {
                "pull_request": {"merged_at": None},
                "html_url": f"{self.site}/{self.name}/pull/{number}",
            }
            self.pulls[number] = {"branch": branch, "draft": draft}
            return number

    def comment(self, number, login, body):
        where = {"issue_url": f"{self.api_url}/repos/{self.name}/issues/{number}"}
        return self._add(
            self.comments, number, self._written(login, body, f"issues/{number}") | where
        )

    def comment_on_line(self, number, login, body, path, line=1):
        url = f"{self.api_url}/repos/{self.name}/pulls/{number}"
        where = {"pull_request_url": url, "path": path, "line": line}
        return self._add(
            self.line_comments, number, self._written(login, body, f"pull/{number}") | where
        )

    def review(self, number, login, body, state):
        review = self._written(login, body, f"pull/{number}") | {"state": state}
        review["submitted_at"] = review.pop("created_at")
        del review["updated_at"]
        review["pull_request_url"] = f"{self.api_url}/repos/{self.name}/pulls/{number}"
        return self._add(self.reviews, number, review)

    def label(self, number, login, name):
        if {"name": name} not in self.issues[number]["labels"]:
            self.issues[number]["labels"].append({"name": name})
            self._mark(number, login, "labeled", label={"name": name})

    def merge(self, number, login):
        with self.lock:
            branch = self.pulls[number]["branch"]
            tree = self.git("merge-tree", "--write-tree", "main", branch).strip()
            commit = self.git("commit-tree", "-p", "main", "-p", branch, "-m", "Merge", tree)
            self.git("update-ref", "refs/heads/main", commit.strip())
            self.issues[number] |= {"state": "closed", "pull_request": {"merged_at": now()}}
            self._mark(number, login, "merged")

    def said_by_axit(self, number):
        own = [each for each in self.comments if each["user"]["login"] == self.account]
        return [each["body"] for each in own if each["issue_url"].endswith(f"/{number}")]

    def _mark(self, number, login, event, **more):
        mark = {"id": next(self._ids), "event": event, "actor": user(login), "created_at": now()}
        self._add(self.events, number, mark | more | {"issue": self.issues[number]})

    def _add(self, rows, number, row):
        with self.lock:
            rows.append(row)
            self.issues[number]["updated_at"] = now()
        return row

    def _written(self, login, body, page):
        return {
            "id": next(self._ids),
            "user": user(login),
            "body": body,
            "html_url": f"{self.site}/{self.name}/{page}",
            "created_at": now(),
            "updated_at": now(),
        }
