"""A backup is a gzipped tar: `manifest.json`, `database/<model>/<n>`, `data/…`, `end`."""

import gzip
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings

from axit.operations.backup import rows
from axit.operations.backup.files import Packer
from tickets.locks import held

FORMAT = 1
MANIFEST = "manifest.json"
END = "end"  # without it, a backup that broke off could pass for a whole one
STAGING_PREFIX = "restoring-"
# What only a living process needs.
PASSING = ("cache", "locks", "runners", "trash", "lost+found")


class Refused(Exception):
    """Nothing was changed."""


class Manifest(msgspec.Struct):
    format: int
    migrations: list[rows.Migration]
    tables: dict[str, rows.Table]


def write_backup(output: IO[bytes], warn: Callable[[str], None]) -> None:
    """Rows come first: a file is there before the row that names it, so none can be missing.

    No new writer starts meanwhile, so a folder is ahead of the rows only where they show a run.
    """
    with (
        held("writers"),
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=output) as compressed,
        tarfile.open(fileobj=compressed, mode="w|", format=tarfile.PAX_FORMAT) as archive,
    ):
        packer = Packer(archive, warn)
        with rows.snapshot():
            _add_database(packer)
        packer.add_folder("data")
        for path in sorted(filter(_is_lasting, settings.DATA_DIR.iterdir())):
            # Only the operator can have made a link here, to a larger disk for one.
            packer.add_tree(f"data/{path.name}", str(path.resolve()))
        packer.add_bytes(END, b"")


def _add_database(packer: Packer) -> None:
    migrations = rows.applied_migrations()
    if not migrations:
        raise Refused("There is nothing to back up. Check AXIT_DATA_DIR and DATABASE_URL.")
    if rows.unknown(migrations):
        raise Refused("This database belongs to a later version of AXIT. Back it up with that.")
    models = rows.models_after(migrations)
    tables = {label: rows.describe(model) for label, model in models.items()}
    packer.add_bytes(MANIFEST, msgspec.json.encode(Manifest(FORMAT, migrations, tables)))
    packer.add_folder("database")
    for label, model in models.items():
        packer.add_folder(f"database/{label}")
        for number, piece in enumerate(rows.pieces(model)):
            packer.add_bytes(f"database/{label}/{number:08}", piece)


def _is_lasting(path: Path) -> bool:
    database = Path(str(settings.DATABASES["default"]["NAME"]))
    is_database = path.parent == database.parent and path.name.startswith(database.name)
    return not (is_database or path.name in PASSING or path.name.startswith(STAGING_PREFIX))
