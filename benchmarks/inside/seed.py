"""Fills a workspace in bulk, with rows like those that the product writes one by one."""

import random
from copy import copy
from itertools import accumulate
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model
from django.test import Client

from channels_app.accounts.models import Member, User, Workspace
from channels_app.messages.models import ChannelEvent, Message
from channels_app.rooms.models import Channel, ChannelMember
from channels_app.search import index
from channels_app.search.entries import STRETCHES
from channels_app.search.models import SearchEntry
from channels_app.search.terms import fold, label, terms_of_text
from tickets.gateway.models import ModelCall
from tickets.lifecycle.models import History, Round, Step, Ticket
from tickets.runs.models import Run, RunEvent

Row = TypeVar("Row", bound=Model)

DISTINCT_TEXTS = 5000
WORDS_A_TEXT = 5
RARE_MATCHES = 5


@transaction.atomic
def people(count: int, channel: int) -> list[str]:
    """New members of this channel. Returns their session keys."""
    workspace = Workspace.objects.get()
    users = User.objects.bulk_create(User(username=f"person{each}") for each in range(count))
    members = Member.objects.bulk_create(Member(workspace=workspace, user=each) for each in users)
    ChannelMember.objects.bulk_create(
        ChannelMember(channel_id=channel, member=each) for each in members
    )
    return [session_of(each) for each in users]


def session_of(user: User) -> str:
    browser = Client()
    browser.force_login(user)
    return str(browser.session.session_key)


def channels(count: int) -> list[int]:
    """New channels, all in the owner's sidebar."""
    owner = Member.objects.get(user__username="owner")
    made = Channel.objects.bulk_create(
        Channel(workspace=owner.workspace, name=f"seeded-{each:03}", kind=Channel.Kind.WORK)
        for each in range(count)
    )
    ChannelMember.objects.bulk_create(ChannelMember(channel=each, member=owner) for each in made)
    return [each.id for each in made]


def messages(count: int, into: list[int], common: list[str], rare: list[str]) -> None:
    """Dealt out over these empty channels. The rare words are in five messages at any size."""
    texts = [" ".join(rare), *_texts(common)]
    values: dict[str, Any] = {
        "texts": texts,
        "terms": [" ".join(terms_of_text(fold(each))) for each in texts],
        "channels": into,
        "authors": list(Member.objects.filter(is_bot=False).values_list("id", flat=True)),
        "count": count,
        "gap": count // RARE_MATCHES,
    }
    labels = [
        f"'{label('in', '')}' || channel_id",
        f"'{label('by', '')}' || author_id",
        f"'{label('is', '')}' || kind",
        *(f"'{label(str(size), '')}' || id / {size}" for size in STRETCHES),
    ]
    given = {
        "channel_id": "(%(channels)s::int[])[1 + mod(n, cardinality(%(channels)s::int[]))]",
        "author_id": "(%(authors)s::int[])[1 + mod(n, cardinality(%(authors)s::int[]))]",
        "seq": "1 + n / cardinality(%(channels)s::int[])",
        "text": "text",
        "html": "'<p>' || text || '</p>'",
        "created_at": "now() - (%(count)s - n) * interval '10 seconds'",
        "data": "'{}'",
    }
    for field in Message._meta.concrete_fields:
        if field.attname not in given and field.has_default():
            given[field.attname], values[field.attname] = (
                f"%({field.attname})s",
                field.get_default(),
            )
    with connection.cursor() as cursor:
        # Foreign keys go unchecked, and the index is built once: each is many times faster.
        cursor.execute("SET session_replication_role = replica; SET maintenance_work_mem = '512MB'")
        cursor.execute("DROP INDEX search_index")
        cursor.execute(
            """CREATE TEMPORARY TABLE pool AS SELECT text, terms, place - 1 AS place
            FROM unnest(%(texts)s::text[], %(terms)s::text[]) WITH ORDINALITY _(text, terms, place);
            CREATE INDEX ON pool (place); CREATE INDEX ON pool USING hash (text); ANALYZE pool""",
            values,
        )
        cursor.execute(
            f"""WITH stored AS (
                INSERT INTO {Message._meta.db_table} ({", ".join(given)})
                SELECT {", ".join(given.values())} FROM generate_series(0, %(count)s - 1) n
                JOIN pool ON place = sign(mod(n, %(gap)s))::int * (1 + mod(n, {len(texts) - 1}))
                ORDER BY n RETURNING id, channel_id, author_id, kind, text, created_at)
            INSERT INTO {SearchEntry._meta.db_table} (message_id, terms, folded_text, created_at)
            SELECT id, concat_ws(' ', {", ".join(labels)}, terms), text, created_at
            FROM stored JOIN pool USING (text) ORDER BY id""",
            values,
        )
    for place, channel in enumerate(into):
        Channel.objects.filter(id=channel).update(last_seq=len(range(place, count, len(into))))
    index.create("default")
    analyze()


def events(of: list[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {ChannelEvent._meta.db_table}
            (channel_id, seq, type, message_id, created_at)
            SELECT channel_id, seq, %s, id, created_at FROM {Message._meta.db_table}
            WHERE channel_id = ANY(%s)""",
            [ChannelEvent.Type.POSTED.value, of],
        )


@transaction.atomic
def tickets(count: int, like: int) -> None:
    """Copies of a finished ticket, each hung on one of the oldest messages."""
    ticket = Ticket.objects.get(id=like)
    roots = list(Message.objects.order_by("id")[:count])
    copies = Ticket.objects.bulk_create(
        _copy(ticket, trigger=None, card=None, channel_id=at.channel_id, message=at, thread=at)
        for at in roots
    )
    rounds = Round.objects.bulk_create(
        _copy(ticket.round, ticket=each, result=each.message) for each in copies
    )
    run = ticket.runs.get()
    Run.objects.bulk_create(
        _copy(run, ticket=each.ticket, round=each, token_digest=str(each.id)) for each in rounds
    )
    steps, notes = list(ticket.steps.all()), list(ticket.history.all())
    calls = list(ModelCall.objects.filter(round=ticket.round))
    Step.objects.bulk_create(_copy(step, ticket=each) for each in copies for step in steps)
    History.objects.bulk_create(_copy(note, ticket=each) for each in copies for note in notes)
    ModelCall.objects.bulk_create(
        _copy(call, round=each, run=None) for each in rounds for call in calls
    )


def workspace(members: int, rooms: int, said: int) -> list[int]:
    """Returns its channels. Everyone is in the first."""
    made = channels(rooms)
    people(members, made[0])
    messages(said, made, common=["매출", "report"], rare=["해파리"])
    events(made)
    return made


def log(ticket: int, lines: int) -> int:
    """Returns the id of the 200th line."""
    run = Run.objects.get(ticket=ticket)
    made = RunEvent.objects.bulk_create(
        (
            RunEvent(run=run, seq=1000 + each, kind="tool", command=f"wc -l {each}.csv", text="42")
            for each in range(lines)
        ),
        batch_size=5000,
    )
    analyze()
    return made[199].id


def owner_session() -> str:
    return session_of(User.objects.get(username="owner"))


def analyze() -> None:
    """As autovacuum would have done, had the rows come over months."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def _texts(common: list[str]) -> list[str]:
    """Half Korean and half English. Words follow Zipf's law, with the common ones at its head."""
    chance = random.Random(1)
    syllables = "가고기나다대도리마무보사서소수시아어오이일자전정주지하한회"
    words = list(common)
    for _ in range(1500):
        words.append("".join(chance.choices(syllables, k=chance.randint(2, 3))))
        words.append("".join(chance.choices("acdehilmnorstu", k=chance.randint(3, 7))))
    weights = list(accumulate(1 / rank for rank in range(2, len(words) + 2)))
    drawn = (
        chance.choices(words, cum_weights=weights, k=WORDS_A_TEXT) for _ in range(DISTINCT_TEXTS)
    )
    return list(dict.fromkeys(map(" ".join, drawn)))


def _copy(row: Row, **changes: Any) -> Row:
    twin = copy(row)
    for name, value in {"pk": None, **changes}.items():
        setattr(twin, name, value)
    return twin
