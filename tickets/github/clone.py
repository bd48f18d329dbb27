"""The server's own bare clone. No sandbox sees it, and no configuration or hook but this runs."""

import base64
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from django.utils.translation import gettext as _

from tickets.folders.places import Places
from tickets.github.client import GitHubError, token_of
from tickets.github.models import Repository
from tickets.locks import held

TIMEOUT_SECONDS = 1800
_INHERITED = ("PATH", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "GIT_SSL_CAINFO")
# How git reports HTTP 401, 403 and 404, which no waiting mends.
_DENIED = re.compile(r"could not read Username|returned error: 403|repository '.*' not found")
_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "user.name": "AXIT",
    "user.email": "axit@axit.invalid",
}


class Clone:
    def __init__(self, repository: Repository, scratch: Path) -> None:
        self.repository = repository
        self.places = Places(repository.channel_id)
        self.path = self.places.home / "github.git"
        self.scratch = scratch  # holds this use's index and work tree

    def fetch(self, branch: str) -> str:
        """Return the branch's commit."""
        local = f"refs/remotes/origin/{branch}"
        self._remote("fetch", "--no-tags", f"+refs/heads/{branch}:{local}")
        return self.text("rev-parse", "--verify", local)

    def push(self, commit: str, branch: str) -> None:
        """Never forced, so nobody's commits are lost."""
        self._remote("push", "--porcelain", f"{commit}:refs/heads/{branch}")

    def holds(self, commit: str, ancestor: str) -> bool:
        return not self.text("rev-list", "--max-count=1", ancestor, f"^{commit}")

    def take_blobs(self, blobs: Iterable[str]) -> None:
        """Copy these from the channel's checkpoints."""
        if wanted := "".join(f"{blob}\n" for blob in set(blobs)).encode():
            source = self.places.checkpoints
            with TemporaryFile(dir=self.scratch) as pack:
                self.git("pack-objects", "-q", "--stdout", feed=wanted, output=pack, git_dir=source)
                pack.seek(0)
                self.git("index-pack", "--stdin", feed=pack)

    def text(self, *arguments: str, feed: bytes = b"") -> str:
        return self.git(*arguments, feed=feed).decode(errors="replace").strip()

    def git(
        self,
        *arguments: str,
        feed: bytes | IO[bytes] = b"",
        output: IO[bytes] | None = None,
        git_dir: Path | None = None,
        config: dict[str, str] | None = None,
        fine: tuple[int, ...] = (0,),
    ) -> bytes:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_DIR": str(git_dir or self.path),
            "GIT_INDEX_FILE": str(self.scratch / "index"),
        }
        # In the environment, since anyone on the host can read a command line.
        settings = _CONFIG | (config or {})
        environment["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.scratch / "tree",
                env=environment,
                input=feed if isinstance(feed, bytes) else None,
                stdin=None if isinstance(feed, bytes) else feed,
                stdout=output or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitHubError(f"git {arguments[0]}: timed out", wait=0) from None
        if done.returncode not in fine:
            said = (done.stderr + (done.stdout or b"")[:500]).decode(errors="replace").strip()
            raise GitHubError(f"git {arguments[0]}: {said}", status=done.returncode)
        return done.stdout

    def _remote(self, command: str, option: str, refspec: str) -> None:
        login = base64.b64encode(f"x-access-token:{token_of(self.repository)}".encode()).decode()
        config = {"http.extraHeader": f"Authorization: Basic {login}"}
        try:
            self.git(command, option, f"{self.repository.url}.git", refspec, config=config)
        except GitHubError as error:
            if _DENIED.search(str(error)):
                advice = _("The token is not allowed to do this.")
                raise GitHubError(f"{advice} ({error})") from None
            # Git ends with 1 when a push is refused, and with 128 when the transfer fails.
            raise GitHubError(str(error), wait=None if error.status == 1 else 0) from None


@contextmanager
def own_clone(repository: Repository) -> Iterator[Clone]:
    """One user at a time. Never inside `channel_locked`."""
    Places(repository.channel_id).home.mkdir(parents=True, exist_ok=True)
    with held(f"clone-{repository.channel_id}"), TemporaryDirectory() as scratch:
        Path(scratch, "tree").mkdir()
        clone = Clone(repository, Path(scratch))
        for left_by_a_crash in (*clone.path.glob("*.lock"), *clone.path.glob("refs/**/*.lock")):
            left_by_a_crash.unlink()
        clone.git("init", "--bare", "--template=")
        yield clone
