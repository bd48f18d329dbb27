"""The team server: the parts of `axit serve`, each as a process of its own."""

import signal
import socket

import click

from axit import environment
from axit.cli.starting import (
    PORT,
    host_option,
    leave,
    migrate_database,
    offer_setup,
    port_option,
    provide_libraries,
    setup_path,
    start_django,
    start_serving,
)

INSIDE_PORT = 8001


@click.command()
def migrate() -> None:
    """Bring the database up to date. Safe to repeat."""
    start_django()
    migrate_database()
    from django.conf import settings

    click.echo("The database is up to date.")
    offer_setup(settings.PUBLIC_URL or "http://localhost:8000", setup_path())


@click.command()
@host_option
@port_option
@click.option("--inside-host", default="127.0.0.1", show_default=True, help="For runners only.")
@click.option("--inside-port", default=INSIDE_PORT, show_default=True, type=PORT)
def web(host: str, port: int, inside_host: str, inside_port: int) -> None:
    """Team server: pages, REST, live events and the gateway."""
    _join_team()
    from axit.serving.web import serve_web

    def announce(urls: list[str], inside: tuple[str, int]) -> None:
        click.echo(f"The web server is running at {' and '.join(urls)}, inside on {inside[1]}")

    serve_web((host, port), (inside_host, inside_port), announce)
    leave()


@click.command()
def jobs() -> None:
    """Team server: plans, judges and sweeps."""
    _join_team()
    from axit.serving.jobs import finish_jobs, work_on_jobs

    signal.signal(signal.SIGTERM, lambda *_: finish_jobs())
    click.echo("The job worker is running")
    work_on_jobs()
    leave()


@click.command()
def beat() -> None:
    """Team server: asks for a sweep every second."""
    _join_team()
    from axit.serving.jobs import keep_beat

    click.echo("The beat is running")
    keep_beat()


@click.command()
@click.option("--name", help="Must outlast restarts. [default: AXIT_RUNNER_NAME, or the host's]")
@click.option(
    "--inside",
    type=environment.host_and_port,
    metavar="HOST:PORT",
    help=f"The web servers' inside port. [default: AXIT_INSIDE_ADDRESS, 127.0.0.1:{INSIDE_PORT}]",
)
def runner(name: str | None, inside: tuple[str, int] | None) -> None:
    """Team server: makes this host's sandboxes."""
    name = name or environment.text("AXIT_RUNNER_NAME", socket.gethostname())
    inside = inside or environment.read(
        "AXIT_INSIDE_ADDRESS", ("127.0.0.1", INSIDE_PORT), environment.host_and_port, "HOST:PORT"
    )
    _join_team()
    provide_libraries()
    from axit.serving.runner import make_runner
    from tickets.runs.runner import RunnerExists

    try:
        made = make_runner(name)
    except RunnerExists:
        raise click.ClickException(f"A runner named {name} is already running.") from None
    click.echo(f"The runner {name} is running")
    made.run_forever(inside)


def _join_team() -> None:
    # As a container's PID 1, a process ignores every signal for which it has no handler.
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, lambda *_: leave())
    start_serving()
    from django.conf import settings

    if not settings.REDIS_URL:
        raise click.ClickException(
            "The team server's processes need REDIS_URL. `axit serve` runs without it."
        )


COMMANDS = [migrate, web, jobs, beat, runner]
