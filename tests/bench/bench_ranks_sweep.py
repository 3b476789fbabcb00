"""`ranks` on seeded modelled expert-parallel jobs with known causes."""

import ranks_sweep

JOB_COUNT = 400


def run(bench):
    outcomes = ranks_sweep.sweep(range(JOB_COUNT), bench.scratch)
    print(ranks_sweep.report(outcomes))
    right_percent, alarm_percent = ranks_sweep.percentages(outcomes)
    bench.check("right culprit and cause first", right_percent, "% of faulty jobs", at_least=98)
    bench.check("a culprit named", alarm_percent, "% of healthy jobs", at_most=1)
