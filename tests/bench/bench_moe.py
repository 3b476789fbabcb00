"""`analyze` on a modelled 64-rank FusedDeepMoe trace in the rich dialect."""

import benchmark

FLAGS = "--dialect rich --loads uneven --cause hot-expert,rank=41,expert=1".split()


def trace_of(bench, ranks=64):
    return bench.modelled(f"moe-{ranks}-ranks.json", benchmark.MODEL_MOE, "--ranks", ranks, *FLAGS)


def run(bench):
    bench.check_analyze(trace_of(bench), time_at_most=1, memory_at_most=0.35)
