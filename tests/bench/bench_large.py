"""`analyze` at ten times the size and above 4 GB. Its inputs take 10 GB of disk."""

import bench_kineto
import bench_moe
import benchmark
import measure

TIME_GROWTH = 1.2  # 12 x the time at 10 x the size


def check_growth(bench, what, small, large):
    """Each model writes like events at any size, so their number goes with the file's size."""
    growth = benchmark.size_bytes(large) / benchmark.size_bytes(small)
    what = f"{what}, {benchmark.size_bytes(large) / 1e9:.1f} GB"
    base, grown = bench.analyze(small), bench.analyze(large)
    limit = round(TIME_GROWTH * growth, 1)
    bench.check_time(what, grown, base, limit, rounds=3, unit="x the small input")
    base_bytes, grown_bytes = measure.peak_rss_bytes(base), measure.peak_rss_bytes(grown)
    print(f"       {grown_bytes / 1e6:.0f} MB against {base_bytes / 1e6:.0f} MB")
    bench.check(f"{what}, peak RSS", grown_bytes / base_bytes, "x the small input", round(growth, 1))


def run(bench):
    check_growth(bench, "FusedDeepMoe", bench_moe.trace_of(bench), bench_moe.trace_of(bench, 640))
    small = bench_kineto.trace_of(bench)
    for intervals in (9_000_000, 13_500_000):
        check_growth(bench, "PyTorch", small, bench_kineto.trace_of(bench, intervals))
