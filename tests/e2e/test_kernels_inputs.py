"""Each format that `moeflow kernels` reads, and what it refuses. All inputs here are made."""

import gzip
import sqlite3

import harness

from kernel_case import (
    SOL, KernelCase, as_csv, ascend_row, console_text, details_page, gpu_launch, raw_page,
)  # fmt: skip

VERDICT = "duration_us evidence compute_pct memory_pct bound"
OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
NAME = "void k<int, 2>(float4 const*, int (&)[3])"
RAW = {
    "gpu__time_duration.sum": ("ms", "1.5"),
    "sm__throughput" + OF_PEAK: ("%", "20"),
    "gpu__compute_memory_throughput" + OF_PEAK: ("%", "75.5"),
}


class GpuTools(KernelCase):
    def test_every_form_reads_alike(self):
        rate = ("Memory Workload Analysis", "Memory Throughput", "Tbyte/s", "1.25")
        launch = gpu_launch(NAME, "1,500.00", 20, 75.5, more=[rate])
        mcu_rows = [
            ["GPU ID", "Kernel ID", "Kernel Name", "Metric Name", "Metric Unit", "Metric Value"]
        ]
        mcu_rows += [
            [0, 3, NAME, "gpu_time_duration.max", "ns", "1,500,000"],
            [0, 3, NAME, "mp_throughput" + OF_PEAK, "%", 20],
            [0, 3, NAME, "gpu_compute_memory_throughput" + OF_PEAK, "%", 75.5],
            [0, 3, NAME, "ddr__bytes.sum.per_second", "", "1250000000000.0"],
        ]
        text = console_text([launch])
        forms = {
            "ncu.txt": text,
            "mcu.log": text.replace("  void", "  12 - void")
            .replace(", CC 9.0", "")
            .replace("\n", " \n"),
            "windows.txt": text.replace("\n", "\r\n").encode("utf-16"),
            "details.csv.gz": gzip.compress(details_page([launch]).encode()),
            "raw.csv": raw_page(NAME, {**RAW, "dram__bytes.sum.per_second": ("Gbyte/s", "1,250")}),
            "mcu.csv": as_csv(mcu_rows),
        }
        for name, content in forms.items():
            with self.subTest(name):
                rows = self.kernels(self.write(name, content))
                self.assert_cells(
                    rows, "type " + VERDICT, [(NAME, 1500, "sol", 20, 75.5, "memory")]
                )
                self.assertEqual(
                    self.metrics()["MemoryWorkloadAnalysis", "Memory Throughput"], "1250.0"
                )

    def test_a_row_without_a_metric_is_no_launch(self):
        rows = "Kernel ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n1,add,Duration,us,5\nTotal,,,,5\n"
        self.assert_cells(self.kernels(self.write("mcu.csv", rows)), "type duration_us", [("add", 5)])

    def test_a_wrapper_without_its_namespace_is_named_by_what_it_wraps(self):
        self.kernels(self.write("ncu.txt", console_text([gpu_launch("void Kernel2<sm80_gemm_32x32>(Params)")])))
        self.assert_cells(self.read_csv("kernel_ranking.csv"), "kernel", [("sm80_gemm_32x32 (64, 2, 1)",)])

    def test_missing_metrics_stay_missing(self):
        launches = [gpu_launch("a", compute="n/a", memory=90), gpu_launch("b", us=None)]
        rows = self.kernels(self.write("r.csv", details_page(launches)))
        self.assert_cells(
            rows, VERDICT, [(100, "", "", 90, "unknown"), ("", "sol", 70, 30, "compute")]
        )
        self.assertEqual(self.metrics()["MemoryWorkloadAnalysis", "L2 Hit Rate"], "missing")
        self.assertEqual(len(self.findings("data.no_duration")), 1)

    def test_a_printed_verdict_is_not_believed(self):
        def rule(text):
            return ("SpeedOfLight", "", "", "", "SOLBottleneck", "OPT", text)

        small = rule("This kernel grid is too small to fill the device.")
        launches = [
            gpu_launch("a", compute=10, memory=90, more=[rule("Compute is more heavily utilized")]),
            gpu_launch("b", compute=10, memory=20, more=[small]),
            gpu_launch("c", compute=10, memory=20, waves=None, more=[small]),
        ]
        rows = self.kernels(self.write("r.csv", details_page(launches)))
        self.assert_cells(
            rows, "bound cause", [("memory", ""), ("latency", "stall"), ("latency", "small_grid")]
        )

    def test_roofline_from_counters(self):
        executed = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed"
        counters = {
            **RAW,
            **{
                executed.format(op): ("inst/cycle", n)
                for op, n in (("fadd", 10), ("fmul", 30), ("ffma", 80))
            },
            "smsp__cycles_elapsed.avg.per_second": ("Ghz", 1),
            "sm__cycles_elapsed.avg.per_second": ("Ghz", 1),
            "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained": (
                "inst/cycle",
                "5,000",
            ),
            "dram__bytes.sum.per_second": ("Gbyte/s", 400),
            "dram__bytes.sum.peak_sustained": ("Kbyte/cycle", "0.5"),
            "dram__cycles_elapsed.avg.per_second": ("Ghz", 2),
        }
        rows = self.kernels(self.write("raw.csv", raw_page("k", counters)))
        self.assert_cells(rows, "flops bytes roofline_side", [(3e8, 6e8, "memory")])
        roofs = self.read_csv("kernel_roofs.csv")
        self.assert_cells(
            roofs, "dtype peak_tflops bandwidth_gb_s peak_from", [("fp32", 10, 1000, "capture")]
        )

    def test_mcu_misses_tensor_work(self):
        launch = gpu_launch(
            us=1000, compute=None, memory=30, more=[(SOL, "Compute(MP) Throughput", "%", 4)]
        )
        path = self.write("mcu.txt", console_text([launch]))
        self.assert_cells(self.kernels(path), "compute_pct bound", [(4, "latency")])
        self.assertIn("leaves out tensor-core work", self.done.stdout)
        rows = self.kernels(path, "--gemm", "1000,2000,100000", "--device", "MTT S5000")
        self.assert_cells(rows, "compute_pct bound", [(80, "compute")])


class BadInput(KernelCase):
    def test_binary_reports_name_their_export(self):
        for name, command in (("a.ncu-rep", "ncu --import"), ("b.mcu-rep", "mcu --import")):
            self.assertIn(
                command, self.refused(self.write(name, b"SQLite format 3\0" + bytes(200)))
            )
            self.assertIn(command, self.moeflow("analyze", name, expect=1).stderr)

    def test_no_kernels_is_passed_on(self):
        log = "==ERROR== The driver is too old\n==WARNING== No kernels were profiled.\n"
        error = self.refused(self.write("log.txt", log))
        self.assertIn("No kernels were profiled", error)
        self.assertIn("The driver is too old", error)

    def test_errors_name_the_place_and_keep_earlier_output(self):
        self.kernels(self.write_ascend(ascend_row("Add")))
        earlier = self.read_text("kernels.csv")
        hours = gpu_launch(us=None, more=[(SOL, "Duration", "hour", 1)])
        for path, message in [
            (self.write("comma.txt", console_text([gpu_launch(compute="70,25")])), "comma.txt:17"),
            (self.write("unit.csv", details_page([hours])), "not a known unit"),
            (self.write_ascend(ascend_row("Add", us="soon"), name="word.csv"), "word.csv:2"),
            (self.write_ascend(ascend_row("Add", us=-1), name="minus.csv"), "negative"),
            (self.write_ascend(name="header.csv"), "no kernel launch"),
            (self.write("lacking.csv", "Op Name,OP Type\na,Add\n"), '"Duration(us)"'),
            (self.write("notes.txt", "hello\n"), "not the export of a kernel profiler"),
            (self.write_trace("host.json", [harness.span("a", 0, 1)]), "no kernel launches"),
        ]:
            with self.subTest(path.name):
                self.assertIn(message, self.refused(path))
                self.assertEqual(self.read_text("kernels.csv"), earlier)

    def test_a_raw_page_without_kernel_names_says_so(self):
        page = raw_page("add", {"gpu__time_duration.sum": ("us", 5)}).replace("Kernel Name", "Remark")
        self.assertIn('no column "Kernel Name"', self.refused(self.write("raw.csv", page)))

    def test_one_bad_run_of_several(self):
        good = self.write("a.txt", console_text([gpu_launch()]))
        bad = self.write("b.txt", "==WARNING== No kernels were profiled.\n")
        self.assert_cells(self.kernels(good, bad, expect=3), "source bound", [(0, "compute")])

    def test_corrupt_cycles_warn_and_pipe_times_decide(self):
        path = self.write_ascend(
            ascend_row("Add"), ascend_row("Mul", mte2=70, core_us=9000, mhz=1800)
        )
        self.assertEqual(self.kernels(path)[1]["bound"], "memory")
        self.assertIn("corrupt cycle totals", self.done.stderr)
        self.assertIn("row 2", self.findings("data.corrupt_cycles")[0]["evidence"][0]["text"])

    def test_a_shifted_row_is_left_out_and_counted(self):
        row = ascend_row("Add", "8;8", "8")
        total = ["Total", "", "", "", "", 400] + [""] * (len(row) - 6)
        rows = self.kernels(self.write_ascend(row, row[:5] + row[6:], row[:13], [*row, 1], total))
        self.assert_cells(rows, "row duration_us", [(1, 100), (3, 100)])
        self.assertIn("kernel_details.csv:3: 3 row(s)", self.done.stderr)
        self.assertEqual(self.read_csv("sources.csv")[0]["dropped"], "3")

    def test_names_stay_text(self):
        self.kernels(
            self.write("r.csv", details_page([gpu_launch("=cmd|<script>alert(1)</script>")]))
        )
        self.assertEqual(self.read_csv("kernels.csv")[0]["type"][:2], "'=")
        self.assertNotIn("<script>alert", self.read_text("report.html"))


class AscendTools(KernelCase):
    def test_op_summary_of_an_older_chip(self):
        path = self.write(
            "op_summary_1.csv",
            "Op Name,OP Type,Task Type,Task Duration(us),aicore_time(us),mac_ratio,vec_ratio,mte2_ratio\n"
            "m,Conv2D,AI_CORE,50,40,0.9,0.1,0.5\n"
            "hcom_allReduce__1_0_1,N/A,N/A,7,N/A,N/A,N/A,N/A\n",
        )
        expected = [(50, "pipes", 72, 40, "compute"), (7, "", "", "", "communication")]
        self.assert_cells(self.kernels(path), VERDICT, expected)

    def test_a_collective_with_two_rows_counts_once(self):
        twins = [
            ascend_row("hcom_allReduce_", core="COMMUNICATION", name=name, us=30)
            for name in ("hcom_allReduce__1_0_1", "AivKernel")
        ]
        self.assertEqual(len(self.kernels(self.write_ascend(*twins))), 2)
        self.assert_cells(
            self.read_csv("kernel_bounds.csv"), "bound launches time_us", [("communication", 1, 30)]
        )

    def test_steps_keep_their_row_numbers(self):
        path = self.write_ascend(*(ascend_row("Add", step=step) for step in (1, 2, 3)))
        self.assert_cells(self.kernels(path, "--steps", "2-3"), "row", [(2,), (3,)])

    def test_msprof_op_folders(self):
        for number, us in ((0, 10), (1, 20)):
            folder, end = f"OPPROF_1_A/device0/mix_op/{number}/", "_20260101000000000.csv"
            cores = "block_id,sub_block_id,"
            self.write(
                folder + "OpBasicInfo" + end,
                f"Op Name,Op Type,Task Duration(us),Block Dim,Current Freq,Rated Freq,\nmix_op,mix,{us},2,800,1650,\n",
            )
            self.write(
                folder + "PipeUtilization" + end,
                cores + "aic_time(us),aic_cube_time(us),aic_mte2_time(us),aiv_vec_time(us),\n"
                "0,cube0,9,8,1,NA,\n1,cube0,6,6,3,NA,\n0,vector0,NA,NA,NA,4,\n",
            )
            self.write(
                folder + "ArithmeticUtilization" + end,
                cores
                + "aic_cube_fops,aiv_vec_fops,\n0,cube0,600,NA,\n1,cube0,300,NA,\n0,vector0,NA,24,\n",
            )
            self.write(
                folder + "Memory" + end,
                cores
                + "read_main_memory_datas(KB),write_main_memory_datas(KB),\n0,cube0,2,0.5,\n1,cube0,1,0.5,\n",
            )
        self.assert_cells(
            self.kernels("OPPROF_1_A"),
            "flops bytes compute_pct memory_pct bound cause",
            [(924, 4096, 70, 20, "compute", ""), (924, 4096, 35, 10, "latency", "small_grid")],
        )
        self.assertEqual(self.metrics()["LaunchStats", "Slowest Core / Mean"], "1.2")
        self.assertIn("throttled, to 800 of 1650 MHz", self.read_text("report.md"))

    def test_a_row_of_totals_is_no_core(self):
        self.write("op/OpBasicInfo.csv", "Op Name,Op Type,Task Duration(us),\nadd,vector,10,\n")
        cores = "block_id,sub_block_id,aiv_vec_time(us),\n0,vector0,6,\n1,vector0,8,\n"
        self.write("op/PipeUtilization.csv", cores + "Total,,14,\n")
        self.assert_cells(self.kernels("op"), "compute_pct", [(70,)])
        self.assertIn("PipeUtilization.csv:4: the row has no block_id", self.done.stderr)
        self.write("op/PipeUtilization.csv", cores.replace("aiv_vec_time(us)", "Vector Time"))
        self.kernels("op")
        self.assertIn("no time in a column such as aiv_vec_time(us)", self.done.stderr)

    def test_a_profile_with_only_a_database(self):
        path = self.write("r_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_0.db", b"")
        database = sqlite3.connect(path)
        database.executescript(
            """
            CREATE TABLE STRING_IDS(id INTEGER PRIMARY KEY, value);
            INSERT INTO STRING_IDS VALUES (1, 'mm'), (2, 'MatMulV2'), (3, 'AI_CORE'),
                (4, '"2,3;3,4"'), (5, 'FLOAT;FLOAT'), (6, '"2,4"'), (7, 'FLOAT');
            CREATE TABLE NPU_INFO(id, name); INSERT INTO NPU_INFO VALUES (0, 'Ascend910B3');
            CREATE TABLE TASK(startNs, endNs, deviceId, connectionId, globalTaskId, globalPid,
                              taskType, contextId, streamId, taskId, modelId);
            INSERT INTO TASK VALUES (1000, 3500, 0, 1, 9, 1, 3, 0, 2, 1, 0);
            CREATE TABLE COMPUTE_TASK_INFO(name, globalTaskId, blockDim, taskType, opType,
                inputShapes, inputDataTypes, outputShapes, outputDataTypes);
            INSERT INTO COMPUTE_TASK_INFO VALUES (1, 9, 1, 3, 2, 4, 5, 6, 7);"""
        )
        database.close()
        rows = self.kernels("r_ascend_pt")
        self.assert_cells(
            rows, "type duration_us flops bytes cause", [("MatMulV2", 2.5, 48, 104, "small_grid")]
        )
        self.assertIn("910B3, as the capture names it", self.done.stdout)


def operator_call(number, name, dims, types, tasks, values=None, inner="aten::empty"):
    """An operator with one inside it, which starts tasks of (category, name, us)."""
    start = 1000 * number
    shapes = {
        "Input Dims": dims,
        "Input type": types,
        **({"Concrete Inputs": values} if values else {}),
    }
    events = [
        harness.span(name, start, 100, 1, 1, cat="cpu_op", args=shapes),
        harness.span(
            inner, start + 1, 90, 1, 1, cat="cpu_op", args={**shapes, "Input Dims": [[1]]}
        ),
    ]
    for index, (category, task, us) in enumerate(tasks):
        ids = {"correlation": 10 * number + index}
        launch = {"grid": [50, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %": 0}
        events.append(
            harness.span(
                "cudaLaunchKernel", start + 10 * index + 5, 5, 1, 1, cat="cuda_runtime", args=ids
            )
        )
        events.append(
            harness.span(
                task, start + 200 * index + 100, us, 0, 7, cat=category, args={**ids, **launch}
            )
        )
    return events


class Traces(KernelCase):
    def write_calls(self):
        half, qkv = ["c10::Half"] * 3, [[2, 4, 64, 32]] * 3 + [[], []]
        attention, flash = "aten::_scaled_dot_product_flash_attention", [("kernel", "flash", 10)]
        calls = [
            ("aten::addmm", [[512], [1024, 256], [256, 512]], half,
             [("gpu_memset", "Memset (Device)", 1), ("kernel", "gemm", 20), ("kernel", "reduce", 4)], None, "aten::mm"),
            (attention, qkv, half, flash, ["", "", "", "0.", "True"]),
            (attention, qkv, half, flash, ["", "", "", "0.", "False"]),
            (attention, qkv, half, flash),
            ("aten::mul", [[8, 1], [4]], ["c10::Half", "float"], [("kernel", "mul", 2)]),
            ("aten::mul", [[8, 3], [4]], half, [("kernel", "mul", 2)]),
            ("aten::copy_", [[8], [8]], half, [("gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 9)]),
            ("aten::topk", [[8]], half, [("kernel", "void sort<int>(int*)", 3), ("kernel", "ncclDevKernel_AllReduce", 5)]),
        ]  # fmt: skip
        events = [
            event for number, call in enumerate(calls) for event in operator_call(number, *call)
        ]
        events.append(
            harness.span("orphan", 9000, 6, 0, 7, cat="kernel", args={"correlation": 999})
        )
        device = {"id": 0, "name": "NVIDIA A100-SXM4-80GB", "numSms": 108}
        return self.write_trace("trace.json", events, deviceProperties=[device])

    def test_kernels_belong_to_the_outermost_modelled_operator(self):
        rows = self.kernels(self.write_calls())
        attention, size = 2 * 2 * 4 * 64 * 64 * 64, 4 * 2 * (2 * 4 * 64 * 32)
        self.assert_cells(rows, "duration_us flops bytes model_quality bound", [
            (25, 1024 * 512 * 513, 2 * (512 + 1024 * 256 + 256 * 512 + 1024 * 512), "exact", "latency"),
            (10, attention / 2, size, "exact", "latency"),
            (10, attention, size, "exact", "latency"),
            (10, attention, size, "upper_bound", "unknown"),
            (2, 32, 16 + 16 + 128, "nominal", "latency"),
            (2, "", "", "shape_mismatch", "unknown"),
            (9, "", "", "", "unknown"),
            (3, "", "", "unknown", "unknown"),
            (5, "", "", "", "communication"),
            (6, "", "", "unknown", "unknown"),
        ])  # fmt: skip
        self.assertEqual(rows[0]["cause"], "small_grid")
        first = self.read_csv("kernel_groups.csv")[:1]
        self.assert_cells(
            first,
            "op input_dims name",
            [("aten::addmm", "[[512], [1024, 256], [256, 512]]", "gemm")],
        )
        self.assertEqual(self.metrics()["LaunchStats", "Grid Size"], "50.0")
        self.assertNotIn(("LaunchStats", "Achieved Occupancy"), self.metrics())

    def test_analyze_gives_the_same_where_there_is_evidence(self):
        for path in (self.write_calls(), self.write_ascend(ascend_row("Add", "8;8", "8", mte2=90)),
                     self.write("ncu.txt", console_text([gpu_launch()]))):  # fmt: skip
            with self.subTest(path.name):
                expected = self.kernels(path)
                self.moeflow("analyze", path, "--output-dir", "all")
                self.assertEqual(self.read_csv(self.dir / "all/kernels.csv"), expected)
                self.assertIn("L1: Time by Bound", self.read_text(self.dir / "all/report.md"))

    def test_analyze_says_why_it_skips_a_trace_without_shapes(self):
        self.moeflow("analyze", self.write_trace("t.json", [harness.span("k", 0, 5, cat="kernel")]))
        outcome = next(step for step in self.run_json()["analyzers"] if step["name"] == "kernels")
        self.assertEqual(outcome["status"], "skipped")
        self.assertIn("record_shapes", outcome["reason"])
        self.assertFalse((self.out / "kernels.csv").exists())
