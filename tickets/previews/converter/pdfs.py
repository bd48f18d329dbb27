from typing import IO

import pypdfium2

from tickets.previews.converter.pictures import draw
from tickets.previews.shapes import Preview

MAX_PAGES = 20
LONGEST_SIDE = 1700


def convert(file: IO[bytes], _name: str) -> Preview:
    """As pictures, since a phone's browser shows no PDF inside a page."""
    document = pypdfium2.PdfDocument(file)
    document.init_forms()
    preview = Preview("pages", cut=len(document) > MAX_PAGES)
    for number in range(min(len(document), MAX_PAGES)):
        page = document[number]
        image = page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil()
        preview.pictures.append(draw(image, number))
        preview.text += page.get_textpage().get_text_bounded().replace("\r\n", "\n") + "\n"
    return preview
