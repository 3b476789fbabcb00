"""`analyze` on a modelled PyTorch trace of 900,000 intervals."""

import benchmark


def run(bench):
    trace = bench.modelled("kineto.json", benchmark.MODEL_KINETO, "--intervals", 900_000)
    bench.check_analyze("analyze", trace, time_at_most=3, memory_at_most=0.5)
