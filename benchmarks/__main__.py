"""Prints each measurement, and last one JSON line of ratios."""

import json

from benchmarks import run_start

ratios = {}
for engine in ("claude", "codex"):
    ours, bare = run_start.measure(engine)
    print(f"run start, {engine}: {ours * 1000:.0f} ms, bare CLI {bare * 1000:.0f} ms", flush=True)
    ratios[f"run_start_vs_cli_{engine}"] = round(ours / bare, 2)
print(json.dumps({"run_start_vs_cli": max(ratios.values()), **ratios}))
