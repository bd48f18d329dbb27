"""The whole archive is unpacked aside and checked before anything is touched."""

import gzip
import os
import tarfile
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from axit.operations.backup import rows
from axit.operations.backup.files import unpack
from axit.operations.backup.making import END, FORMAT, MANIFEST, STAGING_PREFIX, Manifest, Refused
from axit.serving.presence import RESTORING, is_serving
from channels_app.accounts.models import User
from tickets.folders.copies import remove_folder
from tickets.locks import held
from tickets.runs.aftermath import OUTAGE
from tickets.runs.closing import close_run, revoke_run
from tickets.runs.models import Run, RunnerHost
from workers.launchers.base import Exit

LATER = "This backup was made by a later version of AXIT. Upgrade, then restore."


def restore_backup(source: IO[bytes]) -> None:
    with held(RESTORING), ExitStack() as after:
        if is_serving():
            raise Refused("AXIT is running on this data folder. Stop it, then restore.")
        if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
            raise Refused("This installation is in use. Restore into an empty database.")
        staging = Path(tempfile.mkdtemp(dir=settings.DATA_DIR, prefix=STAGING_PREFIX))
        after.callback(remove_folder, staging)
        manifest = _unpack(source, staging)
        moves = _moves(staging / "data")
        rows.migrate_to(manifest.migrations)
        _put_in_place(manifest, staging, moves)
        call_command("migrate", verbosity=0, skip_checks=True)
        _close_open_runs()


def _unpack(source: IO[bytes], staging: Path) -> Manifest:
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as content:
            with tarfile.open(fileobj=content, mode="r|") as archive:
                unpack(archive, staging)
            while content.read(2**20):  # gzip's checksum is at the very end
                pass
        (staging / END).stat()
        text = (staging / MANIFEST).read_bytes()
        if msgspec.json.decode(text, type=dict).get("format") != FORMAT:
            raise Refused(LATER)
        manifest = msgspec.json.decode(text, type=Manifest)
    except (
        tarfile.TarError,
        gzip.BadGzipFile,
        zlib.error,
        msgspec.DecodeError,
        EOFError,
        ValueError,
        FileExistsError,
        FileNotFoundError,
    ) as error:
        raise Refused(f"This file is damaged, or is no backup of AXIT ({error}).") from error
    if rows.unknown(manifest.migrations):
        raise Refused(LATER)
    return manifest


def _moves(data: Path) -> list[tuple[Path, Path]]:
    """Only secrets are replaced: those here were made a moment ago, and guard nothing."""
    moves = []
    for staged in data.iterdir():
        place = settings.DATA_DIR / staged.name
        if staged.name == "secrets":
            moves += [(each, place / each.name) for each in staged.iterdir()]
        elif place.is_file() or (place.is_dir() and any(place.iterdir())):
            raise Refused(f"{place} is not empty. Restore into an empty data folder.")
        else:
            moves.append((staged, place))
    return moves


def _put_in_place(manifest: Manifest, staging: Path, moves: list[tuple[Path, Path]]) -> None:
    os.sync()  # so that the rows never outlast their files in a power cut
    with ExitStack() as undo:
        with transaction.atomic():
            for label, model in rows.models_after(manifest.migrations).items():
                pieces = sorted((staging / "database" / label).iterdir())
                rows.replace(model, manifest.tables[label], map(Path.read_bytes, pieces))
            connection.check_constraints()
            for number, (staged, place) in enumerate(moves):
                if place.exists():
                    undo.callback(place.rename(staging / f"replaced-{number}").rename, place)
                undo.callback(staged.rename(place).rename, staged)
        undo.pop_all()


def _close_open_runs() -> None:
    """Their sandboxes belong to the original, which may still be running. The tickets resume."""
    RunnerHost.objects.all().delete()
    for run in Run.objects.open():
        revoke_run(run, OUTAGE)
        close_run(run, Exit(None))
