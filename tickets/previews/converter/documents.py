from contextlib import suppress
from typing import IO, Any

import mammoth
from PIL import Image

from tickets.previews.converter.pictures import FORMATS, draw
from tickets.previews.shapes import MAX_TEXT_CHARS, Preview

MAX_PICTURES = 40
STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


def convert(file: IO[bytes], _name: str) -> Preview:
    preview = Preview("prose")

    def keep(picture: Any) -> dict[str, str]:
        number = len(preview.pictures)
        preview.cut |= number == MAX_PICTURES
        if number < MAX_PICTURES:
            with (
                suppress(OSError),  # such as a Windows drawing
                picture.open() as content,
                Image.open(content, formats=FORMATS) as image,
            ):
                preview.pictures.append(draw(image, number))
                return {"src": f"#{number}"}
        return {}

    html = mammoth.convert_to_html(
        file,
        style_map=STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(keep),
    ).value
    preview.html = html[:MAX_TEXT_CHARS]
    preview.cut |= len(html) > MAX_TEXT_CHARS
    preview.text = mammoth.extract_raw_text(file).value.replace("\n\n", "\n")
    return preview
