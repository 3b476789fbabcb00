"""`moeflow kernels` on captured files, against the answers that lie beside them."""

import collections

import harness
from kernel_case import KernelCase

DATA = harness.SHARED_DATA / "kernels"
DEVICES = {"moe_decode": "910B2", "llm_train": "910B4", "gpt_arithmetic": "910B1"}


def is_number(text):
    return text.replace(".", "", 1).isdigit()


@harness.needs_shared_data
class Captures(KernelCase):
    def test_ascend_files_with_the_detected_device(self):
        paths = sorted((DATA / "ascend_kernels").glob("*.csv"))
        self.assertEqual(len(paths), 5)
        for path in paths:
            with self.subTest(path.name):
                expected = self.read_csv(DATA / "expected" / path.name)
                cells = [
                    [float(cell) if is_number(cell) else cell for cell in row.values()]
                    for row in expected
                ]
                self.assert_cells(self.kernels(path), " ".join(expected[0]), cells)
                self.assertEqual(self.read_header("kernels.csv")[:12], list(expected[0]))
                device = DEVICES.get(path.name.removesuffix("_kernel_details.csv"), "910B3")
                self.assertEqual(self.read_csv("kernel_roofs.csv")[0]["device"], device)

    def test_nsight_files(self):
        expected = self.read_csv(DATA / "expected/ncu.csv")
        rows = self.kernels(
            *(DATA / name for name in dict.fromkeys(row["file"] for row in expected))
        )
        causes = {"Small Grid": "small_grid", "Latency Issue": "stall"}
        self.assert_cells(rows, "duration_us compute_pct memory_pct bound cause", [
            (float(row["duration_us"]), float(row["compute_pct"]), float(row["memory_pct"]),
             row["bound"], causes.get(row["nsight_verdict"], "")) for row in expected
        ])  # fmt: skip

    def test_the_four_forms_agree(self):
        answers = set()
        for form in ("details.csv", "details.txt", "details_base_units.csv", "raw.csv"):
            rows = self.kernels(DATA / f"ncu/rmsnorm_h100_{form}")
            verdicts = [
                (row["type"], row["compute_pct"], row["memory_pct"], row["bound"]) for row in rows
            ]
            answers.add((*verdicts, *(round(float(row["duration_us"]), 2) for row in rows)))
        self.assertEqual(len(answers), 1)
        flops, size, us = (float(rows[0][key]) for key in ("flops", "bytes", "duration_us"))
        self.assertEqual(
            (round(flops / us / 1e6, 3), round(size / us / 1e3), round(flops / size, 3)),
            (1.662, 1368, 1.215),
        )
        roof = self.read_csv("kernel_roofs.csv")[0]
        self.assertEqual(
            (roof["dtype"], round(float(roof["peak_tflops"]), 2), roof["bandwidth_gb_s"]),
            ("fp32", 32.19, "2039.0"),
        )

    def test_groups_match_tracelens(self):
        for name in ("bert_h100", "qwen_h100"):
            self.kernels(DATA / f"kineto/{name}.json.gz")
            theirs = self.read_csv(DATA / f"expected/{name}.tracelens.csv")
            theirs = [row for row in theirs if row["op"] != "aten::native_layer_norm"]
            ours = [row for row in self.read_csv("kernel_groups.csv") if row["flops"]]
            totals = collections.defaultdict(lambda: [0, 0])
            for sign, rows in ((1, theirs), (-1, ours)):
                for row in rows:
                    totals[row["op"], row["input_dims"]][0] += sign * int(row["count"])
                    totals[row["op"], row["input_dims"]][1] += sign * float(row["kernel_us_sum"])
            costs = {
                (row["op"], row["input_dims"]): (int(row["flops"]), int(row["bytes"]))
                for row in ours
            }
            for row in theirs:
                key = row["op"], row["input_dims"]
                with self.subTest(key):
                    self.assertEqual(totals[key][0], 0)
                    self.assertAlmostEqual(totals[key][1], 0, delta=0.01)
                    scalar_bytes = 8 * row["input_types"].count("'double'")
                    if row["op"] != "aten::layer_norm":
                        self.assertEqual(
                            costs[key], (int(row["flops"]), int(row["bytes"]) - scalar_bytes)
                        )

    def test_repeated_runs(self):
        self.kernels(DATA / "ncu/repeat")
        self.assert_cells(
            self.read_csv("kernel_variation.csv"),
            "runs mean_us median_us std_us cv_pct mad_us ci95_us stability",
            [(5, 143.48, 143.26, 1.0930, 0.762, 0.48, 1.357, "stable")],
        )

    def test_msprof_op(self):
        rows = self.kernels(DATA / "ascend_op/add_custom")
        self.assert_cells(
            rows, "flops compute_pct memory_pct cause", [(17920, 3.64, 20.66, "small_grid")]
        )
        wanted = {
            "Read From Memory": "132096.0",
            "Written To Memory": "65536.0",
            "Slowest Core / Mean": "1.121",
        }
        self.assertEqual(
            {name: value for (_, name), value in self.metrics().items() if name in wanted}, wanted
        )

    def test_mcu(self):
        gemm = DATA / "mcu/gemm4096_sections.txt"
        self.assert_cells(
            self.kernels(gemm),
            "compute_pct memory_pct bound cause",
            [(3.78, 29.58, "latency", "stall")],
        )
        self.assertEqual(self.metrics()["LaunchStats", "Registers Per Thread"], "missing")
        self.kernels(gemm, "--gemm", "4096,4096,4096", "--device", "S5000")
        self.assert_cells(
            self.read_csv("kernel_groups.csv"), "tflops bound", [(127.258, "latency")]
        )
        self.kernels(DATA / "mcu/gemm4096_metrics.txt")
        self.assertEqual(self.metrics()["SpeedOfLight", "L2 Cache Throughput"], "125.436")
        for name in ("mcu/vector_add_minimal.txt", "ncu/no_sol_section.csv"):
            self.assert_cells(self.kernels(DATA / name), "bound", [("unknown",)])
        self.assertIn("No kernels were profiled", self.refused(DATA / "mcu/no_kernels.txt"))

    def test_whole_profiles_in_both_commands(self):
        profile = harness.SHARED_DATA / "msprof/torch_910a_text_l1/rank0_ascend_pt"
        rows = self.kernels(profile)
        self.assertNotIn("shape_mismatch", {row["model_quality"] for row in rows})
        self.moeflow("analyze", profile, "--output-dir", "all")
        self.assertEqual(self.read_csv(self.dir / "all/kernels.csv"), rows)

    def test_experts_inside_a_graph_match_tracelens(self):
        case = harness.SHARED_DATA.parent / "cases/model/graph-capture-beside-run"
        self.kernels(case / "graph_execution.json.gz")
        groups = {row["op"]: row for row in self.read_csv("kernel_groups.csv")}
        for op, flops, mib in (("experts::gate_up", 4.832e9, 284.9), ("experts::down", 2.416e9, 142.9)):
            self.assertAlmostEqual(int(groups[op]["flops"]) / flops, 1, delta=0.05)
            self.assertAlmostEqual(int(groups[op]["bytes"]) / 2**20 / mib, 1, delta=0.05)
        self.assertIn("1. [high] The experts' down projection", self.done.stdout)
