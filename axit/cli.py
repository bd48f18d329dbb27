"""The `axit` command. Django is set up inside each command, once its environment is settled."""

import os
import shutil
import tempfile
import webbrowser
from collections.abc import Callable
from typing import Any, NoReturn

import click

_host = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for the LAN.")
_port = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
_language = click.option("--language", type=click.Choice(["en", "ko"]), default="en")


@click.group()
@click.version_option(package_name="axit")
def main() -> None:
    """A self-hosted team chat where a message can be a job for an AI agent."""


@main.command()
@_host
@_port
def serve(host: str, port: int) -> None:
    """Run the whole product in one process."""
    _start_django(migrate=True)
    from axit.operations.first_visit import is_set_up, link

    path = "" if is_set_up() else link("setup")

    def announce(urls: list[str]) -> None:
        if path:
            click.echo(f"\nSet up AXIT with this one-time link:\n\n  {urls[0]}{path}\n")
        click.echo(f"AXIT is running at {' and '.join(urls)} (Ctrl-C stops it)")

    _serve(host, port, announce)
    _leave()


@main.command()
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
    _start_django(migrate=True)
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


@main.command()
@_host
@_port
@_language
@click.option("--open/--no-open", "open_browser", default=True, help="Open it in a browser.")
def demo(host: str, port: int, language: str, open_browser: bool) -> None:
    """Try AXIT with no key: a throw-away workspace on a scripted model."""
    data = tempfile.mkdtemp(prefix="axit-demo-")
    os.environ.update(AXIT_DATA_DIR=data, DATABASE_URL="", REDIS_URL="", AXIT_SILENCE_SECONDS="10")
    try:
        _start_django(migrate=True)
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
        shutil.rmtree(data, ignore_errors=True)
    _leave()


def _start_django(*, migrate: bool) -> None:
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "axit.settings"
    django.setup()
    if migrate:
        call_command("migrate", verbosity=0, skip_checks=True)


def _serve(host: str, port: int, announce: Callable[[list[str]], None]) -> None:
    from axit.serving import embedded
    from tickets.runs.runner import RunnerExists

    try:
        embedded.serve(host, port, announce)
    except RunnerExists:
        raise click.ClickException("AXIT is already running on this data folder.") from None


def _leave() -> NoReturn:
    """Without waiting for jobs: the next start takes up whatever they had claimed."""
    os._exit(0)
