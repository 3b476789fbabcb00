"""`analyze` on a modelled 64-rank FusedDeepMoe trace in the rich dialect."""

import benchmark

FLAGS = "--ranks 64 --dialect rich --loads uneven --cause hot-expert,rank=41,expert=1".split()


def run(bench):
    trace = bench.modelled("moe-64-ranks.json", benchmark.MODEL_MOE, *FLAGS)
    bench.check_analyze("analyze", trace, time_at_most=2, memory_at_most=0.35)
