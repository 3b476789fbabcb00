"""The inputs for Nsight Systems and rocprofv3."""

import gzip
import json
import sqlite3
import struct
import sys
from contextlib import closing

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "model"))
import gpu_tracers as model
import graph_job
from gpu_tracers import Host, Process, Task

SEND_RECV = "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<(unsigned long)4096>)"
SCHEMAS = (
    'domainId, schemaId, name, "offset"',
    [
        (1, 1, "NCCL communicator ID", None),
        (1, 1, "No. of ranks", 8),
        (1, 1, "Rank", 12),
        (1, 2, "NCCL communicator ID", None),
        (1, 2, "Message size [bytes]", 8),
    ],
)


def payload(schema, layout, *values):
    return struct.pack("<4Q" + layout, 1, schema, struct.calcsize("<" + layout), 32, *values)


def small_process(pid=50, device=0):
    return Process(
        pid,
        device,
        kernels=[Task("gemm", 3000, 5000, 2, blocks=12), Task("norm", 6000, 6500, 3)],
        copies=[Task("HtoD", 1500, 2500, 1, size=4096)],
        calls=[
            Host("cudaMemcpyAsync", 1000, 1100, 1),
            Host("cudaLaunchKernel", 1200, 1300, 2),
            Host("cudaLaunchKernel", 5500, 5600, 3),
        ],
        ranges=[Host("iteration 4", 900, 7000), Host("aten::mm, seq = 1, op_id = 9", 1150, 1400)],
    )


class Case(harness.TestCase):
    def query(self, path, sql, *flags):
        rows = json.loads(self.moeflow("query", path, "--json", "--sql", sql, *flags).stdout)
        return [tuple(row.values()) for row in rows]

    def links(self, path, cat):
        return self.query(
            path,
            "SELECT a.name, a.start_ns, b.name AS b FROM links l JOIN spans a ON a.row_id = l.from_span "
            f"JOIN spans b ON b.row_id = l.to_span WHERE l.cat = '{cat}' ORDER BY 2, 3",
        )

    def nsys(self, *processes, name="report.sqlite", **tables):
        return model.write_nsys(self.dir / name, processes, **tables)

    def alter(self, path, script):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)


class EveryForm(Case):
    def test_spans_are_named_as_in_a_pytorch_trace_and_linked(self):
        for form in model.FORMS:
            with self.subTest(form):
                path = model.write(form, self.dir / form, [small_process(device=3)])
                runtime, memory = ("cuda", "Pageable") if form == "nsys" else ("hip", "Host")
                copy, launch = f"Memcpy HtoD ({memory} -> Device)", f"{runtime}LaunchKernel"
                spans = self.query(
                    path,
                    'SELECT name, cat, end_ns, device, "arg.grid" FROM spans JOIN tracks t '
                    "ON t.row_id = track WHERE cat != 'cuda_runtime' ORDER BY start_ns",
                )
                self.assertEqual(
                    spans,
                    [
                        ("ProfilerStep#4", "user_annotation", 7000, None, None),
                        ("aten::mm", "cpu_op", 1400, None, None),
                        (copy, "gpu_memcpy", 2500, 3, None),
                        ("gemm", "kernel", 5000, 3, "[12, 1, 1]"),
                        ("norm", "kernel", 6500, 3, "[1, 1, 1]"),
                    ],
                )
                self.assertEqual(
                    self.links(path, "ac2g"),
                    [(f"{runtime}MemcpyAsync", 1000, copy), (launch, 1200, "gemm"), (launch, 5500, "norm")],
                )

    def test_the_environment_reaches_no_output(self):
        secret = ("name, value", [("DeviceEnvironment", "TOKEN=SECRET")])
        self.nsys(small_process(), TARGET_INFO_SYSTEM_ENV=secret, META_DATA_CAPTURE=secret)
        self.alter(self.dir / "report.sqlite", "INSERT INTO StringIds VALUES (999, 'SECRET')")
        model.write_rocpd(self.dir, small_process(51))
        model.write_rocprof_json(self.dir, small_process(52))
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        self.moeflow("analyze", *before)
        self.assertEqual(len(self.read_csv("sources.csv")), 3)
        for path in self.out.rglob("*.*"):
            self.assertNotIn(b"SECRET", path.read_bytes(), path)
        self.assertEqual({p: p.read_bytes() for p in self.dir.iterdir() if p.is_file()}, before)


class OneJob(Case):
    """A modelled job as PyTorch, Nsight Systems and rocprofv3 write it. It has only what all of them can record."""

    def write_job(self, fault, **settings):
        job = graph_job.Job(
            layers=2, steps=4, stacks=False, sync_events=False, group_args=False, faults=(fault,), **settings
        )
        folder = self.dir / fault.cause
        graph_job.write(job, folder / "pytorch")
        processes = [model.from_pytorch(path) for path in sorted((folder / "pytorch").iterdir())]
        return [folder / "pytorch", *(model.write(form, folder / form, processes) for form in ("nsys", "json"))]

    def verdict(self, path):
        pipeline = self.write("lean.yaml", "extends: analyze\nemitters: [csv, json]\n")
        self.moeflow("run", pipeline, path, "--output-dir", self.out)
        ledger = [
            (row["cause"], row["detail"].replace("hip", "cuda").replace("Host", "Pinned"), row["rank"], row["time_ns"])
            for row in self.read_csv("time_ledger.csv")
        ]
        return sorted(ledger), [self.findings()[0][key] for key in ("rule", "title", "impact_us")]

    def test_every_format_gives_the_same_ledger_and_first_finding(self):
        for fault, settings in (
            (graph_job.Fault("hot_experts", rank=2, us=900), {"graphs": True}),
            (graph_job.Fault("data_loading", rank=1, us=9000), {"training": True, "skew_us": 300}),
        ):
            pytorch, *others = self.write_job(fault, **settings)
            expected = self.verdict(pytorch)
            self.assertEqual(self.findings()[0]["subject"]["rank"], fault.rank)
            for path in others:
                with self.subTest(fault.cause, form=path.name):
                    self.assertEqual(self.verdict(path), expected)

    def test_merge_writes_a_trace_that_says_the_same(self):
        _, nsys, rocprof = self.write_job(graph_job.Fault("slow_worker", rank=3))
        for path in (nsys / "node0.sqlite", rocprof):
            with self.subTest(path.name):
                self.assertIn("rank 0-3", self.moeflow("merge", path, "-o", "merged.json").stdout)
                self.assertEqual(self.verdict(self.dir / "merged.json"), self.verdict(path))


class Nsys(Case):
    def ranks(self, *paths):
        self.moeflow("analyze", *paths)
        return [(row["rank"], row["device"]) for row in self.read_csv("triage.csv")]

    def test_processes_keep_their_correlations_apart(self):
        late = small_process(40, 1)
        late.calls[1] = Host("cudaLaunchKernelExC", 1250, 1300, 2)
        late.kernels[0].name = "other"
        links = self.links(self.nsys(small_process(), late), "ac2g")
        self.assertEqual(
            links[2:4], [("cudaLaunchKernel", 1200, "gemm"), ("cudaLaunchKernelExC", 1250, "other")]
        )

    def test_rows_of_many_batches_keep_their_cells_on_one_thread_and_on_two(self):
        count = 12_000
        process = Process(
            50,
            kernels=[Task(f"k{n % 7}", 10 * n + 5, 10 * n + 6 + n % 7, n + 1) for n in range(count)],
            ranges=[Host(f"{'x' * 90}{n % 3}", 10 * n + 1, 10 * n + 2 + n % 3) for n in range(count)],
        )
        path = self.nsys(process)
        sql = (
            "SELECT count(*), sum(start_ns), sum(end_ns - start_ns - 1 = 0 + substr(name, -1)) FROM spans"
        )
        for jobs in (1, 2):
            self.assertEqual(
                self.query(path, sql, "--jobs", jobs),
                [(2 * count, sum(20 * n + 6 for n in range(count)), 2 * count)],
            )

    def test_ranks_go_by_file_and_device_and_a_launcher_is_none(self):
        launcher = Process(10, calls=[Host("cudaGetDeviceCount", 1, 2, 1)])
        for node in range(2):
            self.nsys(launcher, small_process(50, 1), small_process(60, 0), name=f"node{node}.sqlite")
        self.assertEqual(self.ranks(self.dir), [("0", "0"), ("1", "1"), ("2", "0"), ("3", "1")])
        self.assertEqual([row["dropped"] for row in self.read_csv("sources.csv")], ["1", "1"])

    def test_ranks_come_from_ranges_and_from_the_largest_communicator(self):
        named, told = small_process(50, 0), small_process(60, 1)
        named.ranges.append(Host("rank 9", 10, 20))
        for size, rank in ((2, 1), (16, 8), (4, 0)):
            told.ranges.append(Host("ncclCommInitRank", 10, 20, payload=payload(1, "Qii", 5, size, rank)))
        path = self.nsys(named, told, NVTX_PAYLOAD_SCHEMA_ENTRIES=SCHEMAS)
        self.assertEqual(self.ranks(path), [("8", "1"), ("9", "0")])
        self.assertEqual(self.ranks(self.nsys(small_process(), name="rank5.sqlite")), [("5", "0")])

    def test_ranges_are_operators_annotations_or_steps(self):
        process = small_process()
        texts = [
            "batch 1",
            "batch 0",
            "aten::add, op_id = 1, sizes = [[2, 3], []], input_op_ids = [(0,-1)]",
            "MyFunction, seq = 3, op_id = 2",
            "enumerate(DataLoader)#_Iter.__next__, op_id = 3",
            "FSDP::pre_forward (a, b), op_id = 4",
            "step",
        ]
        process.ranges = [Host(text, 10 * at + 1, 10 * at + 9) for at, text in enumerate(texts)]
        process.ranges.append(Host("step 7", 2, 3))
        spans = self.query(
            self.nsys(process),
            'SELECT name, cat, "arg.Input Dims" FROM spans WHERE start_ns < 99 ORDER BY start_ns',
        )
        self.assertEqual(
            spans,
            [
                ("ProfilerStep#1", "user_annotation", None),
                ("step 7", "user_annotation", None),
                ("ProfilerStep#2", "user_annotation", None),
                ("aten::add", "cpu_op", "[[2, 3], []]"),
                ("MyFunction", "cpu_op", None),
                ("enumerate(DataLoader)#_Iter.__next__", "user_annotation", None),
                ("FSDP::pre_forward (a, b)", "user_annotation", None),
                ("step", "user_annotation", None),
            ],
        )

    def test_an_option_names_the_step_ranges(self):
        process = small_process()
        process.ranges[0].name = "tick/12"
        option = r"nsys.step_ranges=^tick/(?<step>\d+)"
        self.moeflow("analyze", self.nsys(process), "--set", option)
        self.assertEqual([row["step"] for row in self.read_csv("steps.csv")], ["12"])

    def test_the_ranges_around_a_launch_say_what_nccl_does(self):
        process = Process(50)
        groups = [["nccl:all_to_all, op_id = 1", "ncclSend", "ncclRecv"], ["ncclRecv"], []]
        for at, names in enumerate(groups, 1):
            process.kernels.append(Task(SEND_RECV, 100 * at + 50, 100 * at + 90, at))
            process.calls.append(Host("cuLaunchKernelEx", 100 * at + 20, 100 * at + 25, at))
            for place, name in enumerate(names):
                start, facts = 100 * at + 2 * place, payload(2, "QQ", 77, 1000 * at)
                is_call = ":" not in name
                end = start + (1 if is_call else 30)
                process.ranges.append(Host(name, start, end, payload=facts if is_call else None))
        facts = self.query(
            self.nsys(process, NVTX_PAYLOAD_SCHEMA_ENTRIES=SCHEMAS),
            'SELECT "arg.Collective name", "arg.Process Group Name", "arg.bytes" FROM spans '
            "WHERE cat = 'kernel' ORDER BY start_ns",
        )
        texts = [tuple(cell and str(cell) for cell in row) for row in facts]
        self.assertEqual(texts, [("all_to_all", "77", "1000"), ("recv", "77", "2000"), (None,) * 3])

    def test_waits_link_the_task_that_was_waited_for(self):
        process = Process(
            50,
            kernels=[Task("a", 10, 50, 1), Task("b", 50, 90, 3), Task("c", 51, 70, 5, stream=8)],
            calls=[
                Host("cudaEventQuery", 11, 12, 6),
                Host("cudaStreamSynchronize", 20, 72, 7),
                Host("cudaDeviceSynchronize", 73, 92, 8),
                Host("cudaEventSynchronize", 93, 94, 9),
            ],
        )
        columns = "globalPid, deviceId, streamId, correlationId, eventId"
        waits = [(8, 4, 33, 2), (None, 6, 33, 1), (8, 7, None, 3), (None, 8, None, 4), (None, 9, 33, 1)]
        path = self.nsys(
            process,
            CUPTI_ACTIVITY_KIND_CUDA_EVENT=(columns, [(process.global_id(), 0, 7, 2, 33)]),
            CUPTI_ACTIVITY_KIND_SYNCHRONIZATION=(
                f"{columns}, syncType",
                [(process.global_id(), 0, *wait) for wait in waits],
            ),
        )
        self.assertEqual(self.links(path, "stream_wait"), [("a", 10, "c")])
        self.assertEqual(
            self.links(path, "sync"),
            [("b", 50, "cudaDeviceSynchronize"), ("c", 51, "cudaStreamSynchronize")],
        )

    def test_a_graph_traced_as_a_whole_is_one_kernel_and_a_finding(self):
        process = Process(50, calls=[Host("cudaGraphLaunch", 10, 20, 1)])
        graphs = (f"{model.NSYS_TASK}, graphId", [(30, 900, 0, 7, 1, process.global_id(), 3)])
        path = self.nsys(process, CUPTI_ACTIVITY_KIND_GRAPH_TRACE=graphs)
        self.assertEqual(self.links(path, "ac2g"), [("cudaGraphLaunch", 10, "CUDA graph 3")])
        self.moeflow("analyze", path)
        self.assertIn("--cuda-graph-trace=node", self.findings("data.whole_graphs")[0]["advice"])

    def test_only_the_profilers_own_stalls_are_overhead(self):
        process = small_process()
        rows = [(10, 20, process.global_id(1), "flush", 3), (30, 40, process.global_id(1), "x", 7)]
        path = self.nsys(process, PROFILER_OVERHEAD=("start,end,globalTid,nameId,overheadType", rows))
        self.assertEqual(
            self.query(path, "SELECT name, cat FROM spans WHERE start_ns < 99 ORDER BY start_ns"),
            [("flush", "overhead"), ("Lazy Function Loading", "cuda_runtime")],
        )

    def test_fewer_columns_and_a_newer_schema_are_read(self):
        path = self.nsys(
            small_process(), META_DATA_EXPORT=("name, value", [("EXPORT_SCHEMA_VERSION_MAJOR", "9")])
        )
        self.alter(
            path,
            "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN globalPid;"
            "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN gridX;"
            "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME COLUMN demangledName TO shortName;"
            "ALTER TABLE NVTX_EVENTS DROP COLUMN textId",
        )
        self.assertEqual([link[2] for link in self.links(path, "ac2g")][1:], ["gemm", "norm"])
        self.assertIn("schema version 9", self.moeflow("analyze", path).stderr)

    def test_what_is_absent_is_named(self):
        process = small_process()
        process.calls, process.ranges = [], [Host("open", 10, None)]
        path = self.nsys(process)
        self.moeflow("analyze", path)
        self.assertIn("no runtime calls", self.findings("data.not_recorded")[0]["title"])
        self.assertEqual(self.findings("data.dropped")[0]["subject"]["count"], 1)
        cut = self.write("cut.sqlite", path.read_bytes()[:5000])
        self.assertIn("cut.sqlite", self.moeflow("analyze", cut, expect=1).stderr)
        self.alter(path, "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN end")
        self.assertIn("KERNEL has no column end", self.moeflow("analyze", path, expect=1).stderr)
        self.alter(path, "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL")
        self.moeflow("analyze", path)
        self.assertIn("no kernels", self.findings("data.not_recorded")[0]["title"])


class Rocprof(Case):
    def test_a_process_in_several_forms_is_read_once(self):
        for form in ("json", "csv", "rocpd3"):
            model.write(form, self.dir / "run", [small_process(50), small_process(51, 1)])
        for paths in (["run"], sorted((self.dir / "run").iterdir())):
            self.moeflow("analyze", *paths)
            self.assertEqual([row["path"][-13:] for row in self.read_csv("sources.csv")], ["50_results.db", "51_results.db"])

    def test_times_that_a_spreadsheet_rounded_are_refused(self):
        rows = "4,k,6.38729E+13,6.38729E+13\n" * 50
        path = self.write("k.csv", "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n" + rows)
        self.assertIn("too coarse", self.moeflow("analyze", path, expect=1).stderr)

    def test_a_row_of_totals_is_refused(self):
        rows = "4,k,10,20\n4,k,30,40\nTotal,,40,60\n"
        path = self.write("k.csv", "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n" + rows)
        self.assertIn(":4: the kernel has no name", self.moeflow("analyze", path, expect=1).stderr)

    def test_queues_stand_for_unknown_streams_and_hips_own_kernels_copy(self):
        path = self.write(
            "k.csv",
            "Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
            "4,1,a.kd,10,20\n4,2,b.kd,15,25\n4,1,__amd_rocclr_copyBuffer.kd,30,40\n",
        )
        self.assertEqual(
            self.query(path, "SELECT name, cat, track FROM spans ORDER BY start_ns"),
            [("a", "kernel", 0), ("b", "kernel", 1), ("__amd_rocclr_copyBuffer", "gpu_memcpy", 0)],
        )

    def test_json_is_read_across_windows_in_any_order_and_up_to_a_cut(self):
        process = Process(50, kernels=[Task("k", 10 * n + 1, 10 * n + 8, n) for n in range(9000)])
        text = model.write_rocprof_json(self.dir, process).read_text()
        self.assertGreater(len(text), 2 << 20)
        sorted_text = "\ufeff" + json.dumps(json.loads(text), sort_keys=True, indent=1)
        count = "SELECT name, count(*), sum(end_ns - start_ns) FROM spans GROUP BY 1"
        packed = self.write("sorted.json.gz", gzip.compress(sorted_text.encode(), 1))
        self.assertEqual(self.query(packed, count), [("k", 9000, 63000)])
        self.moeflow("analyze", self.write("cut.json", text[: text.index('"internal": 5000')]))
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], "5000")
        self.assertEqual(len(self.findings("data.truncated")), 1)
        early = self.moeflow("analyze", self.write("early.json", text[:500]), expect=1)
        self.assertIn("cut off before its first kernel", early.stderr)

    def test_a_missing_rocpd_table_is_named(self):
        path = model.write_rocpd(self.dir, small_process())
        self.alter(path, "DROP TABLE rocpd_event_0000ab_50")
        self.assertIn("has no table rocpd_event", self.moeflow("analyze", path, expect=1).stderr)
