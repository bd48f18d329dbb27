"""What a file is, going by its name, and which of a result's files people came for."""

from enum import StrEnum
from pathlib import PurePosixPath

from tickets.folders.names import composed


class Kind(StrEnum):
    """The likeliest deliverable first."""

    PAGE = "page"
    PDF = "pdf"
    DOCUMENT = "document"
    SLIDES = "slides"
    WORKBOOK = "workbook"
    CLOSED = "closed"  # for another program to open
    MARKDOWN = "markdown"
    PICTURE = "picture"
    DRAWING = "drawing"
    TABLE = "table"
    TEXT = "text"  # or else whatever it turns out to be


_SUFFIXES = {
    Kind.PAGE: "html htm",
    Kind.PDF: "pdf",
    Kind.DOCUMENT: "docx",
    Kind.SLIDES: "pptx",
    Kind.WORKBOOK: "xlsx xlsm xls",
    Kind.CLOSED: "ppt doc hwp hwpx zip gz 7z mp4 mov webm mp3 wav m4a",
    Kind.MARKDOWN: "md markdown",
    Kind.PICTURE: "png jpg jpeg gif webp avif heic heif bmp tif tiff ico",
    Kind.DRAWING: "svg",
    Kind.TABLE: "csv tsv",
}
KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix[1:].lower()


def kind_of(path: str) -> Kind:
    return KINDS.get(suffix_of(path), Kind.TEXT)


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def deliverables_first(paths: list[str], said: str) -> list[str]:
    """`said` is the request and the report: a document that they name comes before the rest."""
    said = composed(said[:10_000] + said[-10_000:])
    order = list(Kind)

    def rank(path: str) -> tuple[object, ...]:
        kind, name = kind_of(path), composed(PurePosixPath(path).name)
        standing = (is_hidden(path), kind == Kind.TEXT, name not in said, order.index(kind))
        return (*standing, path.count("/"), name != "index.html", path)

    return sorted(paths, key=rank)
