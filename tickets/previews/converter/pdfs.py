import ctypes
from collections.abc import Iterator
from typing import IO, Any

import pypdfium2
from pypdfium2 import raw

from tickets.previews.converter.pictures import draw
from tickets.previews.shapes import Link, Preview

MAX_PAGES = 20
MAX_LINKS = 1000
MAX_ADDRESS_BYTES = 4096
LONGEST_SIDE = 1700


def convert(file: IO[bytes], _name: str) -> Preview:
    """As pictures, since a phone's browser shows no PDF inside a page."""
    document = pypdfium2.PdfDocument(file)
    document.init_forms()
    preview = Preview("pages", cut=len(document) > MAX_PAGES)
    for number in range(min(len(document), MAX_PAGES)):
        page = document[number]
        bitmap = page.render(scale=LONGEST_SIDE / max(page.get_size()))
        preview.pictures.append(draw(bitmap.to_pil(), number))
        preview.text += page.get_textpage().get_text_bounded().replace("\r\n", "\n") + "\n"
        preview.links += _links(page, number, bitmap.get_posconv(page))
    del preview.links[MAX_LINKS:]
    return preview


def _links(page: Any, number: int, positions: Any) -> Iterator[Link]:
    place, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, place, link):
        action, address = (
            raw.FPDFLink_GetAction(link),
            ctypes.create_string_buffer(MAX_ADDRESS_BYTES),
        )
        raw.FPDFAction_GetURIPath(page.pdf, action, address, len(address))
        if address.value and raw.FPDFLink_GetAnnotRect(link, box):
            corners = (
                positions.to_bitmap(box.left, box.top),
                positions.to_bitmap(box.right, box.bottom),
            )
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            url = address.value.decode(errors="replace")
            yield Link(number, url, left, top, right - left, bottom - top)
