"""Modelled Ascend profiles: one list of kernels and communication ops, written in every form.

Times are nanoseconds after the collection began.
"""

import contextlib
import csv
import dataclasses
import json
import sqlite3

EPOCH_NS = 1_750_000_000_000_000_000
MONOTONIC_NS = 400_000_000_000_000
NONE = 4294967295
STAMP = "20250615150640"
LINKS = ["ON_CHIP", "HCCS", "PCIE", "ROCE", "SIO", "HCCS_SW", "STANDARD_ROCE", "RESERVED"]
TRANSPORTS = ["SDMA", "RDMA", "LOCAL"]
HCCL_COLUMNS = (
    "model_id INTEGER, index_id INTEGER, op_name TEXT, iteration INTEGER, hccl_name TEXT, "
    "group_name TEXT, first_timestamp NUMERIC, plane_id INTEGER, timestamp NUMERIC, duration REAL, "
    "is_dynamic REAL, task_type TEXT, op_type TEXT, connection_id INTEGER, is_master INTEGER, "
    "stream_id INTEGER, task_id INTEGER, duration_estimated INTEGER, local_rank INTEGER, "
    "remote_rank INTEGER, transport_type TEXT, size INTEGER, data_type TEXT, link_type TEXT, "
    "bandwidth REAL, context_id INTEGER, notify_id TEXT, batch_id INTEGER, rdma_type TEXT, "
    "rank_size INTEGER"
)


@dataclasses.dataclass
class Task:
    name: str
    duration: float
    size: int = 0
    dst: int | None = NONE
    transport: str = "LOCAL"
    link: str = "INVALID_TYPE"
    is_payload: bool = False
    src: int | None = 0
    plane: int = 0
    start: float = 0
    is_master: bool = False
    iteration: int = 0


def wait(duration):
    return Task("Notify_Wait", duration)


def copy(size, duration, dst, link="HCCS", name="Memcpy"):
    return Task(name, duration, size, dst, "SDMA", link)


def payload(size, dst):
    return Task("RDMASend", 1000, size, dst, "RDMA", "ROCE", is_payload=True)


def handshake(dst, duration):
    return [Task("RDMASend", 1000, 4, dst, "RDMA", "ROCE"), wait(duration)]


@dataclasses.dataclass
class Op:
    name: str
    group: str
    tasks: list

    def extent(self):
        masters = [task for task in self.tasks if task.is_master]
        return min(t.start for t in masters), max(t.start + t.duration for t in masters)


def op(kind, index, start, planes, group="5862276093215481612", src=0, master=0):
    """The tasks of a plane run back to back. The other planes begin 100 ns after the master."""
    tasks = []
    for plane, own in planes.items():
        now = start + (0 if plane == master else 100)
        for task in own:
            placed = {"plane": plane, "start": now, "is_master": plane == master, "src": src}
            tasks.append(dataclasses.replace(task, **placed))
            now += task.duration
    return Op(f"hcom_{kind}__{group[-3:]}_{index}_1", group, tasks)


@dataclasses.dataclass
class Kernel:
    name: str
    op_type: str
    start: int
    duration: int
    core: str = "AI_CORE"


def microseconds(time_ns):
    return f"{time_ns // 1000}.{time_ns % 1000:03}"


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def write_database(path, tables):
    """`tables` maps a name to its column declarations and its rows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for name, (columns, rows) in tables.items():
            database.execute(f"CREATE TABLE {name} ({columns})")
            marks = ",".join("?" * len(columns.split(",")))
            database.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
    return path


def alter(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def hccl_rows(ops):
    for number, one in enumerate(ops):
        for task in one.tasks:
            rdma_type = "RDMA_SEND_NOTIFY" if task.name == "RDMASend" else "INVALID_TYPE"
            yield (
                *(NONE, -1, one.name, task.iteration, task.name, one.group),
                *(MONOTONIC_NS + one.tasks[0].start, task.plane, MONOTONIC_NS + task.start),
                *(task.duration, 1.0, "COMMUNICATION", one.name.split("__")[0] + "_", number),
                *(task.is_master, 4 + task.plane, number % 65536, 0.6, task.src, task.dst),
                *(task.transport, task.size, "INVALID_TYPE", task.link),
                *(task.size / max(task.duration, 1), NONE, "18446744073709551615", 0),
                *("RDMA_SEND_PAYLOAD" if task.is_payload else rdma_type, 8),
            )


@dataclasses.dataclass
class Profile:
    """Kernel i is task i of stream 2, launched by the call whose connection id is i."""

    ops: list
    kernels: list = ()
    rank: int | None = 0
    device: int = 0
    host: str = "node0"
    level: int = 1
    step: int | None = None

    def events(self):
        def pid(index):
            return 4100 << 10 | index << 5 | self.device

        def name(index, tid, text):
            kind = "process_name" if tid is None else "thread_name"
            return {
                "ph": "M",
                "name": kind,
                "pid": pid(index),
                "tid": tid or 0,
                "args": {"name": text},
            }

        def span(index, tid, text, start, duration, args):
            times = {"ts": microseconds(EPOCH_NS + int(start)), "dur": duration / 1000}
            return {"ph": "X", "name": text, "pid": pid(index), "tid": tid, **times, "args": args}

        events = [name(13, None, "Ascend Hardware"), name(13, 2, "Stream 2")]
        events += [name(15, None, "Communication"), name(7, None, "CANN"), name(7, 9, "Thread 9")]
        if self.step is not None:
            events += [name(1, None, "Python"), name(1, 9, "Thread 9")]
            events.append(
                span(1, 9, f"ProfilerStep#{self.step}", 0, 10**8, {}) | {"cat": "cpu_op"}
            )
        for number, kernel in enumerate(self.kernels):
            ids = {"Physic Stream Id": 2, "Task Id": number, "connection_id": number}
            args = {"Task Type": "Other", **ids}
            events.append(span(13, 2, kernel.name, kernel.start, kernel.duration, args))
            events.append(
                span(7, 9, "Node@launch", kernel.start - 500, 200, {"connection_id": number})
            )
        groups = list(dict.fromkeys(one.group for one in self.ops))
        for one in self.ops:
            lane = 100 * groups.index(one.group)
            start, end = one.extent()
            events.append(name(15, lane, f"Group {one.group} Communication"))
            events.append(span(15, lane, one.name, start, end - start, {}))
            for task in one.tasks if self.level > 0 else []:
                args = {"src rank": task.src, "dst rank": task.dst, "size(Byte)": task.size}
                args |= {"transport type": task.transport, "link type": task.link, "notify_id": 64}
                tid = lane + 1 + task.plane
                events.append(name(15, tid, f"Plane {task.plane}"))
                events.append(span(15, tid, task.name, task.start, task.duration, args))
        return events

    def write_timeline(self, path):
        return write_json(path, self.events())

    def write_csv(self, path):
        """As kernel_details, unless the file is called op_summary."""
        header = ["Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)"]
        if path.name.startswith("op_summary"):
            header = ["Op Name", "OP Type", "Task Type", "Task Start Time(us)", "Task Duration(us)"]
        rows = [
            (n, 2, k.name, k.op_type, k.core, k.start, k.duration)
            for n, k in enumerate(self.kernels)
        ]
        for one in self.ops:
            start, end = one.extent()
            kind = one.name.split("__")[0] + "_"
            rows.append(("N/A", "N/A", one.name, kind, "COMMUNICATION", start, end - start))
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["Device_id", "Task ID", "Stream ID", *header])
            for *ids, start, duration in rows:
                writer.writerow(
                    [self.device, *ids, microseconds(EPOCH_NS + start) + "\t", duration / 1000]
                )
        return path

    def write_unified(self, path, has_masters=True):
        strings, tasks, kernels, calls, ops, steps = {}, [], [], [], [], []

        def text(value):
            return strings.setdefault(value, len(strings))

        def add_task(start, duration, connection, kind, stream):
            times = (EPOCH_NS + start, EPOCH_NS + start + duration)
            tasks.append((*times, self.device, connection, len(tasks), text(kind), stream))
            return len(tasks) - 1

        for number, kernel in enumerate(self.kernels):
            task = add_task(kernel.start, kernel.duration, number, kernel.core, 2)
            kernels.append((text(kernel.name), task, text(kernel.core), text(kernel.op_type)))
            begin = EPOCH_NS + kernel.start - 500
            calls.append((begin, begin + 200, 10000, 4100 << 32 | 9, number, text("launch")))
        for number, one in enumerate(self.ops):
            times = [EPOCH_NS + time for time in one.extent()]
            ops.append((text(one.name), *times, -1, text(one.group), number))
            for task in one.tasks:
                link = LINKS.index(task.link) if task.link in LINKS else 65535
                row = (
                    text(one.name),
                    add_task(task.start, task.duration, -1, task.name, 4 + task.plane),
                )
                row += (text(task.name), task.plane, int(task.is_payload), task.src, task.dst)
                row += (TRANSPORTS.index(task.transport), task.size, link, number)
                steps.append(row + (task.is_master,) * has_masters)
        task_columns = "name, globalTaskId, taskType, planeId, rdmaType, srcRank, dstRank, "
        task_columns += "transportType, size, linkType, opId" + ", isMaster" * has_masters
        rank = -1 if self.rank is None else self.rank
        tables = {
            "TASK": (
                "startNs, endNs, deviceId, connectionId, globalTaskId, taskType, streamId",
                tasks,
            ),
            "COMPUTE_TASK_INFO": ("name, globalTaskId, taskType, opType", kernels),
            "CANN_API": ("startNs, endNs, type, globalTid, connectionId, name", calls),
            "COMMUNICATION_OP": ("opName, startNs, endNs, connectionId, groupName, opId", ops),
            "COMMUNICATION_TASK_INFO": (task_columns, steps),
            "RANK_DEVICE_MAP": ("rankId, deviceId", [(rank, self.device)]),
            "STRING_IDS": ("value, id", list(strings.items())),
        }
        return write_database(path, {name: table for name, table in tables.items() if table[1]})

    def write_device(self, prof_folder, has_sqlite=True):
        """Returns the path of its hccl_single_device.db."""
        folder = prof_folder / f"device_{self.device}"
        rank = -1 if self.rank is None else self.rank
        write_json(folder / f"info.json.{self.device}", {"hostname": self.host, "rank_id": rank})
        write_json(folder / "sample.json", {"profLevel": f"l{self.level}"})
        clocks = {
            "collectionTimeBegin": str(EPOCH_NS // 1000),
            "clockMonotonicRaw": str(MONOTONIC_NS),
        }
        write_json(folder / f"start_info.{self.device}", clocks)
        (folder / "data").mkdir()
        path = folder / "sqlite" / "hccl_single_device.db"
        if has_sqlite:
            write_database(path, {"HCCLTaskSingleDevice": (HCCL_COLUMNS, hccl_rows(self.ops))})
        return path

    def write_prof(self, folder, *forms):
        """`forms` are any of sqlite, timeline, csv and database."""
        self.write_device(folder, "sqlite" in forms)
        exports = folder / "mindstudio_profiler_output"
        if "timeline" in forms:
            self.write_timeline(exports / f"msprof_{STAMP}.json")
        if "csv" in forms:
            self.write_csv(exports / f"op_summary_{STAMP}.csv")
        if "database" in forms:
            self.write_unified(folder / f"msprof_{STAMP}.db")
        return folder

    def write_torch(self, folder, *forms, groups=None, world_size=None):
        """`groups` maps a communicator's name to its role and its global ranks."""
        settings = {"experimental_config": {"_profiler_level": f"Level{self.level}"}}
        write_json(folder / f"profiler_info_{self.rank}.json", {"config": settings})
        listed = {
            key: {"group_name": g[0], "global_ranks": g[1]} for key, g in (groups or {}).items()
        }
        metadata = {"parallel_group_info": listed, "distributed_args": {"world_size": world_size}}
        write_json(folder / "profiler_metadata.json", metadata)
        exports = folder / "ASCEND_PROFILER_OUTPUT"
        exports.mkdir()
        if "timeline" in forms:
            self.write_timeline(exports / "trace_view.json")
        if "csv" in forms:
            self.write_csv(exports / "kernel_details.csv")
        if "database" in forms:
            self.write_unified(exports / f"ascend_pytorch_profiler_{self.rank}.db")
        return folder


def sample(**identity):
    """Three kernels of 60 us in all, an allReduce of 400 us over HCCS and a send of 104 us by RDMA."""
    kernels = [
        Kernel("aclnnMatmul_MatMulV3", "MatMulV3", 10_000, 30_000),
        Kernel("aclnnAdd_Add", "Add", 50_000, 10_000, "AI_VECTOR_CORE"),
        Kernel("aclnnMatmul_MatMulV3", "MatMulV3", 700_000, 20_000),
    ]
    master = [wait(200_000), copy(500_000, 10_000, 0, "ON_CHIP"), copy(2_000_000, 100_000, 1)]
    planes = {0: [*master, wait(90_000)], 1: [wait(5_000), copy(1_000_000, 80_000, 2, "PCIE")]}
    send = {0: [payload(600_000, 3), payload(400_000, 3), *handshake(3, 97_000), wait(4_000)]}
    return Profile(
        [op("allReduce", 0, 100_000, planes), op("send", 1, 550_000, send)], kernels, **identity
    )
