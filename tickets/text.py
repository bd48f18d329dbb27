def storable(text: str, limit: int) -> str:
    """Outside text as every database takes it: at most `limit` long, no NUL, no lone surrogate."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text.replace("\0", "").encode(errors="replace").decode()
