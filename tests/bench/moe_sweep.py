"""Draws modelled FusedDeepMoe traces by number, runs `analyze` on each, and scores its findings.

Run it directly to try other traces than the benchmark's, or the other file formats.
"""

import argparse
import collections
import concurrent.futures
import dataclasses
import json
import os
import random
import shlex
import subprocess
import tempfile
from pathlib import Path

import benchmark
import measure

KINDS = ["late-rank", "hot-expert", "slow-core", "slow-device", "slow-sender"]
RULES = ["moe." + kind.replace("-", "_") for kind in KINDS]
# By trace number, so that any run of 10 has 3 healthy traces, every kind, and 2 with two causes.
PLANS = [[], *([kind] for kind in KINDS), [], ["any", "any"], [], ["late-rank", "any"]]
RANK_WEIGHTS = {2: 14, 3: 10, 4: 25, 6: 10, 8: 22, 12: 4, 16: 8, 24: 2, 32: 3, 48: 1, 64: 2}
MAX_HEALTHY_LAG = 0.05
MAX_DRAWS = 20
MODEL_IMPOSSIBLE = 3
NONE, ELSEWHERE, FAILED = "none", "elsewhere", "failed"


def draw_machine(rng, file_format):
    """The flags of the model, but for its causes."""
    flags = {
        "--seed": rng.randrange(2**31),
        "--ranks": rng.choices(list(RANK_WEIGHTS), list(RANK_WEIGHTS.values()))[0],
        "--experts": rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 6, 8]),
        "--cubes": rng.choice([24, 24, 24, 20]),
        "--groups": rng.choice([3, 2]),
        "--dialect": rng.choice(["lean", "rich"]),
        "--tokens": rng.choice([16, 32, 48, 64, 96, 120]),
        "--loads": rng.choice(["even", "uneven", "uneven", "uneven", "sparse"]),
        "--hidden": rng.choice([4096, 5120, 5120, 7168]),
        "--width": rng.choice([2048, 3072, 3072, 4096]),
        "--noise": rng.choice([0.5, 1, 1, 1.5]),
    }
    if rng.random() < 0.25:
        flags["--no-shared"] = None
        if rng.random() < 0.5:
            flags["--status-points"] = None
    if rng.random() < 0.2:
        flags["--early-gmm2"] = None
    if file_format != "collector":
        flags["--format"] = file_format
    if file_format == "sglang":
        flags.update({"--launches": 6, "--warmup": 2})
    return flags


def draw_place(rng, kind, machine):
    if kind == "hot-expert":
        return f",expert={rng.randrange(machine['--experts'])}"
    if kind == "slow-core":
        group = rng.choice(["cube", "cube", "cube", "vector_recv", "vector_send"])
        return f",group={group},unit={rng.randrange(machine['--cubes'])}"
    if kind == "slow-device":
        return f",part={rng.choice(['cubes', 'all'])}"
    return ""


def draw_flags(rng, plan, file_format):
    machine = draw_machine(rng, file_format)
    words = [flag if value is None else f"{flag}={value}" for flag, value in machine.items()]
    kinds = []
    for kind in plan:
        kinds.append(rng.choice([k for k in KINDS if k not in kinds]) if kind == "any" else kind)
    # Everyone waits for a late rank before the work starts, so its cost adds to another cause's.
    # Other pairs run side by side: removing one of them saves little, so each is sized alone.
    measure_of_cost = "alone" if len(kinds) == 2 and "late-rank" not in kinds else "cost"
    for kind, rank in zip(kinds, rng.sample(range(machine["--ranks"]), len(kinds))):
        percent = rng.choice([15, 15, 20, 25] if len(kinds) == 2 else [15, 15, 20, 30, 45, 60])
        place = draw_place(rng, kind, machine)
        words.append(f"--cause={kind},rank={rank}{place},{measure_of_cost}={percent}%")
    return words


def hides_its_sender(flags):
    """With one expert per rank, one label holds both the sending and the wait for all senders."""
    is_shallow = "--experts=1" in flags and "--format=sglang" not in flags
    return is_shallow and any(flag.startswith("--cause=slow-sender") for flag in flags)


def make_trace(number, folder, file_format):
    """Returns the trace's path, the model's flags and its truth.

    A draw is replaced when a cause cannot reach its cost or leaves no sign in the trace, or when
    noise alone leaves a rank far behind.
    """
    rng = random.Random(number)
    for draw in range(MAX_DRAWS):
        flags = draw_flags(rng, PLANS[number % len(PLANS)], file_format)
        if hides_its_sender(flags):
            continue
        command = [benchmark.MODEL_MOE, *flags, "--output", folder / f"trace-{draw}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == MODEL_IMPOSSIBLE:
            continue
        if done.returncode != 0:
            raise measure.CommandFailed(f"model-moe {shlex.join(flags)}\n{done.stderr}")
        truth = json.loads(done.stdout)
        launches = [launch for launch in truth["launches"] if not launch["is_warmup"]]
        if all(launch["healthy_lag"] <= MAX_HEALTHY_LAG for launch in launches):
            return command[-1], flags, truth
    raise measure.CommandFailed(f"no usable draw for trace {number}")


def names(finding, cause):
    subject = finding["subject"] or {}
    return finding["rule"] == cause["rule"] and cause["subject"].items() <= subject.items()


def weight_us(cause):
    return max(cause["cost_us"], cause["cost_alone_us"])


def describe(items):
    return "; ".join(f"{item['rule']} {json.dumps(item['subject'])}" for item in items) or NONE


@dataclasses.dataclass
class Outcome:
    number: int
    flags: list
    causes: list
    findings: list
    error: str = ""

    @property
    def culprits(self):
        return [finding for finding in self.findings if finding["rule"] in RULES]

    @property
    def leading_cause(self):
        """The cause that the first finding names, unless it weighs under half of the other."""
        for cause in self.causes:
            is_major = 2 * weight_us(cause) >= max(map(weight_us, self.causes))
            if is_major and self.findings and names(self.findings[0], cause):
                return cause
        return None

    @property
    def is_right(self):
        """A healthy trace must have no culprit and no high finding."""
        if self.causes:
            return self.leading_cause is not None
        has_high = any(finding["severity"] == "high" for finding in self.findings)
        return not (self.error or self.culprits or has_high)

    @property
    def is_exact(self):
        """One finding for each cause, and no other culprit."""
        named = all(any(names(found, cause) for found in self.culprits) for cause in self.causes)
        return self.is_right and named and len(self.culprits) == len(self.causes)

    def cell(self):
        """Its row and column in the confusion matrix."""
        cause = self.leading_cause or max(self.causes, key=weight_us, default=None)
        planted = cause["rule"] if cause else NONE
        if self.error:
            return planted, FAILED
        if self.is_right:
            return planted, planted
        first = self.findings[0]["rule"] if self.findings else NONE
        if first == planted:
            return planted, ELSEWHERE
        return planted, first if first in RULES else NONE if cause else ELSEWHERE

    def explain(self):
        model, moeflow = (os.path.relpath(p) for p in (benchmark.MODEL_MOE, benchmark.MOEFLOW))
        return (
            f"trace {self.number}: planted {describe(self.causes)}\n"
            f"  found {self.error or describe(self.culprits or self.findings[:1])}\n"
            f"  {model} {shlex.join(self.flags)} --output trace-{self.number}"
            f" && {moeflow} analyze trace-{self.number}"
        )


def try_trace(number, scratch, file_format):
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        trace, flags, truth = make_trace(number, folder, file_format)
        outcome = Outcome(number, flags, truth["causes"], [])
        command = [benchmark.MOEFLOW, "analyze", trace, "--output-dir", folder / "output"]
        try:
            measure.run(command)
            outcome.findings = json.loads((folder / "output" / "findings.json").read_bytes())
        except measure.CommandFailed as error:
            outcome.error = str(error).strip()
        return outcome


def sweep(numbers, scratch, file_format="collector"):
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(lambda number: try_trace(number, scratch, file_format), numbers))


def percentages(outcomes):
    """Of faulty traces with the right culprit first, and of healthy ones with a false alarm."""
    faulty = [outcome.is_right for outcome in outcomes if outcome.causes]
    healthy = [not outcome.is_right for outcome in outcomes if not outcome.causes]
    return tuple(100 * sum(group) / max(len(group), 1) for group in (faulty, healthy))


def confusion_matrix(outcomes):
    counts = collections.Counter(outcome.cell() for outcome in outcomes)
    columns = [*RULES, NONE, ELSEWHERE, FAILED]
    rows = [["planted \\ first", *columns]]
    rows += [[row, *(counts[row, column] or "." for column in columns)] for row in [*RULES, NONE]]
    texts = [[str(cell).replace("moe.", "") for cell in row] for row in rows]
    return [f"{row[0]:16}" + "".join(f"{cell:>12}" for cell in row[1:]) for row in texts]


def report(outcomes, explain_inexact=False):
    lines = [
        outcome.explain()
        for outcome in outcomes
        if not (outcome.is_exact if explain_inexact else outcome.is_right)
    ]
    lines += confusion_matrix(outcomes)
    lines.append("elsewhere: the right rule on a wrong subject, or a high finding on a healthy trace")
    for cause_count, title in [(1, "one cause"), (2, "two causes")]:
        group = [outcome.is_exact for outcome in outcomes if len(outcome.causes) == cause_count]
        lines.append(f"{title}: each named and no other culprit in {sum(group)} of {len(group)}")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="number of the first trace")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--format", choices=["collector", "raw", "sglang"], default="collector")
    parser.add_argument("--inexact", action="store_true", help="list extra and missing culprits too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        numbers = range(options.first, options.first + options.count)
        outcomes = sweep(numbers, scratch, options.format)
    print(report(outcomes, options.inexact))
    print("right culprit first: %.1f %%; false alarms: %.1f %%" % percentages(outcomes))


if __name__ == "__main__":
    main()
