"""`analyze` on a modelled PyTorch trace of 900,000 intervals."""

import benchmark


def trace_of(bench, intervals=900_000):
    name = f"kineto-{intervals}.json"
    return bench.modelled(name, benchmark.MODEL_KINETO, "--intervals", intervals)


def run(bench):
    bench.check_analyze(trace_of(bench), time_at_most=1, memory_at_most=0.5)
