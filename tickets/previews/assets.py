"""Which files a web page may load: those that it names, itself or through another that it loads."""

import html
import posixpath
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from tickets.folders.kinds import is_hidden, suffix_of
from tickets.folders.names import composed
from tickets.previews.decoding import read_text
from tickets.previews.sources import Source

MAX_FILES_READ = 200
MAX_CHARS_READ = 4 * 2**20

CODE = {"html", "htm", "css", "js", "mjs"}
MEDIA = {
    *("png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "woff", "woff2", "ttf", "otf"),
    *("mp4", "webm", "mp3", "wav", "ogg", "wasm"),
}
DATA = {"json", "geojson", "csv", "tsv"}  # only beside the page, or below it

_QUOTED = re.compile(r"""(?<=["'`])[^"'`<>\n]{1,300}""")
_BARE = re.compile(r"""[^\s"'`()<>,=]{1,300}""")
_WORTH_A_LOOK = re.compile(rf"/$|\$\{{|\.({'|'.join(CODE | MEDIA | DATA)})\b", re.IGNORECASE)


@dataclass
class Assets:
    page: str
    files: set[str] = field(default_factory=set)
    # A script that makes up names, as in `photos/${n}.jpg`, may load the media there.
    folders: set[str] = field(default_factory=set)

    def allow(self, path: str) -> bool:
        path, suffix = composed(path), suffix_of(path)
        if path == self.page:
            return True
        if is_hidden(path) or (suffix in DATA and not _is_in(posixpath.dirname(self.page), path)):
            return False
        named = path in self.files and suffix in CODE | MEDIA | DATA
        return named or (suffix in MEDIA and posixpath.dirname(path) in self.folders)


def assets_of(source: Source, page: str) -> Assets:
    assets = Assets(composed(page), {composed(page)})
    unread, room = deque([assets.page]), MAX_CHARS_READ
    for _ in range(MAX_FILES_READ):
        if not unread or room <= 0:
            break
        path, text = unread.popleft(), ""
        with suppress(FileNotFoundError), source.open(path) as file:
            text = read.text if (read := read_text(file, room)) else ""
        room -= len(text)
        names = {*_QUOTED.findall(text), *_BARE.findall(text)}
        for name in sorted(filter(_WORTH_A_LOOK.search, names)):
            unread += _note(assets, path, name)
    return assets


def _note(assets: Assets, named_in: str, written: str) -> list[str]:
    """Return the newly named files that may name more."""
    name = composed(unquote(re.split(r"[?#]|\$\{", html.unescape(written))[0]))
    if ":" in name or name.startswith("//"):
        return []
    home, found = posixpath.dirname(assets.page), []
    # A script's addresses count from its page, and a style sheet's from itself.
    for start in {home} if name.startswith("/") else {home, posixpath.dirname(named_in)}:
        path = posixpath.normpath(posixpath.join(start, name.lstrip("/")))
        if name.endswith("/") or "${" in written:
            folder = path if name.endswith("/") else posixpath.dirname(path)
            if folder not in ("", ".") and not _is_in(folder, assets.page):
                assets.folders.add(folder)
        elif path not in assets.files:
            assets.files.add(path)
            found += [path] if suffix_of(path) in CODE and assets.allow(path) else []
    return found


def _is_in(folder: str, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
