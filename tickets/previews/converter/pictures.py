from contextlib import suppress
from typing import IO

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from tickets.previews.shapes import Preview

# Told apart by content: a phone's HEIC often arrives under another name.
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "ICO"]
LARGEST = (2000, 8000)
MAX_IN_A_DOCUMENT = 40

register_heif_opener()


def convert(file: IO[bytes], _name: str) -> Preview:
    with Image.open(file, formats=FORMATS) as image:
        text = f"({image.format} picture, {image.width}×{image.height})"
        return Preview("picture", text, pictures=[draw(image, 0)])


def keep(file: IO[bytes], preview: Preview) -> str:
    """Add a document's picture to its preview, and return its address there, if it has one."""
    number = len(preview.pictures)
    preview.cut |= number == MAX_IN_A_DOCUMENT
    if number < MAX_IN_A_DOCUMENT:
        # A Windows drawing, for one, cannot be opened.
        with suppress(OSError), Image.open(file, formats=FORMATS) as image:
            preview.pictures.append(draw(image, number))
            return f"#{number}"
    return "#"


def draw(image: Image.Image, number: int) -> tuple[int, int]:
    image.thumbnail(LARGEST)
    upright = ImageOps.exif_transpose(image)
    upright.save(f"{number}.webp", quality=88, method=1)
    return upright.size
