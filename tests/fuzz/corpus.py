"""The inputs that each fuzz target starts from. All are modelled or the project's own files."""

import contextlib
import gzip
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "tests" / "e2e"))
sys.path.append(str(ROOT / "tests" / "model"))
import ascend_model
import expert_case
import gpu_tracers
import sched_model

# By target: the sources whose string literals make its dictionary.
TARGETS = {
    "trace": ["sdk/src/trace"],
    "analyze": ["plugins/map", "plugins/analyze/device", "config/profiles"],
    "ascend": ["plugins/input/msprof", "plugins/map/comm-ops", "sdk/src/ascend"],
    "ftrace": ["plugins/input/ftrace"],
    "kernel-export": ["plugins/input/kernel-export"],
    "shapes": ["plugins/mixed/kernels/tensors.c", "config/operators.yaml"],
    "buffers": ["plugins/input/trace-buffers"],
    "nsys": ["plugins/input/gpu-tracers"],
    "rocprofv3": ["plugins/input/gpu-tracers"],
    "summary": ["plugins/input/summary-csv", "config/kernels"],
    "pypto": ["plugins/input/pypto"],
    "experts": ["plugins/input/expert-files", "sdk/src/torch"],
    "expert-rows": ["plugins/input/expert-files/rank_csv.c"],
    "placement": ["plugins/input/expert-files"],
    "tables": [],
    "pipeline": ["core/pipeline", "config/pipelines"],
    "profile": ["config/profiles"],
    "costs": ["plugins/mixed/kernels/formula.c", "config/operators.yaml"],
}
TRACE, KERNELS = HERE / "samples" / "trace.json", HERE / "samples" / "kernels.csv"


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def contents(*paths):
    return [path.read_bytes() for path in paths]


def one_of_each(path):
    """A trace cut to the first event of each label on each rank, since large seeds fuzz slowly."""
    document = json.loads(path.read_bytes())
    firsts = {}
    for event in document["traceEvents"]:
        firsts.setdefault((event["pid"], event["ph"], event["name"].split(" [")[0]), event)
    document["traceEvents"] = list(firsts.values())
    return json.dumps(document, separators=(",", ":")).encode()


def traces(build, scratch):
    small = ("--ranks", "2", "--experts", "2", "--cubes", "1")
    run(build / "models" / "model-moe", "--output", scratch / "moe.json", *small)
    plain = TRACE.read_bytes()
    return [plain, one_of_each(scratch / "moe.json"), gzip.compress(plain, mtime=0)]


def raw_buffers(build, scratch):
    small = ("--format", "raw", "--ranks", "1", "--experts", "1", "--cubes", "1")
    run(build / "models" / "model-moe", "--output", scratch, *small)
    return [b"\0".join(contents(scratch / "point_map.json", *scratch.glob("*.pt")))]


def ascend_files(build, scratch):
    profile = ascend_model.sample(step=1)
    folder = profile.write_prof(scratch / "PROF_1", "timeline", "csv")
    run(build / "bin" / "moeflow", "comm", folder)
    return contents(*sorted(folder.glob("mindstudio*/*")), *sorted(folder.glob("analyze/*.json")))


def scheduler_traces():
    machine = sched_model.Machine(1, cpu_count=2, thread_count=4)
    events = list(machine.events(12))
    texts = [sched_model.text(events, layout) for layout in sched_model.LAYOUTS]
    return [text.encode() for text in [*texts, sched_model.insight_json(machine.slices)]]


def tracer_files(scratch, forms):
    """Two processes that meet in a collective. Small pages keep the databases small."""
    task, host = gpu_tracers.Task, gpu_tracers.Host
    processes = [
        gpu_tracers.Process(
            50 + rank,
            rank,
            [task("gemm", 30, 50 + 20 * rank, 2), task("ncclDevKernel_SendRecv", 75, 90, 3, 8)],
            [task("HtoD", 15, 25, 1, size=64)],
            [host("cudaLaunchKernel", 4 * n, 4 * n + 2, n) for n in (1, 2, 3)],
            [host("step 1", 1, 99), host("nccl:send, seq = 1, op_id = 2, sizes = [[2]]", 11, 15)],
        )
        for rank in range(2)
    ]
    for form in forms:
        gpu_tracers.write(form, scratch / form, processes if form == "nsys" else processes[:1])
    for path in [*scratch.glob("*/*.sqlite"), *scratch.glob("*/*.db")]:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA page_size = 512; VACUUM")
    patterns = ("*.sqlite", "*_results.*", "*_kernel_trace.csv")
    return contents(*sorted(path for pattern in patterns for path in scratch.glob("*/" + pattern)))


def task_graph():
    tasks = [{"task_id": str(n), "kernel_ids": [n, n, -1]} for n in (1, 2)]
    edges = [{"pred": "1", "succ": "9"}, {"pred": "9", "succ": "2"}]
    records = {
        "metadata": {"clock_freq_hz": 50_000_000, "core_types": ["aic", "aiv"]},
        "aicore_tasks": [[0, 1, 0, 5, 50], [1, 1, 0, 5, 70], [0, 2, 0, 90, 99]],
    }
    return [f"{json.dumps({'tasks': tasks, 'edges': edges})}\0{json.dumps(records)}".encode()]


def expert_files():
    rows = [[8, 4, 3, 3, 1, 1], [1, 1, 1, 1, 1, 5]]
    documents = [{"logical_count": rows}, {"logical_count": [rows, rows]}]
    keys = ("logical_count", None)
    tensors = [expert_case.torch_file(sum(rows, []), (1, 2, 6), key=key) for key in keys]
    return [json.dumps(document).encode() for document in documents] + tensors


def placements():
    slots = [[0, 1, 2, 3]]
    documents = [{"physical_to_logical_map": slots}, expert_case.deployment(slots, 2)]
    return [json.dumps(document).encode() for document in documents]


def encoded_tables(build, scratch):
    """A table file is 16 bytes of header, the tables, and 8 bytes of checksum."""
    pipeline = scratch / "read.yaml"
    pipeline.write_text("emitters: [json]\n", encoding="utf-8")
    run(build / "bin" / "moeflow", "run", pipeline, TRACE, "--output-dir", scratch / "result")
    return [(scratch / "result" / "tables.moeflow").read_bytes()[16:-8]]


def pipelines():
    """But for diff, which checks its flags by starting moeflow, and what-if, which needs one."""
    paths = sorted([*ROOT.glob("config/pipelines/*"), *ROOT.glob("examples/*.yaml")])
    return contents(*(path for path in paths if path.stem not in ("diff", "what-if")))


def make_seeds(target, build, scratch):
    own = contents(*sorted((HERE / "seeds" / target).glob("*")))
    makers = {
        "trace": lambda: traces(build, scratch),
        "analyze": lambda: traces(build, scratch)[:2]
        + ascend_files(build, scratch)
        + contents(KERNELS),
        "ascend": lambda: ascend_files(build, scratch),
        "ftrace": scheduler_traces,
        "kernel-export": lambda: contents(KERNELS, TRACE),
        "buffers": lambda: raw_buffers(build, scratch),
        "nsys": lambda: tracer_files(scratch, ["nsys"]),
        "rocprofv3": lambda: tracer_files(scratch, gpu_tracers.ROCPROF_FORMS),
        "pypto": task_graph,
        "experts": expert_files,
        "placement": placements,
        "tables": lambda: encoded_tables(build, scratch),
        "pipeline": pipelines,
        "profile": lambda: contents(*sorted(ROOT.glob("config/profiles/*"))),
        "costs": lambda: contents(ROOT / "config" / "operators.yaml"),
    }
    return own + makers.get(target, list)()


def write_seeds(target, build, folder):
    """`build` holds the programs that make some of them. Returns their paths."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(make_seeds(target, build, Path(scratch))):
            (folder / f"seed-{number:02}").write_bytes(seed)
    return sorted(folder.iterdir())


def findings(target):
    """Inputs that once caused a fault."""
    return sorted((HERE / "findings" / target).glob("*"))


def dictionary(target):
    words = {"9223372036854775807", "-9223372036854775", "4294967295", "1e308", "1e-9"}
    for source in (ROOT / name for name in TARGETS[target]):
        for path in source.rglob("*.*") if source.is_dir() else [source]:
            pattern = (
                r"[A-Za-z_][\w:-]{2,30}" if path.suffix == ".yaml" else r'"([ !#$&-[\]-~]{2,40})"'
            )
            words.update(re.findall(pattern, path.read_text(encoding="utf-8"), re.ASCII))
    return "".join(f'"{word}"\n' for word in sorted(words))
