"""The engines that AXIT can drive, and where their pinned packages keep them."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from workers.protocol import EngineName


@dataclass(frozen=True)
class EngineInfo:
    display_name: str
    default_model: str  # what the pinned CLI asks for when it is told no model
    package: str
    binary_in_package: str

    @property
    def package_folder(self) -> Path:
        return package_folder(self.package)

    @property
    def binary(self) -> Path:
        return self.package_folder / self.binary_in_package


ENGINES: dict[EngineName, EngineInfo] = {
    "claude": EngineInfo("Claude Code", "claude-opus-5-6", "claude_agent_sdk", "_bundled/claude"),
    "codex": EngineInfo("Codex", "gpt-6.2-sol", "codex_cli_bin", "bin/codex"),
}


def package_folder(name: str) -> Path:
    """Found without importing the package, which for an SDK takes a second."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The package {name} is not installed.", name=name)
    return Path(spec.origin).resolve().parent
