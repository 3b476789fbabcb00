"""The causes and replayed gains of `analyze` and `what-if` on seeded, modelled GPU jobs.

    python3 tests/bench/replay_sweep.py --first 1000 --count 60
"""

import argparse
import collections
import csv
import dataclasses
import gc
import json
import random
import shlex
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import benchmark
import measure

sys.path[:0] = [str(benchmark.HERE.parent / folder) for folder in ("model", "capture")]
import graph_job
from score import names_the_cause

KINDS = ("one cause", "small", "two causes", "one cause", "healthy")
COST_SHARES = {"one cause": (0.13, 0.4), "small": (0.066, 0.094), "two causes": (0.15, 0.3)}
LARGEST_SHARES = {"hot_experts": 0.2, "long_stage": 0.14, "read_back": 0.2}
SECOND_CAUSES = ("garbage_collection", "data_loading", "compilation", "host_code")
MAY_ROTATE = ("garbage_collection", "host_code")
TOLERANCE_PERCENT = 5
# Causes whose gains lie so close may come in either order.
TIE_SHARE = 0.9
# Shares of the wall time: a second cause must be found from here; smaller gains are judged as this.
SECOND_CAUSE_SHARE, LEAST_GAIN_SHARE = 0.06, 0.02


def healthy_job(seed, causes, chance):
    needs_graphs = "eager_launches" in causes
    is_pipeline = "long_stage" in causes or (not needs_graphs and chance.random() < 0.2)
    training = not needs_graphs and chance.random() < (0.8 if is_pipeline else 0.4)
    may_replay = not (training or is_pipeline or "read_back" in causes)
    return graph_job.Job(
        seed=seed,
        group_size=2 if is_pipeline else chance.choice([2, 3, 4, 4, 8]),
        stages=chance.choice([2, 2, 3]) if is_pipeline else 1,
        microbatches=chance.randint(3, 4) if is_pipeline else 1,
        interleaved=is_pipeline and training and chance.random() < 0.5,
        layers=1 if is_pipeline else chance.randint(2, 3),
        steps=4 if is_pipeline else chance.randint(4, 6),
        training=training,
        overlapped=chance.random() < 0.5,
        graphs=needs_graphs or (may_replay and chance.random() < 0.4),
        runs_ahead=chance.random() < 0.25,
        attention_us=round(chance.uniform(500, 1200)),
        experts_us=round(chance.uniform(700, 1800)),
        transfer_us=round(chance.uniform(50, 250)),
        noise=round(chance.uniform(0.003, 0.015), 4),
        skew_us=chance.choice([0, 500, 50_000, 5_000_000]),
        drift_ppm=chance.choice([0, 20, 50]),
        stacks="garbage_collection" in causes or chance.random() < 0.6,
        shapes="more_work" in causes or chance.random() < 0.5,
        annotations=chance.random() < 0.5,
        sync_events=chance.random() < 0.5,
        group_args=is_pipeline or chance.random() < 0.7,
    )


def sized(job, fault, share):
    """The fault at the size at which, alone, it costs about that share of the wall time."""
    last_us, last_ratio = 0, 0
    for _ in range(8):
        model = graph_job.Model(dataclasses.replace(job, faults=(fault,)))
        wall_us = model.wall_us()
        ratio = (1 - model.wall_us([fault.cause]) / wall_us) / share
        if abs(ratio - 1) < 0.06:
            break
        # A small fault may hide behind queued work, and cost nothing.
        size_us = 3 * fault.us
        if abs(ratio - last_ratio) > 0.01:
            step_us = (1 - ratio) * (fault.us - last_us) / (ratio - last_ratio)
            size_us = min(max(fault.us + step_us, fault.us / 2), size_us)
        last_us, last_ratio = fault.us, ratio
        fault = dataclasses.replace(fault, us=round(size_us))
    return fault


def job_of(seed):
    chance, kind = random.Random(f"replay {seed}"), KINDS[seed % len(KINDS)]
    first = list(graph_job.CAUSES)[seed // len(KINDS) % len(graph_job.CAUSES)]
    causes = [] if kind == "healthy" else [first]
    if kind == "two causes":
        causes.append(chance.choice([cause for cause in SECOND_CAUSES if cause not in causes]))
    job, faults = healthy_job(seed, causes, chance), []
    step_us = job.layers * job.microbatches * (job.attention_us + job.experts_us)
    step_us *= 3 if job.training else 1
    for cause in causes:
        share = chance.uniform(*COST_SHARES[kind])
        share = min(share, LARGEST_SHARES.get(cause, 1))
        rotating = cause in MAY_ROTATE and job.stages == 1 and chance.random() < 0.4
        rank, size_us = chance.randrange(job.ranks), round(1.4 * share / (1 - share) * step_us)
        faults.append(sized(job, graph_job.Fault(cause, rank, size_us, rotating), share))
    return kind, dataclasses.replace(job, faults=tuple(faults))


def change_of(job):
    """The flag of a what-if, and its value."""
    chance = random.Random(f"change {job.seed}")
    if [fault.cause for fault in job.faults] == ["slow_worker"]:
        return "--like-peers", job.faults[0].rank
    rank = f"rank={chance.randrange(job.ranks)},"
    # The model scales only kernels, so no pattern may fit an operator on the host too.
    scales = ["name=fused_moe:0.5", "name=nvjet|flash_fwd:0.25", f"{rank}name=fused_moe:2"]
    return "--scale", chance.choice([*scales, f"{rank}name=flash_fwd:0.5"])


@dataclasses.dataclass
class Outcome:
    kind: str
    cause: str
    command: str
    is_right: bool
    errors: list  # of the gain of each cause, in percent; None where it was not found
    what_if_error: float
    notes: list


def error_percent(predicted_us, exact_us, truth):
    return 100 * (predicted_us - exact_us) / max(abs(exact_us), LEAST_GAIN_SHARE * truth["wall_us"])


def is_close(error):
    return error is not None and abs(error) <= TOLERANCE_PERCENT


def judge_first(truth, findings):
    if not truth["causes"]:
        return all(finding["severity"] != "high" for finding in findings)
    least_us = TIE_SHARE * truth["causes"][0]["gain_us"]
    leading = [cause for cause in truth["causes"] if cause["gain_us"] >= least_us]
    return any(names_the_cause(cause, first) for cause in leading for first in findings[:1])


def judge_gains(truth, findings, notes):
    least_us = SECOND_CAUSE_SHARE * truth["wall_us"]
    for cause in truth["causes"][:1] + [c for c in truth["causes"][1:] if c["gain_us"] >= least_us]:
        gains_us = [each["impact_us"] or 0 for each in findings if names_the_cause(cause, each)]
        error = error_percent(gains_us[0], cause["gain_us"], truth) if gains_us else None
        if not is_close(error):
            found = f"{gains_us[0]:.0f} us" if gains_us else "not found"
            notes.append(f"{cause['cause']} {cause['ranks']}, {cause['gain_us']:.0f} us: {found}")
        yield error


def judge_what_if(truth, folder, change, notes):
    command = [benchmark.MOEFLOW, "what-if", folder / "job", *change, "--jobs", 1]
    try:
        measure.run([*command, "--output-dir", folder / "what-if"])
    except measure.CommandFailed as failure:
        notes.append("what-if failed: " + " ".join(str(failure).splitlines()[1:2]))
        return None
    with open(folder / "what-if" / "what_if.csv", newline="", encoding="utf-8") as file:
        gain_us = int(next(csv.DictReader(file))["gain_ns"]) / 1000
    error = error_percent(gain_us, truth["what_if_us"], truth)
    if not is_close(error):
        notes.append(f"what-if, {truth['what_if_us']:.0f} us: {gain_us:.0f} us")
    return error


def play(seed, scratch):
    (kind, job), folder, notes = job_of(seed), scratch / str(seed), []
    flag, value = change = change_of(job)
    asked = {"scales": [value]} if flag == "--scale" else {"like_peers": value}
    truth = graph_job.write(job, folder / "job", **asked)
    flags = ["--jobs", 1, "--output-dir", folder / "output"]
    measure.run([benchmark.MOEFLOW, "analyze", folder / "job", *flags])
    findings = json.loads((folder / "output" / "findings.json").read_text())
    is_right = judge_first(truth, findings)
    if not is_right:
        first = [f"{f['severity']} {f['rule']} {json.dumps(f['subject'])}" for f in findings[:1]]
        notes.append(f"first: {''.join(first) or 'nothing'}")
    errors = list(judge_gains(truth, findings, notes))
    what_if_error = judge_what_if(truth, folder, change, notes)
    shutil.rmtree(folder)
    command = f"python3 tests/model/graph_job.py --output job {graph_job.flags_of(job)}"
    command += f" {flag} {shlex.quote(str(value))}"
    cause = truth["causes"][0]["cause"] if truth["causes"] else "healthy"
    return Outcome(kind, cause, command, is_right, errors, what_if_error, notes)


def sweep(seeds, scratch):
    # The model makes many small objects, which the collector would visit again and again.
    with ProcessPoolExecutor(initializer=gc.set_threshold, initargs=[10**5]) as pool:
        return list(pool.map(play, seeds, [scratch] * len(seeds)))


def percent(marks):
    marks = list(marks)
    return 100 * sum(marks) / max(len(marks), 1)


def table(outcomes, key):
    groups = collections.defaultdict(list)
    for each in outcomes:
        groups[getattr(each, key)].append(each)
    yield f"  {key:20}jobs  right  gains  within 5 %  median error  what-if within 5 %"
    for name, group in sorted(groups.items()):
        errors = [error for each in group for error in each.errors]
        found = [abs(error) for error in errors if error is not None]
        median = f"{statistics.median(found):.1f} %" if found else "-"
        yield (
            f"  {name:20}{len(group):4}{sum(each.is_right for each in group):7}{len(errors):7}"
            f"{sum(map(is_close, errors)):12}{median:>14}"
            f"{sum(is_close(each.what_if_error) for each in group):20}"
        )


def report(outcomes):
    misses = [f"  {'; '.join(each.notes)}\n    {each.command}" for each in outcomes if each.notes]
    return "\n".join([*misses, *table(outcomes, "cause"), *table(outcomes, "kind")])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=60)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(report(sweep(range(flags.first, flags.first + flags.count), Path(scratch))))


if __name__ == "__main__":
    main()
