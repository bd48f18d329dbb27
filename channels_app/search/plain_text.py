import html
import re
import unicodedata

from channels_app.messages.models import Message

# Enough for the HTML that our own Markdown renderer writes, where all other brackets are escaped.
_TAG = re.compile(r"<[^>]*>")


def plain_text(message: Message) -> str:
    """What a reader sees, on one line, so that `**매출**을` is the one word it looks like."""
    text = html.unescape(_TAG.sub("", message.html))
    return unicodedata.normalize("NFC", " ".join(text.split()))
