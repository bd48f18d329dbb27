"""Prints each figure as it is taken, and last one JSON line of the ratios."""

import json
import time
from collections.abc import Callable

import click

from benchmarks import (
    browser,
    busy,
    checkpoint,
    delivery,
    footprint,
    gateway,
    log,
    pages,
    replay,
    search,
    starts,
)
from benchmarks.bench import Bench, Figures, open_bench

TARGETS: dict[str, Callable[[Bench], Figures]] = {
    "post": delivery.post,
    "fanout200": delivery.fanout200,
    "fanout1000": delivery.fanout1000,
    "plan_start": starts.plan_start,
    "run_start": starts.run_start,
    "busy": busy.measure,
    "search": search.measure,
    "replay": replay.measure,
}
MORE: dict[str, Callable[[Bench], Figures]] = {
    "pages": pages.measure,
    "gateway": gateway.measure,
    "log": log.measure,
    "browser": browser.measure,
    "checkpoint": lambda _: checkpoint.measure(),
    "startup": footprint.startup,
    "idle": footprint.idle,
    "memory": footprint.memory,
}
ALL = TARGETS | MORE
GROUPS = {"targets": TARGETS, "more": MORE, "all": ALL}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*GROUPS, *ALL]))
@click.option("--quick", is_flag=True, help="Tiny sizes: shows that they work, and no more.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run these benchmarks or groups; by default, the targets."""
    chosen = {each for name in names or ["targets"] for each in GROUPS.get(name, [name])}
    ratios: Figures = {}
    with open_bench(quick) as bench:
        for name in filter(chosen.__contains__, ALL):
            click.echo(name)
            began = time.monotonic()
            figures = ALL[name](bench)
            for key, value in figures.items():
                click.echo(f"  {key:<64} {value:>10,.2f}")
            click.echo(f"  ({time.monotonic() - began:.0f} s)")
            ratios |= {key: round(value, 2) for key, value in figures.items() if "_vs_" in key}
    click.echo(json.dumps(ratios))


if __name__ == "__main__":
    main()
