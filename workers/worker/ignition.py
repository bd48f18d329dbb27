"""Configures and starts the engine that `Boot` names."""

from workers.engines.claude import config as claude
from workers.engines.codex import config as codex
from workers.engines.spawn import Child, spawn
from workers.engines.workflow import config as workflow
from workers.protocol import Boot

PREPARE = {"claude": claude.prepare, "codex": codex.prepare, "workflow": workflow.prepare}


def start_engine(binary: str, boot: Boot) -> Child:
    return spawn(PREPARE[boot["engine"]](binary, boot))
