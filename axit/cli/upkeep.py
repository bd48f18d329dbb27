"""Looking after an installation."""

import os
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from axit.cli.starting import install_libraries, require_database, start_django


@click.command()
@click.option(
    "--engine", is_flag=True, help="Instead, try the model on seven short, paid requests."
)
def doctor(engine: bool) -> None:
    """Check every part, and say how to mend what is broken."""
    start_django()
    from axit.operations.doctor.checks import examine
    from axit.operations.doctor.trial import try_engines

    colours = {"ok": "green", "note": "yellow", "FAIL": "red"}
    broken = False
    for part, finding in try_engines() if engine else examine():
        mark = click.style(f"{finding.level:<4}", fg=colours[finding.level])
        click.echo(f"{mark}  {part:<10}  {finding.text}")
        if finding.fix:
            click.echo(textwrap.indent(finding.fix, " " * 18))
        broken |= finding.level == "FAIL"
    sys.exit(broken)


@click.command()
@click.argument("username")
@click.password_option()
def reset_password(username: str, password: str) -> None:
    """Give someone a new password, and end their sessions and tokens."""
    start_django()
    require_database()
    from django.core.exceptions import ValidationError

    from channels_app.accounts import passwords
    from channels_app.accounts.models import User

    try:
        passwords.reset_password(User.objects.get_by_natural_key(username), password)
    except User.DoesNotExist:
        raise click.ClickException(f"Nobody is called {username}.") from None
    except ValidationError as refusal:
        raise click.ClickException(" ".join(refusal.messages)) from None
    click.echo(f"{username} can sign in with the new password.")


@click.command("install-libraries")
def libraries() -> None:
    """Install the agent's Python libraries now, and not at the first start."""
    install_libraries()
    click.echo("The agent's libraries are installed.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
def backup(file: str) -> None:
    """Write everything to FILE (- for standard output). AXIT may be running."""
    start_django()
    require_database()
    from axit.operations.backup.making import write_backup

    with _in_plain_words("No backup was made."), _whole_or_not_at_all(file) as output:
        write_backup(output, warn=lambda line: click.echo(line, err=True))
    click.echo("The backup is complete. It holds the keys, so keep it private.", err=True)


@click.command()
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Fill an empty installation from the backup FILE (- for standard input)."""
    start_django()
    require_database()
    from axit.operations.backup.restoring import restore_backup

    with _in_plain_words("The restore failed."):
        restore_backup(file)
    click.echo("Restored. You can start AXIT.")


@contextmanager
def _in_plain_words(outcome: str) -> Iterator[None]:
    from django.db import Error

    from axit.operations.backup.making import Refused

    try:
        yield
    except (Refused, OSError, Error) as error:
        raise click.ClickException(f"{outcome} {error}") from error


@contextmanager
def _whole_or_not_at_all(file: str) -> Iterator[IO[bytes]]:
    from django.conf import settings

    from axit.operations.backup.making import Refused

    if file == "-":
        yield sys.stdout.buffer
        return
    path = Path(file).resolve()
    if path.is_relative_to(settings.DATA_DIR) or (path.exists() and not path.is_file()):
        raise Refused("FILE must be an ordinary file outside the data folder.")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}. Make it first.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".axit-backup-") as folder:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, path)


COMMANDS = [doctor, reset_password, libraries, backup, restore]
