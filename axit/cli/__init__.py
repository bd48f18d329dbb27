"""The `axit` command. Django is set up inside each command, once its environment is settled."""

import click

from axit.cli import roles, single, upkeep


@click.group(commands=[*single.COMMANDS, *roles.COMMANDS, *upkeep.COMMANDS])
@click.version_option(package_name="axit")
def main() -> None:
    """A self-hosted team chat where a message can be a job for an AI agent."""
