from typing import IO, Any

import mammoth

from tickets.previews.converter.pictures import keep
from tickets.previews.shapes import MAX_TEXT_CHARS, Preview

STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


def convert(file: IO[bytes], _name: str) -> Preview:
    preview = Preview("prose")

    def address(picture: Any) -> dict[str, str]:
        with picture.open() as content:
            return {"src": keep(content, preview)}

    html = mammoth.convert_to_html(
        file,
        style_map=STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(address),
    ).value
    preview.html = html[:MAX_TEXT_CHARS]
    preview.cut |= len(html) > MAX_TEXT_CHARS
    preview.text = mammoth.extract_raw_text(file).value.replace("\n\n", "\n")
    return preview
