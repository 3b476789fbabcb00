"""Fuzzes the parsers with libFuzzer under ASan and UBSan. `./dev fuzz` builds and calls it."""

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

# Interned strings last as long as a process, so each lives for one round only.
ROUND_S = 60
INPUT_BYTES = 32 * 1024  # or the size of the largest seed


def search(target, folder, build, seconds):
    """Runs one round, and returns its exit code, its CPU time and its log."""
    flags = {
        "max_total_time": max(round(seconds), 1),
        "max_len": max(INPUT_BYTES, *(seed.stat().st_size for seed in folder.glob("seeds/*"))),
        "timeout": 60,
        "rss_limit_mb": 2048,
        "dict": folder / "dictionary",
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    command = ["nice", build / "fuzz" / "fuzz-search", f"--target={target}"]
    command += [f"-{name}={value}" for name, value in flags.items()]
    before = os.times()
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*command, folder / "corpus", folder / "seeds"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=scratch,
            env={"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ, "TMPDIR": scratch},
            check=False,
        )
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    return done.returncode, cpu_s, done.stderr.decode(errors="replace")


def fuzz(target, options):
    """Returns whether it found nothing."""
    folder = options.build / "fuzz" / target
    corpus.write_seeds(target, options.seed_build, folder / "seeds")
    (folder / "corpus").mkdir(exist_ok=True)
    (folder / "dictionary").write_text(corpus.dictionary(target), encoding="utf-8")
    totals, code = collections.Counter(), 0
    while code == 0 and totals["cpu_s"] < options.seconds:
        code, cpu_s, log = search(target, folder, options.build, min(ROUND_S, options.seconds))
        runs = re.findall(r"number_of_executed_units: (\d+)", log)
        totals.update(cpu_s=cpu_s, runs=sum(map(int, runs)))
    (folder / "log").write_text(log, encoding="utf-8")
    edges = ["0", *re.findall(r" cov: (\d+)", log)][-1]
    verdict = "ok   " if code == 0 else "FAULT"
    print(
        f"{verdict} {target}: {totals['runs']} inputs, {totals['cpu_s']:.0f} s CPU, {edges} edges",
        flush=True,
    )
    for line in (
        re.findall(r"^.*(?:runtime error|SUMMARY|^error:|^fuzz:|unit written).*", log, re.M)
        if code
        else []
    ):
        print(f"      {line}", flush=True)
    return code == 0


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(corpus.TARGETS)} (default: all)")
    parser.add_argument(
        "--seconds", type=float, default=600, help="of CPU time a target (default: 600)"
    )
    options = parser.parse_args()
    options.build, options.seed_build = corpus.ROOT / "build-fuzz", corpus.ROOT / "build"
    for unknown in set(options.targets) - set(corpus.TARGETS):
        parser.error(f"there is no target {unknown}")
    verdicts = [fuzz(target, options) for target in options.targets or corpus.TARGETS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
