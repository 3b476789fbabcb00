"""Records real two-rank PyTorch runs with planted faults, and scores moeflow on them."""

import argparse
import dataclasses
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import scenarios
import score

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("MOEFLOW_BUILD_DIR", HERE.parents[1] / "build")).resolve()
TORCH_DIR = Path(os.environ.get("MOEFLOW_TORCH_DIR", BUILD / "torch")).resolve()
PACKAGES = ("pytorch-cpu>=2.9", "numpy")  # older profilers do not record garbage collection
RANK_ENVIRONMENT = {
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "KINETO_LOG_LEVEL": "6",
    # Memory that goes back to the system costs page faults, which vary more than any operator.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
}


def find_python():
    python = TORCH_DIR / "bin" / "python"
    if python.exists():
        return python
    if not shutil.which("micromamba"):
        raise SystemExit(
            f"error: {TORCH_DIR} has no PyTorch, and micromamba is not on the PATH to install it\n"
            "  hint: install micromamba, or set MOEFLOW_TORCH_DIR to a virtual or conda "
            "environment with PyTorch 2.9 or later"
        )
    print(f"Installing {' and '.join(PACKAGES)} in {TORCH_DIR}")
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", TORCH_DIR]
    if subprocess.call([*command, "--override-channels", "--channel", "conda-forge", *PACKAGES]):
        raise SystemExit(f"error: micromamba could not install PyTorch in {TORCH_DIR}")
    return python


def run_ranks(python, folder):
    """Each rank on a core of its own. When one fails, the other is ended."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < len(scenarios.RANKS):
        raise SystemExit("error: recording needs two cores")
    with tempfile.TemporaryDirectory() as scratch:
        ranks = [
            subprocess.Popen(
                [python, "-B", HERE / "record.py", folder, str(rank), Path(scratch) / "store"],
                env={**os.environ, **RANK_ENVIRONMENT},
                preexec_fn=lambda core=core: os.sched_setaffinity(0, {core}),
            )
            for rank, core in zip(scenarios.RANKS, (cores[0], cores[-1]))
        ]
        try:
            while (codes := {rank.poll() for rank in ranks}) != {0}:
                if codes - {None, 0}:
                    raise SystemExit(f"error: a rank failed; the runs before it are in {folder}")
                time.sleep(0.5)
        finally:
            for rank in ranks:
                rank.kill()
                rank.wait()


def record(flags):
    folder, planned = flags.output, scenarios.make_scenarios(flags.seed, flags.rounds)
    chosen = [dataclasses.asdict(each) for each in planned if re.search(flags.only, each.name)]
    if not chosen:
        raise SystemExit(f"error: no run is named like {flags.only!r}")
    python = find_python()
    if (folder / "plan.json").exists():
        for earlier in json.loads((folder / "plan.json").read_text())["scenarios"]:
            shutil.rmtree(folder / earlier["name"], ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    plan = {"seed": flags.seed, "repeats": flags.repeats, "scenarios": chosen}
    (folder / "plan.json").write_text(json.dumps(plan))
    print(f"Recording {len(chosen)} runs in {folder}")
    run_ranks(python, folder)


def keep(run):
    """Copies a recorded run to kept/, packed as tightly as gzip can."""
    truth = json.loads((run / "truth.json").read_text())
    target = HERE / "kept" / truth["scenario"]["fault"]
    (target / "traces").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(run / "truth.json", target / "truth.json")
    for trace in (run / "traces").iterdir():
        text = gzip.decompress(trace.read_bytes())
        (target / "traces" / trace.name).write_bytes(gzip.compress(text, mtime=0))


def main():
    parser = argparse.ArgumentParser(prog="./dev capture", description=__doc__)
    add = parser.add_argument
    add("--output", type=Path, default=BUILD / "captures", metavar="FOLDER", help="for the runs")
    add("--seed", type=int, default=0, help="another seed gives other runs")
    add("--rounds", type=int, default=5, help="each has every fault once, and healthy runs")
    add("--repeats", type=int, default=7, help="of each run with its fault, and without")
    add("--only", default="", metavar="PATTERN", help="record the runs whose name matches")
    add("--no-score", action="store_true", help="record only")
    add("--score", type=Path, metavar="FOLDER", help="score recorded runs, and record none")
    add("--keep", type=Path, nargs="+", metavar="RUN", help="copy runs to tests/capture/kept/")
    flags = parser.parse_args()
    if min(flags.rounds, flags.repeats) < 1:
        parser.error("--rounds and --repeats must be at least 1")
    sys.stdout.reconfigure(line_buffering=True)
    if flags.keep:
        for run in flags.keep:
            keep(run)
        return 0
    if not flags.score:
        record(flags)
    if flags.no_score:
        return 0
    return 0 if score.score(BUILD / "bin" / "moeflow", flags.score or flags.output) else 1


if __name__ == "__main__":
    sys.exit(main())
