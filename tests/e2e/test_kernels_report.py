"""Bounds, devices, the three levels, repeated runs and Green Contexts, on made inputs."""

import statistics
from xml.etree import ElementTree

from kernel_case import SOL, KernelCase, ascend_row, console_text, gpu_launch

WIDE = ("4096,4096;4096,4096", "4096,4096")
SKINNY = ("16,4096;4096,4096", "16,4096")


class Bounds(KernelCase):
    def test_thresholds_and_their_edges(self):
        cases = [
            ((59.99, 59.99, 1), ("latency", "stall", "")),
            ((10, 10, 0.99), ("latency", "small_grid", "")),
            ((60, 50, 0.5), ("compute", "", "")),
            ((65, 70, 2), ("memory", "", "balanced")),
            ((70, 70, 2), ("compute", "", "balanced")),
            ((10, 80, 2), ("memory", "", "saturated")),
            ((10, 125, 2), ("memory", "", "saturated")),
        ]
        path = self.write(
            "r.txt",
            console_text([gpu_launch(f"k{i}", 10, *case) for i, (case, _) in enumerate(cases)]),
        )
        self.assert_cells(
            self.kernels(path), "bound cause flags", [verdict for _, verdict in cases]
        )
        rows = self.kernels(
            path, "--latency-below", "55%", "--saturated-from", 90, "--balanced-within", 3
        )
        self.assert_cells(
            [rows[0], rows[3], rows[5]],
            "bound flags",
            [("compute", "balanced"), ("memory", ""), ("memory", "")],
        )

    def test_pipes(self):
        vector = {"core": "AI_VECTOR_CORE", "vec": 5}
        path = self.write_ascend(
            ascend_row("MatMulV2", *WIDE, us=1000, mac=750, mte2=790),
            ascend_row("MatMulV2", *WIDE, us=1000, mac=500, fixpipe=900),
            ascend_row("X", mac=5, blocks=10),
            ascend_row("X", mac=5, blocks=11, scalar=60),
            ascend_row("X", blocks=20, **vector),
            ascend_row("X", blocks=21, **vector),
            ascend_row("MoeDistributeDispatchV2", **vector),
        )
        self.assert_cells(self.kernels(path, "--device", "910B4"), "roofline_side bound cause", [
            ("compute", "compute", ""), ("compute", "memory", ""), ("", "latency", "small_grid"),
            ("", "latency", "scalar"), ("", "latency", "small_grid"), ("", "latency", "stall"),
            ("", "communication", ""),
        ])  # fmt: skip

    def test_the_model_flags_but_never_clamps(self):
        add = ("1000,1000;1000,1000", "1000,1000")
        path = self.write_ascend(*(ascend_row("Add", *add, us=us) for us in (5, 25, 30)))
        self.assert_cells(self.kernels(path, "--device", "910B4"), "evidence memory_pct bound flags", [
            ("model", 150, "memory", "saturated above_peak"), ("model", 30, "memory", ""), ("model", 25, "latency", ""),
        ])  # fmt: skip


class Devices(KernelCase):
    def roof(self, dtype="bf16"):
        rows = [row for row in self.read_csv("kernel_roofs.csv") if row["dtype"] == dtype]
        return [
            (row["device"], float(row["peak_tflops"]), float(row["bandwidth_gb_s"])) for row in rows
        ][0]

    def test_names_and_aliases(self):
        for name, roof in [
            ("ascend910b4-1", ("910B4", 270.336, 800)),
            ("910c", ("910_9391", 363.725, 1759)),
            ("Ascend910_9362", ("910_9362", 245.76, 1759)),
            ("NVIDIA H100 80GB HBM3", ("H100 SXM", 989, 3350)),
            ("h100-pcie", ("H100 PCIe", 756, 2039)),
            ("s4000", ("MTT S4000", 100, 768)),
        ]:
            self.moeflow("kernels", "--gemm", "8,8,8", "--device", name)
            self.assertEqual(self.roof(), roof)
        self.assert_cells(
            self.read_csv("kernel_roofs.csv")[:1], "unconfirmed", [("peak, bandwidth",)]
        )

    def test_detection_from_the_clock_is_never_silent(self):
        for mhz, blocks, name in ((1650, 8, "910B4"), (1800, 24, "910B2"), (1800, 20, "910B3")):
            self.kernels(self.write_ascend(ascend_row("MatMulV2", *WIDE, mhz=mhz, blocks=blocks)))
            self.assertEqual(self.roof()[0], name)
            self.assertIn(f"inferred from the clock of {mhz} MHz", self.done.stdout)
        self.kernels(self.write_ascend(ascend_row("MatMulV2", *WIDE, mhz=1800, blocks=8)))
        self.assertIn("Device: unknown; the clock fits 910B2", self.done.stdout)
        self.kernels("kernel_details.csv", "--device", "910B4")
        self.assertIn("The capture ran at 1800 MHz", self.done.stderr)

    def test_every_peak_can_be_overridden(self):
        path = self.write_ascend(ascend_row("MatMulV2", *WIDE))
        own = self.write(
            "own.yaml", "devices:\n  - {name: Mine 1, peaks: {bf16: 5}, bandwidth: 6}\n"
        )
        for flags, roof in [
            ("--device 910B4 --peak bf16=100,int8=9 --bandwidth 1250", ("910B4", 100, 1250)),
            ("--device 910B4 --cores 10 --clock-mhz 1000", ("910B4", 81.92, 800)),
            ("--peak 7 --bandwidth 8", ("", 7, 8)),
            (f"--devices {own} --device mine1", ("Mine 1", 5, 6)),
        ]:
            self.kernels(path, *flags.split())
            self.assertEqual(self.roof(), roof)

    def test_an_unknown_device_keeps_what_needs_no_peaks(self):
        path = self.write_ascend(
            ascend_row("MatMulV2", *SKINNY, mte2=90), ascend_row("MatMulV2", *SKINNY)
        )
        for flags in ([], ["--device", "910B9"]):
            rows = self.kernels(path, *flags)
            self.assert_cells(
                rows,
                "flops roofline_side bound",
                [(2**29, "", "memory"), (2**29, "", "unknown")],
            )
            self.assertIn("--bandwidth", self.findings("kernels.unknown_device")[0]["advice"])
            self.assertIn("--device", self.done.stderr)


class Levels(KernelCase):
    def test_time_by_bound_ranking_and_details(self):
        path = self.write_ascend(
            *[ascend_row("MatMulV2", *WIDE, us=600, mac=570, mte2=300, mhz=1650)] * 2,
            ascend_row("MatMulV2", *SKINNY, us=200, mac=20, mte2=140),
            *(
                ascend_row("Sort", "64", "64", us=us, vec=us / 10, blocks=1)
                for us in (90, 110, 100)
            ),
            ascend_row("hcom_allReduce_", core="HCCL", us=300),
        )
        self.kernels(path)
        self.assert_cells(self.read_csv("kernel_bounds.csv"), "bound launches time_us time_share saving_us", [
            ("compute", 2, 1200, 0.6, 60), ("latency", 3, 300, 0.15, 270),
            ("communication", 1, 300, 0.15, ""), ("memory", 1, 200, 0.1, 60),
        ])  # fmt: skip
        self.assert_cells(self.read_csv("kernel_ranking.csv"), "op saving_us", [
            ("Sort", 270), ("MatMulV2", 60), ("MatMulV2", 60), ("hcom_allReduce_", ""),
        ])  # fmt: skip
        header = ["op", "input_dims", "count", "flops", "bytes", "kernel_us_sum"]
        self.assertEqual(self.read_header("kernel_groups.csv")[:6], header)
        self.assert_cells(
            self.read_csv("kernel_groups.csv")[1:2],
            "op kernel_us_median kernel_us_std typical_row",
            [("Sort", 100, 10, 6)],
        )
        sections = {section for section, _ in self.metrics()}
        self.assertEqual(sections, {"SpeedOfLight", "MemoryWorkloadAnalysis", "LaunchStats"})
        self.assertEqual(self.metrics()["SpeedOfLight", "Vector Pipe"], "10.0")
        self.assertEqual(self.metrics(3)["SpeedOfLight", "Executed / Modelled"], "10.071")

        found = [
            (finding["rule"], finding["severity"], finding["impact_us"])
            for finding in self.findings()
        ]
        self.assertEqual(found, [("kernels.latency_bound", "medium", 270), ("kernels.memory_bound", "low", 60),
                                 ("kernels.compute_bound", "info", 60)])  # fmt: skip
        self.assertIn("more blocks", self.findings()[0]["advice"])
        self.assertTrue((self.out / "roofline.png").read_bytes().startswith(b"\x89PNG"))
        self.assertTrue(ElementTree.parse(self.out / "roofline.svg").getroot().tag.endswith("svg"))

    def test_the_chart_has_no_point_for_an_upper_bound(self):
        grouped = ascend_row("GroupedMatmul", "64,32;4,32,48", "64,48", mte2=90)
        self.kernels(
            self.write_ascend(grouped, ascend_row("MatMulV2", *WIDE, us=1000)), "--device", "910B4"
        )
        sql = "select kind, round(x, 1), round(y, 1) from report_plot_items where kind <> 'line' order by 1"
        lines = self.moeflow("query", self.out, "--sql", sql).stdout.splitlines()[1:]
        self.assertEqual(lines, ["mark,337.9,270.3", "point,1365.3,137.4"])


class RepeatedRuns(KernelCase):
    def write_runs(self, *runs):
        return [
            self.write(f"runs/{i}.txt", console_text(launches)) for i, launches in enumerate(runs)
        ]

    def test_statistics_of_the_medians(self):
        times = {"steady": (100, 101, 102), "noisy": (100, 104, 108), "wild": (100, 150, 110)}
        runs = [
            [gpu_launch(name, us[i] + off) for name, us in times.items() for off in (-1, 0, 50)]
            for i in range(3)
        ]
        paths = self.write_runs(*runs)
        self.assertEqual(len(self.kernels(*paths)), 27)
        rows = {row["op"]: row for row in self.read_csv("kernel_variation.csv")}
        for name, stability in (("steady", "stable"), ("noisy", "noisy"), ("wild", "unstable")):
            deviation = statistics.stdev(times[name])
            self.assertEqual(rows[name]["stability"], stability)
            self.assertAlmostEqual(float(rows[name]["mean_us"]), statistics.mean(times[name]), 3)
            self.assertAlmostEqual(float(rows[name]["std_us"]), deviation, 3)
            self.assertAlmostEqual(float(rows[name]["ci95_us"]), 4.303 * deviation / 3**0.5, 2)
            self.assertGreater(float(rows[name]["launch_cv_pct"]), 15)
        self.assert_cells([rows["wild"]], "median_us min_us max_us mad_us", [(110, 100, 150, 10)])
        self.assertIn("wild", self.findings("kernels.unstable")[0]["subject"]["kernel"])
        self.assertEqual(self.done.stderr, "")
        self.moeflow("kernels", "runs", "--jobs", 1, "--output-dir", "serial")
        for name in (
            "kernels.csv",
            "kernel_groups.csv",
            "kernel_variation.csv",
            "kernel_sections.csv",
        ):
            self.assertEqual(self.read_text(name), self.read_text(self.dir / "serial" / name))

    def test_captures_of_different_kernels_add_up(self):
        self.kernels(*self.write_runs([gpu_launch("norm", 30)], [gpu_launch("gemm", 100)]))
        self.assert_cells(self.read_csv("kernel_ranking.csv"), "op time_us", [("gemm", 100), ("norm", 30)])
        self.assertIn("130.0 us of kernel time, by bound", self.done.stdout)
        self.assertEqual(self.done.stderr, "")

    def test_the_roofline_has_the_bandwidth_of_its_title(self):
        def measured(name, us, gb_s):
            rate = ("Memory Workload Analysis", "Memory Throughput", "Gbyte/s", gb_s)
            return [gpu_launch(name, us, more=[(SOL, "DRAM Throughput", "%", 50), rate])]

        paths = self.write_runs(measured("short", 10, 500), measured("long", 90, 510))
        self.kernels(*paths, "--kernel", "long", "--flops", "1e6", "--bytes", "1e6")
        sql = "select title, label from report_plots, report_plot_items where kind = 'line'"
        line = self.moeflow("query", self.out, "--sql", sql).stdout.splitlines()[1]
        self.assertRegex(line, r'^"Roofline: unknown device, (1000|1020) GB/s",\1 GB/s$')

    def test_runs_that_differ_otherwise_warn(self):
        def clocked(ghz):
            return gpu_launch("clocked", more=[(SOL, "SM Frequency", "Ghz", ghz)])

        first = [clocked(1.5), gpu_launch("turning"), gpu_launch("once")]
        self.kernels(*self.write_runs(first, [clocked(1.4), gpu_launch("turning", memory=95)]))
        rows = sorted(self.read_csv("kernel_variation.csv"), key=lambda row: row["op"])
        self.assert_cells(rows, "differences runs std_us stability", [
            ("clock", 2, 0, "stable"), ("missing", 1, "", ""), ("bound", 2, 0, "stable"),
        ])  # fmt: skip
        self.assertEqual(self.done.stderr.count("warning:"), 3)


class GreenContexts(KernelCase):
    def test_partitions_are_never_pooled(self):
        def launch(us, sms, ids):
            facts = (
                ("Uses Green Context", int(ids != "all")),
                ("# SMs", sms),
                ("Enabled TPC IDs", ids),
            )
            return gpu_launch(
                "gemm", us, more=[("Launch Statistics", name, "", value) for name, value in facts]
            )

        launches = [
            launch(10, 132, "all"),
            launch(40, 33, "0-16"),
            launch(44, 33, "0-16"),
            launch(50, 33, "20,21-36"),
        ]
        rows = self.kernels(
            self.write("r.txt", console_text(launches)), "--gemm", "512,512,512", "--device", "H100"
        )
        self.assert_cells(
            rows, "compute_pct roofline_side", [(70, "memory"), *[(70, "compute")] * 3]
        )
        partitions = self.read_csv("kernel_partitions.csv")
        self.assert_cells(partitions, "launches time_us", [(1, 10), (2, 84), (1, 50)])
        self.assertIn("units 20,21-36", partitions[2]["partition"])
        self.assert_cells(self.read_csv("kernel_groups.csv"), "count", [(2,), (1,), (1,)])
        self.assert_cells(self.read_csv("kernel_bounds.csv"), "time_share", [(1,)] * 3)
        roofs = [row for row in self.read_csv("kernel_roofs.csv") if row["dtype"] == "fp16"]
        self.assert_cells(roofs, "peak_tflops bandwidth_gb_s", [(989, 3350), *[(247.25, 3350)] * 2])
        self.assertIn("What mcu does is unconfirmed", self.read_text("report.md"))
        self.assertTrue((self.out / "roofline_3.png").is_file())
