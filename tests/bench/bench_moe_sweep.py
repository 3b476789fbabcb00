"""The FusedDeepMoe diagnosis on seeded modelled traces with known causes."""

import moe_sweep

TRACE_COUNT = 400


def run(bench):
    outcomes = moe_sweep.sweep(range(TRACE_COUNT), bench.scratch)
    print(moe_sweep.report(outcomes))
    right_percent, alarm_percent = moe_sweep.percentages(outcomes)
    bench.check("right culprit first", right_percent, "% of faulty traces", at_least=98)
    bench.check("a culprit named", alarm_percent, "% of healthy traces", at_most=1)
