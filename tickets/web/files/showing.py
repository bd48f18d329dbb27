"""What `preview.html` is given to show a file. A converter's HTML is made safe here."""

import posixpath
from functools import partial
from typing import Any
from urllib.parse import unquote

import nh3
from django.http import Http404
from openpyxl.utils import get_column_letter

from tickets.folders.kinds import Kind, kind_of
from tickets.folders.names import composed
from tickets.previews.making import preview_of
from tickets.previews.shapes import Link, Preview
from tickets.web.files.showcases import Showcase
from tickets.web.files.web_pages import page_url

GLANCE_ROWS = 12
GLANCE_SLIDES = 4
GLANCE_HTML_CHARS = 6000

_TAGS = {
    *("a", "b", "blockquote", "br", "code", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "img"),
    *("li", "ol", "p", "pre", "s", "span", "strong", "sub", "sup", "table", "tbody", "td", "th"),
    *("thead", "tr", "ul"),
}
_SCHEMES = {"http", "https", "mailto"}
_CELL = {"colspan", "rowspan"}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "td": _CELL, "th": _CELL}


def showing(
    showcase: Showcase, path: str, brief: bool = False, as_code: bool = False, online: bool = False
) -> dict[str, Any]:
    kind = kind_of(path)
    shown: dict[str, Any] = {
        "path": path,
        "name": composed(posixpath.basename(path)),
        "kind": kind,
        "brief": brief,
        "download_url": showcase.url("download", path),
    }
    try:
        showcase.source.mark(path)
        if kind == Kind.PAGE and not as_code:
            return shown | {"page_url": page_url(showcase, path, online)}
        if kind == Kind.DRAWING:
            return shown | {"drawing_url": showcase.url("picture/0", path)}
        preview = preview_of(showcase.source, path)
    except FileNotFoundError:
        raise Http404 from None
    if brief:
        preview.html, preview.pictures = preview.html[:GLANCE_HTML_CHARS], preview.pictures[:1]
        preview.sheets, preview.slides = preview.sheets[:1], preview.slides[:GLANCE_SLIDES]
        for sheet in preview.sheets:
            sheet.rows = sheet.rows[:GLANCE_ROWS]
    safe = partial(_safe_prose, showcase, path)
    widths = (len(sheet.rows[0].cells) if sheet.rows else 0 for sheet in preview.sheets)
    letters = ([get_column_letter(n + 1) for n in range(width)] for width in widths)
    return shown | {
        "preview": preview,
        "html": _safe_code(preview.html) if preview.form == "code" else safe(preview.html),
        "slides": [(slide, safe(slide.html)) for slide in preview.slides],
        "sheets": list(zip(preview.sheets, letters, strict=True)),
        "pictures": [
            (showcase.url(f"picture/{number}", path), *size, _links_on(preview, number))
            for number, size in enumerate(preview.pictures)
        ],
    }


def _links_on(preview: Preview, picture: int) -> list[Link]:
    safe = (each for each in preview.links if each.url.partition(":")[0].lower() in _SCHEMES)
    return [each for each in safe if each.picture == picture and ":" in each.url]


def _safe_code(html: str) -> str:
    return nh3.clean(html, tags={"span"}, attributes={"span": {"class"}})


def _safe_prose(showcase: Showcase, path: str, html: str) -> str:
    """Pictures come only from the document itself or from its folder."""

    def redirect(_tag: str, name: str, value: str) -> str | None:
        if name not in ("src", "href") or (name == "href" and ":" in value):
            return value
        if name == "src" and value[:1] == "#" and value[1:].isdecimal():
            return showcase.url(f"picture/{value[1:]}", path)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(value)))
        if ":" in value or "#" in value or beside.startswith(("..", "/")):
            return None
        return showcase.url("picture/0" if name == "src" else "view", beside)

    return nh3.clean(
        html,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=redirect,
        url_schemes=_SCHEMES,
    )
