"""Where a channel's things lie on disk. A sandbox sees only `folder`, `lock` and its own state."""

from dataclasses import dataclass
from pathlib import Path

from django.conf import settings


@dataclass(frozen=True)
class Places:
    channel_id: int

    @property
    def home(self) -> Path:
        return settings.DATA_DIR / "channels" / str(self.channel_id)

    @property
    def folder(self) -> Path:
        return self.home / "folder"

    @property
    def lock(self) -> Path:
        return self.home / "folder.lock"

    @property
    def checkpoints(self) -> Path:
        return self.home / "checkpoints.git"

    def state(self, ticket_id: int) -> Path:
        return self.home / "state" / str(ticket_id)

    def inbox(self, ticket_id: int) -> Path:
        return self.home / "inbox" / str(ticket_id)

    def outbox(self, ticket_id: int) -> Path:
        return self.home / "outbox" / str(ticket_id)

    def copy(self, run_id: int) -> Path:
        return self.home / "copies" / str(run_id)

    def log(self, run_id: int) -> Path:
        return self.home / "logs" / f"{run_id}.log"

    def prepare(self, ticket_id: int) -> None:
        own = (self.state(ticket_id), self.inbox(ticket_id), self.outbox(ticket_id))
        for folder in (self.folder, self.home / "logs", *own):
            folder.mkdir(parents=True, exist_ok=True)
        self.lock.touch()
