"""100,000 lines: as a run's log to read, and as what one command prints."""

from functools import partial

from benchmarks.bench import Bench, Figures, Product
from benchmarks.timing import in_turns
from benchmarks.workspaces import Workspace
from tests.models import calls, work
from workers.scripted.script import Shell

SHORT = 200


def measure(bench: Bench) -> Figures:
    lines = bench.size(100_000, 2000)
    with bench.product() as product:
        channel = product.owner.channel()
        sizes = {"print_short_ms": SHORT, "print_long_ms": lines}
        takers = {name: partial(_print_ms, product, channel, size) for name, size in sizes.items()}
        figures = in_turns(bench.size(3, 1), takers)

        short, long, *_ = (each["id"] for each in product.owner.tickets(channel))
        product.inside("seed.log", ticket=short, lines=SHORT)
        early_line = product.inside("seed.log", ticket=long, lines=lines)
        addresses = {
            "log_short_ms": f"/tickets/{short}/log/",
            "log_long_newest_ms": f"/tickets/{long}/log/",
            "log_long_oldest_ms": f"/tickets/{long}/log/before/{early_line}/",
        }
        fetch_ms = Workspace(product, [channel], long).fetch_ms
        takers = {name: partial(fetch_ms, address) for name, address in addresses.items()}
        figures |= in_turns(bench.size(15, 2), takers)
    slower = max(figures["log_long_newest_ms"], figures["log_long_oldest_ms"])
    return figures | {"log_long_vs_short": slower / figures["log_short_ms"]}


def _print_ms(product: Product, channel: int, lines: int) -> float:
    """From the model's command until the last request, which follows the stored output."""
    product.script(executor=work(Shell(f"seq {lines}")))
    product.owner.say(channel, "Count")
    product.settle()
    _, asked, *_, last = calls(product.model, "executor")
    return float(last.arrived - asked.arrived) * 1000
