"""Runs the benchmarks: `run.py [NAME...]`. Exits with 1 when one misses its target or fails."""

import importlib
import sys
import tempfile
from pathlib import Path

import benchmark
import measure


def run_one(name):
    """Returns what the benchmark missed."""
    module = importlib.import_module("bench_" + name.replace("-", "_"))
    print(f"{name}: {module.__doc__.splitlines()[0]}")
    with tempfile.TemporaryDirectory(prefix="bench-", dir=benchmark.BUILD) as scratch:
        bench = benchmark.Bench(Path(scratch))
        try:
            module.run(bench)
        except (measure.CommandFailed, OSError) as error:
            print(f"  FAIL {error}")
            bench.misses.append("did not finish")
    return [f"{name}: {miss}" for miss in bench.misses]


def main(names):
    modules = sorted(benchmark.HERE.glob("bench_*.py"))
    known = [module.stem[len("bench_") :].replace("_", "-") for module in modules]
    if set(names) - set(known):
        print(f"usage: ./dev bench [NAME...], with names from: {' '.join(known)}", file=sys.stderr)
        return 2
    sys.stdout.reconfigure(line_buffering=True)
    misses = [miss for name in names or known for miss in run_one(name)]
    print("\n".join(["", "Missed:", *misses]) if misses else "\nEvery target is met.")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
