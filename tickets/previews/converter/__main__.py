"""Usage: KIND NAME < FILE. The preview and its pictures are written to the working folder."""

import sys
from importlib import import_module
from pathlib import Path

import msgspec

from tickets.previews.converter.confinement import confine
from tickets.previews.shapes import MAX_TEXT_CHARS, Preview

# Each is imported only when it is needed, since importing takes longer than most files do.
MODULES = {
    "pdf": "pdfs",
    "document": "documents",
    "slides": "slides",
    "workbook": "workbooks",
    "markdown": "markdown",
    "picture": "pictures",
    "table": "tables",
}


def main(kind: str, name: str) -> None:
    module = import_module(f"{__package__}.{MODULES.get(kind, 'code')}")
    confine()
    try:
        preview = module.convert(sys.stdin.buffer, name)
    except MemoryError:
        preview = Preview("too_heavy")
    except Exception:  # each library has its own errors for a damaged file, and some have any
        preview = Preview("damaged")
    preview.cut |= len(preview.text) > MAX_TEXT_CHARS
    preview.text = preview.text[:MAX_TEXT_CHARS]
    Path("preview.json").write_bytes(msgspec.json.encode(preview))


if __name__ == "__main__":
    main(*sys.argv[1:])
