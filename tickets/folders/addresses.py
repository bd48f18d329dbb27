from urllib.parse import quote

from django.urls import reverse


def version_url(channel_id: int, version: str) -> str:
    return reverse("version", args=[channel_id, version])


def file_url(base: str, way: str, path: str) -> str:
    """`base` is a version's address or a share's, and `way` is how the file is to be had."""
    return f"{base}{way}/{quote(path)}"
