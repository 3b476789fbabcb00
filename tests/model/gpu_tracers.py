"""Writes modelled processes in the layouts of Nsight Systems and rocprofv3.

    python3 tests/model/gpu_tracers.py --form nsys --output out rank-0.json rank-1.json

The command converts PyTorch traces. Only the columns that moeflow reads are written.
"""

import argparse
import csv
import dataclasses
import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

CPU_AGENTS = 2
WORKGROUP = 64


@dataclasses.dataclass
class Task:
    name: str  # of a copy: HtoD or DtoH
    start: int
    end: int
    correlation: int = 0
    stream: int = 7
    size: int = 0  # of a copy
    blocks: int = 1


@dataclasses.dataclass
class Host:
    name: str
    start: int
    end: int
    correlation: int = 0
    thread: int = 1
    payload: bytes = None


@dataclasses.dataclass
class Process:
    pid: int
    device: int = 0
    kernels: list = dataclasses.field(default_factory=list)
    copies: list = dataclasses.field(default_factory=list)
    calls: list = dataclasses.field(default_factory=list)
    ranges: list = dataclasses.field(default_factory=list)

    def global_id(self, thread=0):
        return 1 << 48 | self.pid << 24 | thread


def from_pytorch(path):
    """As under emit_nvtx. Steps become ranges named as a program would name them."""
    trace = json.loads(Path(path).read_text(), parse_float=Decimal)
    rank = trace["distributedInfo"]["rank"]
    process = Process(4000 + rank, rank % 8)
    for number, event in enumerate(e for e in trace["traceEvents"] if e["ph"] == "X"):
        start, name, args = int(1000 * event["ts"]), event["name"], event.get("args", {})
        end, correlation = start + int(1000 * event["dur"]), args.get("correlation", 0)
        if event["cat"] == "kernel":
            blocks = args.get("grid", [1])[0]
            process.kernels.append(Task(name, start, end, correlation, event["tid"], blocks=blocks))
        elif event["cat"] == "gpu_memcpy":
            copy = Task(name.split()[1], start, end, correlation, event["tid"], args["bytes"])
            process.copies.append(copy)
        elif event["cat"] == "cuda_runtime":
            process.calls.append(Host(name, start, end, correlation, event["tid"]))
        elif name.startswith("ProfilerStep#"):
            text = name.replace("ProfilerStep#", "iteration ")
            process.ranges.append(Host(text, start, end, thread=event["tid"]))
        else:
            text = name + ", seq = 1" * (event["cat"] == "cpu_op") + f", op_id = {number}"
            text += f", sizes = {args['Input Dims']}" if "Input Dims" in args else ""
            process.ranges.append(Host(text, start, end, thread=event["tid"]))
    return process


def add_table(database, name, columns, rows):
    """Absent without rows, as in an export."""
    rows = list(rows)
    if rows:
        database.execute(f"CREATE TABLE {name} ({columns})")
        marks = ",".join("?" * len(rows[0]))
        database.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)


class Strings(dict):
    def __missing__(self, text):
        return self.setdefault(text, len(self) + 1)

    def rows(self):
        return [(number, text) for text, number in self.items()]


NSYS_TASK = "start, end, deviceId, streamId, correlationId, globalPid"


def write_nsys(path, processes, **more_tables):
    """Each of `more_tables` is a pair of columns and rows."""
    strings = Strings()

    def tasks(kind, rest):
        return (
            (t.start, t.end, p.device, t.stream, t.correlation, p.global_id(), *rest(t))
            for p in processes
            for t in getattr(p, kind)
        )

    def spans(kind, rest):
        return (
            (s.start, s.end, p.global_id(s.thread), *rest(s))
            for p in processes
            for s in getattr(p, kind)
        )

    tables = {
        "CUPTI_ACTIVITY_KIND_KERNEL": (
            f"{NSYS_TASK}, demangledName, gridX, gridY, gridZ",
            tasks("kernels", lambda t: (strings[t.name], t.blocks, 1, 1)),
        ),
        "CUPTI_ACTIVITY_KIND_MEMCPY": (
            f"{NSYS_TASK}, bytes, copyKind, srcKind, dstKind",
            tasks("copies", lambda t: (t.size, *{"HtoD": (1, 0, 2), "DtoH": (2, 2, 1)}[t.name])),
        ),
        "CUPTI_ACTIVITY_KIND_RUNTIME": (
            "start, end, globalTid, correlationId, nameId",
            spans("calls", lambda s: (s.correlation, strings[s.name + "_v7000"])),
        ),
        "NVTX_EVENTS": (
            "start, end, globalTid, eventType, text, textId, binaryData",
            spans("ranges", lambda s: (59, s.name, None, s.payload)),
        ),
        **more_tables,
    }
    with closing(sqlite3.connect(path)) as database, database:
        for name, (columns, rows) in tables.items():
            add_table(database, name, columns, rows)
        add_table(database, "StringIds", "id INTEGER PRIMARY KEY, value", strings.rows())
    return path


DIRECTIONS = {"HtoD": "MEMORY_COPY_HOST_TO_DEVICE", "DtoH": "MEMORY_COPY_DEVICE_TO_HOST"}
MARKERS = "MARKER_CORE_RANGE_API"
PRODUCT = "AMD Instinct MI300X"


def hip_name(call):
    return call.name.replace("cuda", "hip")


def agents_of(process, copy):
    gpu = CPU_AGENTS + process.device
    return (0, gpu) if copy.name == "HtoD" else (gpu, 0)


def write_rocprof_json(folder, process):
    symbols, functions = Strings(), Strings()

    def record(span, kind, operation, correlation):
        times = {"start_timestamp": span.start, "end_timestamp": span.end}
        ids = {"internal": correlation, "external": 0}
        return {"kind": kind, "operation": operation, "correlation_id": ids, **times}

    def dispatch(task):
        info = {
            "agent_id": {"handle": 100 + CPU_AGENTS + process.device},
            "queue_id": {"handle": task.stream},
            "kernel_id": symbols[task.name],
            "workgroup_size": {"x": WORKGROUP, "y": 1, "z": 1},
            "grid_size": {"x": WORKGROUP * task.blocks, "y": 1, "z": 1},
        }
        stream = {"handle": task.stream}
        return {**record(task, 0, 2, task.correlation), "dispatch_info": info, "stream_id": stream}

    def copy(task):
        source, target = ({"handle": 100 + agent} for agent in agents_of(process, task))
        fields = record(task, 3, list(DIRECTIONS).index(task.name), task.correlation)
        fields.update(src_agent_id=source, dst_agent_id=target, stream_id={"handle": task.stream})
        return {**fields, "bytes": task.size}

    markers = list(enumerate(process.ranges, 10**9))
    records = {
        "kernel_dispatch": [dispatch(task) for task in process.kernels],
        "hip_api": [
            {**record(c, 1, functions[hip_name(c)] - 1, c.correlation), "thread_id": c.thread}
            for c in process.calls
        ],
        "marker_api": [{**record(r, 2, 1, key), "thread_id": r.thread} for key, r in markers],
        "memory_copy": [copy(task) for task in process.copies],
    }
    domains = {
        "KERNEL_DISPATCH": [],
        "HIP_RUNTIME_API_EXT": list(functions),
        MARKERS: ["roctxMarkA", "roctxThreadRangeA"],
        "MEMORY_COPY": list(DIRECTIONS.values()),
    }
    content = {
        "metadata": {"pid": process.pid, "command": ["python", "--token=SECRET"]},
        "agents": [
            {
                "id": {"handle": 100 + agent},
                "type": 1 + (agent >= CPU_AGENTS),
                "gpu_index": max(agent - CPU_AGENTS, -1),
                "product_name": PRODUCT,
            }
            for agent in range(CPU_AGENTS + 8)
        ],
        "strings": {
            "buffer_records": [{"kind": k, "operations": names} for k, names in domains.items()],
            "marker_api": [{"key": key, "value": span.name} for key, span in markers],
        },
        "kernel_symbols": [
            {"kernel_id": number, "kernel_name": "_Z1k.kd", "formatted_kernel_name": name}
            for name, number in symbols.items()
        ],
        "buffer_records": records,
    }
    path = folder / f"{process.pid}_results.json"
    path.write_text(json.dumps({"rocprofiler-sdk-tool": [content]}))
    return path


def write_rocprof_csv(folder, process):
    times = "Correlation_Id,Start_Timestamp,End_Timestamp"
    regions = f"Domain,Function,Thread_Id,{times}"

    def timed(span, *cells):
        return (*cells, span.correlation, span.start, span.end)

    gpu = f"Agent {CPU_AGENTS + process.device}"
    files = {
        "agent_info": (
            "Logical_Node_Id,Agent_Type,Product_Name",
            [(n, "CPU" if n < CPU_AGENTS else "GPU", PRODUCT) for n in range(CPU_AGENTS + 8)],
        ),
        "kernel_trace": (
            f"Agent_Id,Queue_Id,Stream_Id,Kernel_Name,Workgroup_Size_X,Grid_Size_X,{times}",
            [
                timed(t, gpu, t.stream, t.stream, t.name, WORKGROUP, WORKGROUP * t.blocks)
                for t in process.kernels
            ],
        ),
        "memory_copy_trace": (
            f"Direction,Stream_Id,Source_Agent_Id,Destination_Agent_Id,{times}",
            [
                timed(t, DIRECTIONS[t.name], t.stream, *(f"Agent {a}" for a in agents_of(process, t)))
                for t in process.copies
            ],
        ),
        "hip_api_trace": (
            regions,
            [timed(c, "HIP_RUNTIME_API", hip_name(c), c.thread) for c in process.calls],
        ),
        "marker_api_trace": (regions, [timed(r, MARKERS, r.name, r.thread) for r in process.ranges]),
    }
    for name, (header, rows) in files.items():
        if rows:
            with open(folder / f"{process.pid}_{name}.csv", "w", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
                writer.writerows([header.split(","), *rows])
    return folder / f"{process.pid}_kernel_trace.csv"


def write_rocpd(folder, process, schema=3):
    """Schema 4 moves times and places to tables of their own."""
    strings, symbols, threads, tracks, domains = (Strings() for _ in range(5))
    events, stamps = [], []

    def row(span, domain, place, *cells, data="{}"):
        category = (strings if schema == 3 else domains)[domain]
        events.append((category, span.correlation, data))
        if schema == 3:
            return (len(events), span.start, span.end, 1, *place, *cells)
        stamps.extend([(span.start,), (span.end,)])
        return (len(events), len(stamps) - 1, len(stamps), tracks[(1, *place)], *cells)

    def kernel(task):
        place = (None, 1 + CPU_AGENTS + process.device, task.stream, task.stream)
        sizes = (WORKGROUP * task.blocks, 1, 1, WORKGROUP, 1, 1)
        return row(task, "KERNEL_DISPATCH", place, symbols[task.name], *sizes)

    def copy(task):
        agents = (1 + agent for agent in agents_of(process, task))
        name = strings[DIRECTIONS[task.name]]
        return row(task, "MEMORY_COPY", (None, None, 0, task.stream), name, *agents, task.size)

    def region(span, domain, name, data="{}"):
        return row(span, domain, (threads[span.thread], None, 0, 0), strings[name], data=data)

    places = "pid, tid, agent_id, queue_id, stream_id"
    head = "event_id, " + (f"start, end, {places}" if schema == 3 else "start_id, end_id, track_id")
    sizes = ", ".join(f"{what}_size_{axis}" for what in ("grid", "workgroup") for axis in "xyz")
    regions = [region(c, "HIP_RUNTIME_API_EXT", hip_name(c)) for c in process.calls]
    for span in process.ranges:
        message = json.dumps({"message": span.name})
        regions.append(region(span, MARKERS, "roctxThreadRangeA", message))
    tables = {
        "kernel_dispatch": (f"{head}, kernel_id, {sizes}", [kernel(t) for t in process.kernels]),
        "memory_copy": (
            f"{head}, name_id, src_agent_id, dst_agent_id, size",
            [copy(task) for task in process.copies],
        ),
        "region": (f"{head}, name_id", regions),
        "event": ("category_id, stack_id, extdata", events),
        "string": ("string", [(text,) for text in strings]),
        "info_process": ("pid, environment", [(process.pid, "TOKEN=SECRET")]),
        "info_thread": ("tid", [(thread,) for thread in threads]),
        "info_kernel_symbol": ("kernel_name, display_name", [("_Z1k.kd", n) for n in symbols]),
        "info_agent": (
            "type, type_index, product_name",
            [("CPU", n, "") for n in range(CPU_AGENTS)] + [("GPU", n, PRODUCT) for n in range(8)],
        ),
    }
    if schema == 4:
        tables["timestamp"] = ("value", stamps)
        tables["track"] = (places, list(tracks))
        tables["info_category"] = ("name", [(name,) for name in domains])
    path = folder / f"{process.pid}_results.db"
    with closing(sqlite3.connect(path)) as database, database:
        for name, (columns, rows) in tables.items():
            table = f"rocpd_{name}_0000ab_{process.pid}"
            database.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")
            marks = ",".join("?" * (columns.count(",") + 1))
            database.executemany(f"INSERT INTO {table} VALUES (NULL, {marks})", rows)
    return path


ROCPROF_FORMS = {
    "json": write_rocprof_json,
    "csv": write_rocprof_csv,
    "rocpd3": write_rocpd,
    "rocpd4": lambda folder, process: write_rocpd(folder, process, 4),
}
FORMS = ("nsys", *ROCPROF_FORMS)


def write(form, folder, processes):
    """Nsight Systems gets a file for each node of eight processes."""
    folder.mkdir(parents=True, exist_ok=True)
    if form == "nsys":
        for first in range(0, len(processes), 8):
            write_nsys(folder / f"node{first // 8}.sqlite", processes[first : first + 8])
    else:
        for process in processes:
            ROCPROF_FORMS[form](folder, process)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--form", choices=FORMS, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("traces", nargs="+")
    flags = parser.parse_args()
    write(flags.form, flags.output, [from_pytorch(trace) for trace in flags.traces])
