"""The inverted index over `SearchEntry.terms`: the only part of search that differs by database."""

from collections.abc import Collection
from typing import Any

from django.db import connection, connections
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL

from channels_app.search.models import SearchEntry

_ENTRIES = SearchEntry._meta.db_table
_ADD = "INSERT INTO search_index(rowid, terms) VALUES (new.message_id, new.terms);"
_DROP = (
    "INSERT INTO search_index(search_index, rowid, terms)"
    " VALUES ('delete', old.message_id, old.terms);"
)
_DEFINITIONS = {
    "sqlite": [
        f"""CREATE VIRTUAL TABLE IF NOT EXISTS search_index USING fts5(terms, tokenize='ascii',
            content='{_ENTRIES}', content_rowid='message_id', detail='none', columnsize=0)""",
        *(
            f"CREATE TRIGGER IF NOT EXISTS search_{event} AFTER {event} ON {_ENTRIES}"
            f" BEGIN {steps} END"
            for event, steps in {"insert": _ADD, "delete": _DROP, "update": _DROP + _ADD}.items()
        ),
    ],
    "postgresql": [
        # Every search reads the whole pending list, so it is kept short.
        f"""CREATE INDEX IF NOT EXISTS search_index ON {_ENTRIES}
            USING gin ((string_to_array(terms, ' ') COLLATE "C"))
            WITH (gin_pending_list_limit = 256)"""
    ],
}


def create(using: str, **_signal: Any) -> None:
    """After every `migrate`, because SQLite drops a table's triggers whenever it is altered."""
    database = connections[using]
    if _ENTRIES in database.introspection.table_names():
        with database.cursor() as cursor:
            for statement in _DEFINITIONS[database.vendor]:
                cursor.execute(statement)


def has_terms(all_of: Collection[str], *any_of: Collection[str]) -> RawSQL:
    """For entries with every one of the first terms, and at least one of each further group."""
    if connection.vendor == "postgresql":
        column = "string_to_array(terms, ' ') COLLATE \"C\""
        conditions = [f"{column} @> %s::text[]", *[f"{column} && %s::text[]"] * len(any_of)]
        groups = [list(each) for each in (all_of, *any_of)]
        return RawSQL(" AND ".join(conditions), groups, BooleanField())
    alternatives = [*([each] for each in all_of), *any_of]
    # No term holds a quotation mark.
    query = " AND ".join('("' + '" OR "'.join(each) + '")' for each in alternatives)
    matching = "message_id IN (SELECT rowid FROM search_index WHERE search_index MATCH %s)"
    return RawSQL(matching, [query], BooleanField())
