"""What the commands share as they start and end."""

import os
import threading
from typing import NoReturn

import click

PORT = click.IntRange(0, 65535)
host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for the LAN."
)
port_option = click.option("--port", default=8000, show_default=True, type=PORT)


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "axit.settings"
    django.setup()


def start_serving() -> None:
    start_django()
    from axit.serving.presence import mark_serving

    if not mark_serving():
        raise click.ClickException("A backup is being restored. Start AXIT when that is done.")


def provide_libraries() -> threading.Thread:
    """A wheel cannot bring them. Chat and most work go on without them, so nothing waits."""
    from django.conf import settings

    def provide() -> None:
        try:
            if settings.LAUNCHER == "bubblewrap":
                install_libraries()
        except click.ClickException as error:
            error.show()

    (thread := threading.Thread(target=provide, name="libraries", daemon=True)).start()
    return thread


def install_libraries() -> None:
    from workers.launchers import libraries

    if libraries.are_installed():
        return
    click.echo(f"Installing the agent's Python libraries, once (400 MB), in {libraries.FOLDER}")
    try:
        libraries.install()
    except libraries.NotInstalled as error:
        raise click.ClickException(
            f"{error}\nThe agent has no libraries for tables, documents and charts. "
            "To try again, run `axit install-libraries`."
        ) from None


def migrate_database() -> None:
    """Processes that start together take turns."""
    from django.core.management import call_command
    from django.db import connection

    from axit.operations.backup import rows
    from tickets.locks import held

    require_database()
    with held("migrating"):
        if rows.unknown(rows.applied_migrations()):
            raise click.ClickException(
                "A later version of AXIT has upgraded this database. "
                "Run that version, or restore a backup from before the upgrade."
            )
        call_command("migrate", verbosity=0, skip_checks=True)
    connection.close()


def require_database() -> None:
    from axit.operations.health import database_trouble

    if trouble := database_trouble():
        raise click.ClickException(f"The database does not answer (see DATABASE_URL): {trouble}")


def setup_path() -> str:
    """Empty once there is a workspace."""
    from django.db import connection

    from axit.operations.first_visit import is_set_up, link

    path = "" if is_set_up() else link("setup")
    connection.close()
    return path


def offer_setup(url: str, path: str) -> None:
    if path:
        click.echo(f"\nSet up AXIT with this one-time link:\n\n  {url}{path}\n")


def leave() -> NoReturn:
    """Without waiting for threads: the next start takes up whatever they had claimed."""
    os._exit(0)
