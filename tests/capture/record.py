"""One rank of a recording: `record.py FOLDER RANK STORE`, in a Python that has PyTorch.

Each scenario of FOLDER/plan.json is run in turn with and without its fault, always under the
profiler. The faulty run of median length is exported, and truth.json gets the times of all.
"""

import dataclasses
import datetime
import gc
import gzip
import json
import os
import re
import statistics
import sys
import time
import warnings
from pathlib import Path

import torch
import torch.distributed as dist
from torch.profiler import ProfilerActivity

import faults
import job as jobs
import scenarios

HEALTHY_REPEATS = 3


def make_profiler(scenario, device):
    activities = [ProfilerActivity.CPU] + [ProfilerActivity.CUDA] * (device.type == "cuda")
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=scenario.steps, repeat=1)
    extras = torch.profiler._ExperimentalConfig(record_python_gc_info=scenario.stacks)
    return torch.profiler.profile(
        activities=activities,
        schedule=schedule if scenario.marks else None,
        record_shapes=scenario.shapes,
        with_stack=scenario.stacks,
        experimental_config=extras,
    )


def run_once(job, fault, is_faulty):
    """Returns the profiler, and the time from the last rank's start to the last rank's end."""
    scenario = job.scenario
    profiler = make_profiler(scenario, job.device)
    fault.switch(is_faulty)
    if scenario.marks:
        profiler.start()
    dist.barrier()
    if not scenario.marks:
        profiler.start()
    for step, ranks in enumerate(scenario.turns):
        fault.strike(is_faulty and job.rank in ranks)
        if scenario.marks:
            profiler.step()
        if step == 0:
            start_ns = time.monotonic_ns()
        job.step()
    if job.device.type == "cuda":
        torch.cuda.synchronize()
    times = torch.tensor([start_ns, time.monotonic_ns()], device=job.device)
    profiler.stop()
    fault.switch(False)
    dist.all_reduce(times, dist.ReduceOp.MAX)
    return profiler, int(times[1] - times[0]) // 1000


def export(profiler, path):
    """Writes the trace as the profiler gives it, less its indentation, paths and host name."""
    plain = path.with_suffix("")
    profiler.export_chrome_trace(str(plain))
    text = re.sub(r"\n\s+", "\n", plain.read_text(errors="replace"))
    plain.unlink()
    for folder in sorted({sys.prefix, *filter(os.path.isabs, sys.path)}, key=len, reverse=True):
        text = text.replace(f'"{folder}/', '"')
    text = re.sub(r'("host_name": *)"[^"]*"', r'\1"node0"', text)
    text = re.sub(r'("traceName": *)"[^"]*"', rf'\1"{plain.name}"', text)
    path.write_bytes(gzip.compress(text.encode(), compresslevel=3, mtime=0))


def record(scenario, device, repeats, folder):
    job = jobs.Job(scenario, device)
    is_healthy = scenario.fault == "healthy"
    runs = {True: [], False: []}
    with faults.plant(job) as fault:
        fault.strike(False)
        job.step()
        for repeat in range(HEALTHY_REPEATS if is_healthy else repeats):
            order = (True, False) if repeat % 2 else (False, True)
            for is_faulty in (True,) if is_healthy else order:
                profiler, wall_us = run_once(job, fault, is_faulty)
                runs[is_faulty].append((wall_us, profiler if is_faulty else None))
    with_us, without_us = ([wall_us for wall_us, _ in runs[key]] for key in (True, False))
    kept_us = statistics.median_low(with_us)
    (folder / "traces").mkdir(parents=True, exist_ok=True)
    export(runs[True][with_us.index(kept_us)][1], folder / "traces" / f"rank{job.rank}.json.gz")
    dist.barrier()
    if job.rank == 0:
        truth = {
            "origin": f"captured: PyTorch {torch.__version__} on {device.type}, two ranks",
            "structure": scenario.describe(),
            **scenario.truth(),
            "wall_us": kept_us,
            "wall_us_with_fault": with_us,
            "wall_us_without": without_us,
            "scenario": dataclasses.asdict(scenario),
        }
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in truth.items())
        (folder / "truth.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        without = f", {statistics.median(without_us) / 1000:.0f} ms without" if without_us else ""
        print(f"  {scenario.name}: {kept_us / 1000:.0f} ms{without} ({truth['structure']})")


def main(folder, rank, store):
    sys.stdout.reconfigure(line_buffering=True)
    warnings.filterwarnings("ignore", module="torch.profiler")
    torch.set_num_threads(1)
    has_gpus = torch.cuda.device_count() >= len(scenarios.RANKS)
    device = torch.device("cuda", rank) if has_gpus else torch.device("cpu")
    if has_gpus:
        torch.cuda.set_device(device)
    dist.init_process_group(
        "nccl" if has_gpus else "gloo",
        store=dist.FileStore(store, len(scenarios.RANKS)),
        rank=rank,
        world_size=len(scenarios.RANKS),
        timeout=datetime.timedelta(minutes=3),
    )
    plan = json.loads((folder / "plan.json").read_text())
    for fields in plan["scenarios"]:
        # What is alive by now would make every collection a long one.
        gc.collect()
        gc.freeze()
        record(scenarios.Scenario(**fields), device, plan["repeats"], folder / fields["name"])
    dist.destroy_process_group()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
