"""The accuracy of `moeflow ranks` on seeded, modelled expert-parallel jobs.

    python3 tests/bench/ranks_sweep.py --first 1000 --count 200
"""

import argparse
import collections
import concurrent.futures
import dataclasses
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

import benchmark
import measure

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "model"))
import ep_job

RANK_COUNTS = {2: 4, 3: 2, 4: 4, 8: 6, 16: 5, 32: 3, 64: 2, 128: 0.6, 256: 0.6}
HEALTHY_SHARE = 0.3
# A fault adds this share of a healthy step, where the threshold is 5 %.
COST_SHARES = (0.12, 0.8)
CULPRIT_RULES = ("ranks.slow_rank", "ranks.expert_imbalance", "ranks.slow_link")


def forms_that_show(cause, fused):
    """Only a timeline shows fused kernels and layers, and only Ascend's files show links."""
    if cause == "slow-link":
        return ("ascend", "results", "communication")
    if fused or cause in ("hot-expert", "rotating-experts"):
        return ("ascend", "kineto")
    return ("ascend", "ascend", "kineto", "kineto", "results", "communication")


def factor_for(job, share):
    """The factor by which the fault costs about that share of a step."""
    layer_us = job.attention_us + job.experts_us + 2 * job.transfer_us
    step_us = job.layers * layer_us + job.attention_us + 150
    cost_us = share * step_us / job.layers
    slowed_us = {
        "slow-compute": job.attention_us + job.experts_us,
        "starved-host": layer_us,
        "slow-link": job.transfer_us,
    }
    return round(1 + cost_us / slowed_us.get(job.cause, job.experts_us), 3)


def job_of(seed):
    chance = random.Random(f"ranks {seed}")
    cause = "healthy" if chance.random() < HEALTHY_SHARE else chance.choice(ep_job.CAUSES[1:])
    ranks = chance.choices(list(RANK_COUNTS), list(RANK_COUNTS.values()))[0]
    fused = cause != "slow-link" and chance.random() < 0.45
    job = ep_job.Job(
        seed=seed,
        ranks=ranks,
        group_size=chance.choice([0, 0, 8]) if ranks > 8 else 0,
        layers=chance.randint(2, 4 if ranks > 64 else 8),
        steps=chance.randint(4, 6),
        form=chance.choice(forms_that_show(cause, fused)),
        fused=fused,
        marks=chance.random() < 0.65,
        cause=cause,
        culprit=chance.randrange(ranks),
        attention_us=round(chance.uniform(150, 900)),
        experts_us=round(chance.uniform(300, 1200)),
        transfer_us=round(chance.uniform(40, 250)),
        noise=round(chance.uniform(0.005, 0.03), 4),
        load_noise=round(chance.uniform(0.01, 0.06), 4),
        exit_us=round(chance.uniform(0.5, 6), 2),
        skew_us=chance.choice([0, 500, 50_000, 5_000_000]),
        drift_ppm=chance.choice([0, 20, 50]),
        shift_steps=chance.choice([0, 0, 1, 2]),
        ragged=chance.random() < 0.3,
        relative_names=chance.random() < 0.3,
    )
    return dataclasses.replace(job, factor=factor_for(job, chance.uniform(*COST_SHARES)))


def is_right(truth, finding):
    subject = finding["subject"]
    if finding["rule"] != truth["rule"]:
        return False
    if truth["rule"] == "ranks.slow_link":
        return [subject["src_rank"], subject["dst_rank"]] == truth["ranks"]
    return subject["rank"] in truth["ranks"] and subject.get("cause") == truth.get("cause")


def blames_a_victim(truth, finding):
    subject = finding["subject"]
    named = subject.get("ranks") or [subject.get("rank", subject.get("src_rank"))]
    return not set(named) <= set(truth["ranks"])


@dataclasses.dataclass
class Outcome:
    job: ep_job.Job
    first: str
    is_right: bool
    blames_a_victim: bool
    is_refused: bool


def play(seed, scratch):
    job, folder = job_of(seed), scratch / str(seed)
    truth = ep_job.write(job, folder / "job")
    flags = ["--jobs", 1, "--output-dir", folder / "output"]
    measure.run([benchmark.MOEFLOW, "ranks", folder / "job", *flags])
    findings = json.loads((folder / "output" / "findings.json").read_text())
    shutil.rmtree(folder)
    culprits = [finding for finding in findings if finding["rule"] in CULPRIT_RULES]
    grave = [finding for finding in findings if finding["severity"] in ("high", "medium")]
    if truth["rule"] is None:
        right = not culprits and not grave
    else:
        right = bool(findings) and is_right(truth, findings[0])
    return Outcome(
        job,
        f"{grave[0]['rule']} {json.dumps(grave[0]['subject'])}" if grave else "nothing",
        right,
        truth["rule"] is not None and any(blames_a_victim(truth, each) for each in culprits),
        any(finding["rule"] == "data.ambiguous_match" for finding in findings),
    )


def sweep(seeds, scratch):
    with concurrent.futures.ProcessPoolExecutor() as pool:
        return list(pool.map(play, seeds, [scratch] * len(seeds)))


def percentages(outcomes):
    """Of the faulty jobs, those judged right; of the healthy, those with a false alarm."""
    faulty = [each.is_right for each in outcomes if each.job.cause != "healthy"]
    healthy = [not each.is_right for each in outcomes if each.job.cause == "healthy"]
    return tuple(100 * sum(marks) / max(len(marks), 1) for marks in (faulty, healthy))


def flags_of(job):
    words = []
    for name, value in dataclasses.asdict(job).items():
        flag = name.replace("_", "-")
        is_switch = isinstance(value, bool)
        words.append(f"--{'' if value else 'no-'}{flag}" if is_switch else f"--{flag} {value}")
    return " ".join(words)


def report(outcomes):
    by_cause = collections.defaultdict(list)
    for each in outcomes:
        by_cause[each.job.cause].append(each)
    lines = [f"  {'cause':18}jobs  right  victim named  match refused"]
    for cause, group in sorted(by_cause.items()):
        keys = ("is_right", "blames_a_victim", "is_refused")
        right, victims, refused = (sum(getattr(each, key) for each in group) for key in keys)
        lines.append(f"  {cause:18}{len(group):4}{right:7}{victims:14}{refused:15}")
    for each in outcomes:
        if not each.is_right or each.blames_a_victim:
            lines.append(f"  {'victim named' if each.is_right else 'miss'}, first {each.first}:")
            lines.append(f"    python3 tests/model/ep_job.py --output job {flags_of(each.job)}")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = sweep(range(flags.first, flags.first + flags.count), Path(scratch))
    print(report(outcomes))
    print("right first: %.1f %%; false alarms: %.1f %%" % percentages(outcomes))


if __name__ == "__main__":
    main()
