"""Lists of people for a page: the first hundred whose names hold what was typed."""

import unicodedata
from dataclasses import dataclass

from django.db.models import QuerySet

from channels_app.accounts.models import Member

LENGTH = 100


@dataclass(frozen=True)
class Found:
    people: list[Member]
    left_out: int


def find_people(among: QuerySet[Member], typed: str) -> Found:
    wanted = _searchable(typed.strip().removeprefix("@"))
    rows = among.values_list("id", "user__name", "user__username", "user__title")
    ids = [id for id, *words in rows if wanted in _searchable(" ".join(filter(None, words)))]
    return Found(list(among.filter(id__in=ids[:LENGTH])), len(ids[LENGTH:]))


def _searchable(text: str) -> str:
    """Taken apart, a Korean syllable matches while it is still being typed."""
    return unicodedata.normalize("NFKD", text).lower()
