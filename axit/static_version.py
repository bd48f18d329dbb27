import hashlib
from importlib.metadata import version
from pathlib import Path


def static_version(folder: Path) -> str:
    """Part of every static file's address, so that browsers may keep the files for good."""
    digest = hashlib.sha256(version("django-htmx").encode())
    for file in sorted(each for each in folder.rglob("*") if each.is_file()):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
