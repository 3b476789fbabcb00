"""Compares the first finding on each recorded run with what was planted and measured."""

import collections
import dataclasses
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

RIGHT_PERCENT = 95
ERROR_PERCENT = 15


def named_ranks(finding):
    subject = finding["subject"]
    return sorted(subject.get("ranks") or ([subject["rank"]] if "rank" in subject else []))


def names_the_cause(truth, finding):
    """The cause and just its ranks. What all ranks do needs no rank; what rotates must say so."""
    subject = finding["subject"]
    is_rotating = subject.get("pattern") == "rotating"
    if subject.get("reason") != truth["cause"] or is_rotating != truth["rotating"]:
        return False
    is_shared = len(truth["ranks"]) > 1
    return named_ranks(finding) == truth["ranks"] or (is_shared and not named_ranks(finding))


def pair_gains_us(truth):
    """The runs of a pair follow each other, so a drift in the machine's speed cancels."""
    return [a - b for a, b in zip(truth["wall_us_with_fault"], truth["wall_us_without"])]


def measured_gain_us(truth):
    return statistics.median(pair_gains_us(truth))


def gain_spread_us(truth):
    """The median distance of one pair's gain from the measured gain."""
    return statistics.median(abs(gain - measured_gain_us(truth)) for gain in pair_gains_us(truth))


@dataclasses.dataclass
class Outcome:
    folder: Path
    truth: dict
    findings: list

    @property
    def is_healthy(self):
        return self.truth["cause"] is None

    @property
    def is_right(self):
        if self.is_healthy:
            return all(finding["severity"] != "high" for finding in self.findings)
        return bool(self.findings) and names_the_cause(self.truth, self.findings[0])

    @property
    def error_percent(self):
        """Of the first finding's gain, signed. A wrong finding has predicted none of it."""
        predicted_us = (self.findings[0].get("impact_us") or 0) if self.is_right else 0
        return 100 * (predicted_us / max(measured_gain_us(self.truth), 1) - 1)

    @property
    def lacks_function(self):
        is_visible = self.truth["function"] and self.truth["scenario"]["stacks"]
        return is_visible and self.truth["function"] not in self.findings[0]["title"]

    def describe(self):
        truth = self.truth
        planted = "nothing planted"
        if not self.is_healthy:
            what = " ".join(filter(None, [truth["cause"], truth["function"]]))
            planted = (
                f"{what} on {truth['ranks']}, measured {measured_gain_us(truth) / 1000:.0f} "
                f"+- {gain_spread_us(truth) / 1000:.0f} ms"
            )
        found = "nothing"
        if self.findings:
            first = self.findings[0]
            found = f"{first['severity']} {first['rule']} {json.dumps(first['subject'])}, "
            found += f"{(first.get('impact_us') or 0) / 1000:.0f} ms: {first['title']}"
        return (
            f"{self.folder} ({truth['structure']}; {truth['wall_us'] / 1000:.0f} ms)\n"
            f"      truth: {planted}\n      first: {found}"
        )


def analyze(moeflow, folder):
    with tempfile.TemporaryDirectory() as output:
        command = [moeflow, "analyze", folder / "traces", "--output-dir", output]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"error: moeflow cannot analyze {folder}\n{done.stderr}")
        findings = json.loads((Path(output) / "findings.json").read_text())
    return Outcome(folder, json.loads((folder / "truth.json").read_text()), findings)


def print_details(outcomes):
    by_fault = collections.defaultdict(list)
    for each in outcomes:
        by_fault[each.truth["scenario"]["fault"]].append(each)
        if not each.is_right:
            print(f"  miss: {each.describe()}")
        elif not each.is_healthy and abs(each.error_percent) > 2 * ERROR_PERCENT:
            print(f"  gain off by {each.error_percent:+.0f} %: {each.describe()}")
        elif not each.is_healthy and each.lacks_function:
            print(f"  function not named: {each.describe()}")
    print(f"\n  {'fault':22}runs  right  error of the gain where right, %")
    for fault, group in sorted(by_fault.items()):
        right = [each for each in group if each.is_right]
        errors = " ".join(f"{each.error_percent:+.0f}" for each in right if not each.is_healthy)
        print(f"  {fault:22}{len(group):4}{len(right):7}  {errors}".rstrip())


def score(moeflow, folder):
    """Prints each miss and the figures. Returns whether the targets are met."""
    outcomes = [analyze(moeflow, path.parent) for path in sorted(folder.glob("*/truth.json"))]
    faulty = [each for each in outcomes if not each.is_healthy]
    if not faulty:
        raise SystemExit(f"error: {folder} holds no faulty run; record some with ./dev capture")
    print_details(outcomes)
    right = sum(each.is_right for each in faulty)
    alarms = sum(each.is_healthy and not each.is_right for each in outcomes)
    error = statistics.median(abs(each.error_percent) for each in faulty)
    spread = statistics.median(
        100 * gain_spread_us(each.truth) / max(measured_gain_us(each.truth), 1) for each in faulty
    )
    checks = {
        f"cause and rank first: {right} of {len(faulty)} faulty runs, "
        f"{100 * right / len(faulty):.1f} % (target: at least {RIGHT_PERCENT})": 100 * right
        >= RIGHT_PERCENT * len(faulty),
        f"a high finding: {alarms} of {len(outcomes) - len(faulty)} healthy runs "
        "(target: none)": alarms == 0,
        f"median error of the gain: {error:.1f} % (target: at most {ERROR_PERCENT}); "
        f"single measurements scatter by {spread:.1f} %": error <= ERROR_PERCENT,
    }
    print()
    for text, is_met in checks.items():
        print(f"  {'ok  ' if is_met else 'MISS'} {text}")
    return all(checks.values())
