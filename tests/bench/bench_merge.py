"""`merge` of 8 modelled PyTorch traces, about 300 MB in all."""

import benchmark
import measure

RANKS = 8
INTERVALS = 900_000 // RANKS


def make(folder):
    folder.mkdir()
    for rank in range(RANKS):
        flags = ["--rank", rank, "--seed", rank + 1, "--intervals", INTERVALS]
        measure.run([benchmark.MODEL_KINETO, *flags, "--output", folder / f"rank{rank}.json"])


def run(bench):
    folder = bench.cached("merge", make, [benchmark.MODEL_KINETO, RANKS, INTERVALS])
    product = [benchmark.MOEFLOW, "merge", folder, "--output", bench.scratch / "merged.json"]
    each_file = 'for trace; do "$0" "$trace" || exit; done'
    yardstick = ["sh", "-c", each_file, bench.simdjson(), *sorted(folder.iterdir())]
    bench.check_time("merge", product, yardstick, at_most=2.5)
    bench.check("merge, peak RSS", measure.peak_rss_bytes(product) / 1e6, "MB", at_most=100)
