from dataclasses import dataclass
from datetime import date, datetime, time

from django.db.models import F, QuerySet

from channels_app.accounts.models import Member
from channels_app.messages.access import drawable
from channels_app.messages.models import Message
from channels_app.rooms.access import visible_channels
from channels_app.search.entries import STRETCHES, stretch_label
from channels_app.search.index import has_terms
from channels_app.search.models import SearchEntry
from channels_app.search.terms import fold, label, terms_of_word, words_in

PAGE_SIZE = 50
MAX_QUERY_LENGTH = 200


@dataclass(frozen=True)
class Query:
    q: str = ""
    channel: int | None = None
    author: int | None = None
    kind: str = ""
    # Both days count, on the searcher's own clock.
    since: date | None = None
    until: date | None = None
    # Only messages with a lower id: how the next page is asked for.
    before: int | None = None


@dataclass(frozen=True)
class Found:
    messages: list[Message]
    next_before: int | None = None


def search(member: Member, query: Query, limit: int = PAGE_SIZE) -> Found:
    """Newest first, among what this member may read now."""
    channels = visible_channels(member)
    if query.channel is not None:
        channels = channels.filter(id=query.channel)
    places = [label("in", each) for each in channels.values_list("id", flat=True)]
    words = [fold(each) for each in words_in(query.q)]
    terms = {term for word in words for term in terms_of_word(word)}
    is_filtered = any((query.channel, query.author, query.kind, query.since, query.until))
    if not places or not (terms if words else is_filtered):
        return Found([])
    if query.author is not None:
        terms.add(label("by", query.author))
    if query.kind:
        terms.add(label("is", query.kind))

    if not (span := _ids_to_search(member, query)):
        return Found([])
    # As an expression, or the database might walk the table by id instead of asking the index.
    entries = SearchEntry.objects.alias(place=F("message") + 0).order_by("-place")
    entries = entries.filter(place__range=(span[0], span[-1]))
    for word in words:
        entries = entries.filter(folded_text__contains=word)
    ids = _newest(entries, terms, places, span, limit + 1)
    messages = Message.objects.filter(id__in=ids[:limit], deleted_at=None).order_by("-id")
    return Found(
        list(drawable(messages).select_related("channel")),
        next_before=ids[limit - 1] if len(ids) > limit else None,
    )


def _newest(
    entries: QuerySet[SearchEntry], terms: set[str], places: list[str], span: range, count: int
) -> list[int]:
    """Looks ever further back, so a common word costs no more than its latest matches."""

    def among(*stretches: list[str]) -> list[int]:
        matches = entries.filter(has_terms(terms, places, *stretches))
        return list(matches.values_list("message", flat=True)[:count])

    newest = span[-1]
    for size in STRETCHES:
        ids = among([stretch_label(size, each) for each in (newest, max(newest - size, 0))])
        if len(ids) == count or len(span) <= size:
            return ids
    return among()


def _ids_to_search(member: Member, query: Query) -> range:
    """Ids rise with time, so days can be turned into ids."""
    assert member.user
    zone = member.user.zone
    ids = SearchEntry.objects.values_list("message", flat=True)
    by_time = ids.order_by("created_at")
    oldest: int | None = 0
    if query.since:
        oldest = by_time.filter(
            created_at__gte=datetime.combine(query.since, time.min, zone)
        ).first()
    if query.until:
        newest = by_time.filter(
            created_at__lte=datetime.combine(query.until, time.max, zone)
        ).last()
    else:
        newest = ids.order_by("message_id").last()
    if oldest is None or newest is None:
        return range(0)
    return range(oldest, min(newest + 1, query.before or newest + 1))
