"""`ranks` on 1,024 modelled ranks against 102."""

import sys

import benchmark
import measure

MODEL = benchmark.HERE.parent / "model" / "ep_job.py"
COMMON = ("--layers", 24, "--steps", 4, "--cause", "slow-compute", "--culprit", 77)
JOBS = {
    "fused kernels": ("--form", "kineto", "--fused", "--shift-steps", 1, "--group-size", 16),
    "collectives": ("--form", "ascend", "--group-size", 32, "--layers", 8),
}


def command_for(bench, name, rank_count):
    model = [sys.executable, MODEL, *COMMON, *JOBS[name], "--ranks", rank_count]
    folder = bench.cached(
        f"ranks-{name.split()[0]}-{rank_count}",
        lambda path: measure.run([*model, "--output", path]),
        model,
    )
    return [benchmark.MOEFLOW, "ranks", folder, "--output-dir", bench.scratch / str(rank_count)]


def run(bench):
    for name in JOBS:
        few, many = (command_for(bench, name, rank_count) for rank_count in (102, 1024))
        bench.check_time(f"1,024 ranks against 102, {name}", many, few, at_most=12, rounds=3)
        few_mb, many_mb = (measure.peak_rss_bytes(command) / 1e6 for command in (few, many))
        print(f"       {many_mb:.0f} MB against {few_mb:.0f} MB")
        bench.check(f"1,024 ranks, {name}, peak RSS", many_mb - few_mb, "MB more", at_most=64)
