from typing import IO

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from tickets.previews.shapes import Preview

# Told apart by content: a phone's HEIC often arrives under another name.
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "ICO"]
LARGEST = (2000, 8000)

register_heif_opener()


def convert(file: IO[bytes], _name: str) -> Preview:
    with Image.open(file, formats=FORMATS) as image:
        text = f"({image.format} picture, {image.width}×{image.height})"
        return Preview("picture", text, pictures=[draw(image, 0)])


def draw(image: Image.Image, number: int) -> tuple[int, int]:
    image.thumbnail(LARGEST)
    upright = ImageOps.exif_transpose(image)
    upright.save(f"{number}.webp", quality=88, method=1)
    return upright.size
