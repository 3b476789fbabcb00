"""`analyze` at ten times the size and above 4 GB, under --memory and with --window.

Its inputs take 10 GB of disk.
"""

import csv
import filecmp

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


def check_capped(bench, trace, cap_mib):
    """The kernel holds the run to the cap too."""
    free, capped = bench.scratch / "output", bench.scratch / "capped"
    command = ["prlimit", f"--data={cap_mib << 20}", *bench.analyze(trace)[:-1], capped]
    what = f"PyTorch with --memory {cap_mib}M"
    command.append(f"--memory={cap_mib}M")
    bench.check_time(what, command, bench.analyze(trace), 2, rounds=1, unit="x without")
    names = {path.name for folder in (free, capped) for path in folder.iterdir()} - {"run.json"}
    same, _, _ = filecmp.cmpfiles(free, capped, names, shallow=False)
    bench.check(f"{what}, results that differ", len(names) - len(same), "files", 0)


def check_window(bench, trace):
    """Follows a whole run, whose sources.csv it needs."""
    sources = bench.scratch / "output" / "sources.csv"
    whole = sources.read_text()
    (row,) = csv.DictReader(whole.splitlines())
    hundredth_ns = (int(row["last_end_ns"]) - int(row["first_start_ns"])) // 100
    command = [*bench.analyze(trace), f"--window={50 * hundredth_ns}ns:{51 * hundredth_ns}ns"]
    what = "PyTorch with --window over a hundredth"
    bench.check(f"{what}, peak RSS", measure.peak_rss_bytes(command) / 1e6, "MB", 150)
    bench.check(f"{what}, sources.csv differs", sources.read_text() != whole, "times", 0)


def run(bench):
    check_growth(bench, "FusedDeepMoe", bench_moe.trace_of(bench), bench_moe.trace_of(bench, 640))
    small = bench_kineto.trace_of(bench)
    for intervals in (9_000_000, 13_500_000):
        check_growth(bench, "PyTorch", small, bench_kineto.trace_of(bench, intervals))
    large = bench_kineto.trace_of(bench, 9_000_000)
    check_capped(bench, large, 512)
    check_window(bench, large)
