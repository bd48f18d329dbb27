"""The whole product on one machine: serving it, setting it up and trying it."""

import os
import shutil
import tempfile
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from axit.cli.starting import (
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

_language = click.option("--language", type=click.Choice(["en", "ko"]), default="en")


@click.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Run the whole product in one process."""
    start_serving()
    provide_libraries()
    migrate_database()
    path = setup_path()

    def announce(urls: list[str]) -> None:
        offer_setup(urls[0], path)
        click.echo(f"AXIT is running at {' and '.join(urls)} (Ctrl-C stops it)")

    _serve(host, port, announce)
    leave()


@click.command()
@click.option("--admin", "username", required=True, help="The admin's username.")
@click.option("--password", required=True, prompt=True, hide_input=True)
@click.option("--engine", required=True, type=click.Choice(["claude", "codex"]))
@click.option("--api-key", default="", help="Optional with a base URL.")
@click.option("--base-url", default="", help="A local model or a proxy.")
@click.option("--model", default="")
@click.option("--context-tokens", type=int)
@click.option("--workspace", "workspace_name", default="AXIT", help="The team's name.")
@_language
def setup(**answers: Any) -> None:
    """Make a workspace without a browser. The key is tested first."""
    start_django()
    migrate_database()
    from axit.operations.setup import SetupForm

    form = SetupForm(answers)
    if not form.set_up():
        options = {each.name: each.opts[0] + ": " for each in setup.params}
        reasons = (
            options.get(field, "") + " ".join(map(str, errors))
            for field, errors in form.errors.items()
        )
        raise click.ClickException("\n".join(reasons))
    click.echo(f"The workspace is ready. Start `axit serve` and sign in as {answers['username']}.")


@click.command()
@host_option
@port_option
@_language
@click.option("--open/--no-open", "open_browser", default=True, help="Open it in a browser.")
def demo(host: str, port: int, language: str, open_browser: bool) -> None:
    """Try AXIT with no key: a throw-away workspace on a scripted model."""
    data = tempfile.mkdtemp(prefix="axit-demo-")
    os.environ.update(AXIT_DATA_DIR=data, DATABASE_URL="", REDIS_URL="", AXIT_SILENCE_SECONDS="10")
    os.environ.setdefault("AXIT_LOG_LEVEL", "WARNING")  # so that the link stays in view
    try:
        start_serving()
        provide_libraries()
        migrate_database()
        from axit.operations.demo.workspace import demo_workspace
        from axit.operations.first_visit import link

        with demo_workspace(language):

            def announce(urls: list[str]) -> None:
                url = urls[0] + link("enter_demo")
                click.echo(f"\nThe demo is running, signed in, at:\n\n  {url}\n")
                click.echo("Its model is scripted. Ctrl-C stops it and deletes everything.")
                if open_browser and (
                    os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
                ):
                    webbrowser.open(url)

            _serve(host, port, announce)
    finally:
        # Out of the way first, as the sweep would make its files anew while they are deleted.
        shutil.rmtree(Path(data).rename(f"{data}-ended"), ignore_errors=True)
    leave()


def _serve(host: str, port: int, announce: Callable[[list[str]], None]) -> None:
    from axit.serving import embedded
    from tickets.runs.runner import RunnerExists

    try:
        embedded.serve(host, port, announce)
    except RunnerExists:
        raise click.ClickException("AXIT is already running on this data folder.") from None


COMMANDS = [serve, setup, demo]
