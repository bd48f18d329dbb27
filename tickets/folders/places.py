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

    def log(self, run_id: int) -> Path:
        return self.home / "logs" / f"{run_id}.log"

    def prepare(self, ticket_id: int) -> None:
        for folder in (self.folder, self.state(ticket_id), self.home / "logs"):
            folder.mkdir(parents=True, exist_ok=True)
        self.lock.touch()
