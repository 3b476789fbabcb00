"""`host` on 200 MB of modelled scheduler events, against a bare split into fields."""

import sys

import benchmark

MODEL = benchmark.HERE.parent / "e2e" / "sched_model.py"
sys.path.append(str(MODEL.parent))
import sched_model  # noqa: E402

SIZE_BYTES = 200_000_000


def write_trace(path, layout):
    machine = sched_model.Machine(seed=1, cpu_count=192, thread_count=2000, keeps_details=False)
    size_bytes = 0
    with open(path, "w", encoding="ascii") as file:
        for line in sched_model.lines(machine.events(sys.maxsize), layout):
            size_bytes += file.write(line)
            if size_bytes >= SIZE_BYTES:
                return


def run(bench):
    # trace-cmd's spelling is the tersest, so it holds the most events.
    for layout in ("tracefs", "report"):
        trace = bench.cached(
            f"sched-{layout}.txt", lambda path: write_trace(path, layout), [MODEL, SIZE_BYTES]
        )
        product = [benchmark.MOEFLOW, "host", trace, "--output-dir", bench.scratch / "output"]
        bench.check_time(f"host, {layout}", product, ["mawk", "{n+=NF}", trace], at_most=2)
        bench.check_memory(f"host, {layout}", product, trace, at_most=0.5)
