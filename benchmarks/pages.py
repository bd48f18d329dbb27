"""Every page and endpoint that can be fetched, on a small and a large workspace."""

from functools import partial

from benchmarks.bench import Bench, Figures
from benchmarks.timing import in_turns, milliseconds
from benchmarks.workspaces import LARGE, QUICK_LARGE, SMALL, Workspace, workspace

POST = "POST a message"


def measure(bench: Bench) -> Figures:
    rounds = bench.size(7, 1)
    with (
        workspace(bench, SMALL) as small,
        workspace(bench, bench.size(LARGE, QUICK_LARGE)) as large,
    ):
        both = (small, large)
        routes = [
            each.product.inside("queries.of_every_route", ticket=each.ticket) for each in both
        ]
        assert routes[0].keys() == routes[1].keys()
        times, counts = {}, {}
        for route in routes[0]:
            takers = {n: partial(both[n].fetch_ms, routes[n][route][0]) for n in (0, 1)}
            times[route] = in_turns(rounds, takers)
            counts[route] = [each[route][1] for each in routes]
        times[POST] = in_turns(rounds, {n: partial(_post_ms, both[n]) for n in (0, 1)})
        counts[POST] = [
            each.product.inside("queries.of_a_post", channel=each.channels[0]) for each in both
        ]
    print(f"  {'':<64} {'ms: small':>10} {'large':>7} {'queries: small':>15} {'large':>5}")
    for route in sorted(times, key=lambda route: -times[route][1]):
        ms, queries = times[route], counts[route]
        print(f"  {route:<64} {ms[0]:>10.1f} {ms[1]:>7.1f} {queries[0]:>15} {queries[1]:>5}")
    return {
        "pages_count": len(times),
        "pages_slowest_ms": max(each[1] for each in times.values()),
        "pages_most_queries": max(each[1] for each in counts.values()),
        "pages_large_vs_small": max(each[1] / each[0] for each in times.values()),
    }


def _post_ms(place: Workspace) -> float:
    return milliseconds(lambda: place.product.owner.say(place.channels[0], "Hi", to_agent=False))
