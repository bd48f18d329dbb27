"""The files whose change a person must always approve."""

from pathlib import PurePosixPath

_PROTECTED_FOLDERS = frozenset(
    [
        ".github",
        ".circleci",
        ".buildkite",
        ".gitlab",
        ".ci",
        ".husky",
        ".githooks",
        ".devcontainer",
        ".vscode",
        ".claude",
        ".codex",
        ".cursor",
        ".agents",
        ".gemini",
        "requirements",
    ]
)
_PROTECTED_NAMES = [
    ".gitlab-ci.yml",
    ".travis.yml",
    "jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".pre-commit-config.yaml",
    "codeowners",
    ".gitmodules",
    "dockerfile*",
    "package.json",
    "*-lock.json",
    "*-lock.yaml",
    "npm-shrinkwrap.json",
    "*.lock",
    "*.lockb",
    "deno.json*",
    ".npmrc",
    ".yarnrc*",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements*.txt",
    "requirements*.in",
    "constraints*.txt",
    "pipfile",
    "environment.y*ml",
    "go.mod",
    "go.sum",
    "cargo.toml",
    "gemfile",
    "*.gemspec",
    "pom.xml",
    "*.gradle",
    "*.gradle.kts",
    "libs.versions.toml",
    "composer.json",
    "*.csproj",
    "packages.config",
    "mix.exs",
    "pubspec.yaml",
    "package.swift",
    "podfile",
    "agents*.md",
    "claude*.md",
    "gemini.md",
    "skill.md",
    ".cursorrules",
    ".mcp.json",
]


def is_protected(path: str) -> bool:
    """CI files, dependency manifests and instructions for agents."""
    name = PurePosixPath(path.lower())
    in_folder = not _PROTECTED_FOLDERS.isdisjoint(name.parts)
    return in_folder or any(map(name.match, _PROTECTED_NAMES))
