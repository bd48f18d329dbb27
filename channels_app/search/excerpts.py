import re

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from channels_app.messages.models import Message
from channels_app.search.entries import searched_text
from channels_app.search.terms import words_in

LENGTH = 220
LEAD = 30


def excerpt(message: Message, query: str) -> SafeString:
    """The text around the first match, as HTML with each match in a `<mark>`."""
    text = searched_text(message).strip()
    words = sorted(words_in(query), key=len, reverse=True)
    pattern = re.compile(f"({'|'.join(map(re.escape, words)) or '(?!)'})", re.IGNORECASE)
    first = pattern.search(text)
    start = first.start() - LEAD if first and first.start() > 2 * LEAD else 0
    end = start + LENGTH
    shown = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    pieces = enumerate(pattern.split(shown))
    opening, closing = SafeString("<mark>"), SafeString("</mark>")
    marked = (
        (opening, piece, closing) if place % 2 else ("", piece, "") for place, piece in pieces
    )
    return format_html_join("", "{}{}{}", marked)
