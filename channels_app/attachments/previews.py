"""A browser is only ever shown a picture that was drawn here, never the bytes that were sent."""

import threading
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

register_heif_opener()

FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "HEIF"]
MAX_PIXELS = 52_000_000
LONGEST_SIDE = 1600

# Decoding takes four bytes a pixel, so a room full of cameras has to take turns.
_decoding = threading.Semaphore(2)


def draw_preview(original: Path, preview: Path) -> tuple[int, int] | None:
    """The preview's width and height; None for anything but a sound picture of a known format."""
    try:
        with _decoding, Image.open(original, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image)
            upright.save(preview, "WEBP", quality=85, method=2)
            return upright.size
    # Pillow reports a damaged file with any of these.
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError):
        return None
