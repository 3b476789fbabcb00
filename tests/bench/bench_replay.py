"""Causes and replayed gains on modelled GPU jobs, against a second play of each."""

import replay_sweep
from replay_sweep import is_close, percent

JOB_COUNT = 120
FAULTS = {"faults": ("one cause", "two causes"), "faults of 6 to 10 %": ("small",)}


def run(bench):
    outcomes = replay_sweep.sweep(range(JOB_COUNT), bench.scratch)
    print(replay_sweep.report(outcomes))
    for name, kinds in FAULTS.items():
        group = [each for each in outcomes if each.kind in kinds]
        right = percent(each.is_right for each in group)
        bench.check(f"{name}, right cause and rank first", right, "% of jobs", at_least=95)
        close = percent(is_close(error) for each in group for error in each.errors)
        bench.check(f"{name}, gain within 5 %", close, "% of causes", at_least=95)
    close = percent(is_close(each.what_if_error) for each in outcomes)
    bench.check("what-if, gain within 5 %", close, "% of jobs", at_least=95)
    alarms = percent(not each.is_right for each in outcomes if each.kind == "healthy")
    bench.check("a high finding", alarms, "% of healthy jobs", at_most=0)
