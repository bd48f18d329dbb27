"""The same searches on two servers, one with ten times the messages."""

from functools import partial

from benchmarks.bench import Bench, Figures, Product
from benchmarks.timing import in_turns, milliseconds

COMMON = {"common_korean": "매출", "common_english": "report"}
RARE = {"rare_korean": "해파리", "rare_english": "jellyfish"}
MATCHES = dict.fromkeys(COMMON, 50) | dict.fromkeys(RARE, 5)


def measure(bench: Bench) -> Figures:
    count = bench.size(100_000, 1000)
    figures: Figures = {}
    with bench.product() as small, bench.product() as large:
        for product, size in ((small, count), (large, 10 * count)):
            words = {"common": list(COMMON.values()), "rare": list(RARE.values())}
            channels = [product.owner.channel("talk") for _ in range(10)]
            product.inside("seed.messages", count=size, into=channels, **words)
        for kind in MATCHES:
            takers = {"100k": partial(_search, small, kind), "1m": partial(_search, large, kind)}
            times = in_turns(bench.size(25, 2), takers)
            figures |= {f"search_{kind}_{size}_ms": each for size, each in times.items()}
    growth = (figures[f"search_{k}_1m_ms"] / figures[f"search_{k}_100k_ms"] for k in MATCHES)
    return figures | {"search_1m_vs_100k": max(growth)}


def _search(product: Product, kind: str) -> float:
    def ask() -> None:
        found = product.owner.get(f"search/?q={(COMMON | RARE)[kind]}")["results"]
        assert len(found) == MATCHES[kind], f"{kind} found {len(found)}."

    return milliseconds(ask)
