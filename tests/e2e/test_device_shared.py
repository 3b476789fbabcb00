"""The device analysis against known answers for captured traces."""

import csv
import gzip
import json

import device_case as made
import harness
from device_case import ns

CHROME = harness.SHARED_DATA / "chrome"
MSPROF = harness.SHARED_DATA / "msprof"
CLUSTER = harness.SHARED_DATA / "cluster"


def read_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@harness.needs_shared_data
class Kineto(made.Case):
    def test_breakdowns_and_ranges_are_exact(self):
        answers = json.loads((CHROME / "expected.json").read_text())
        answers = {name: answer for name, answer in answers.items() if "device" in answer}
        self.assertEqual(len(answers), 11)
        for name, answer in answers.items():
            with self.subTest(name):
                self.analyze(CHROME / name)
                (row,) = self.read_csv("device_breakdown.csv")
                row |= {"intervals": row["tasks"], "comm_kernels": row["comm_tasks"]}
                self.assertEqual({key: int(row[key]) for key in answer["device"]}, answer["device"])
                if "kernels_by_annotation" in answer:
                    rows = self.read_csv("kernels_by_range.csv")
                    found = {r["range"]: {"kernels": int(r["kernels"]), "sum_ns": int(r["sum_ns"])} for r in rows}
                    self.assertEqual(found, answer["kernels_by_annotation"])

    def test_deepseek_hides_its_communication(self):
        self.analyze(CHROME / "deepseek-v3-train.json.gz")
        self.assertEqual(self.column("device_breakdown.csv", "overlap_pct"), ["96.32"])
        self.assertEqual(self.rules("device."), ["device.compute_bound"])
        comm_by_range = self.by("kernels_by_range.csv", "range", "comm_ns", int)
        comm_by_stage = self.by("stage_summary.csv", "stage", "comm_us", ns)
        self.assertEqual(comm_by_stage["dispatch"] + comm_by_stage["combine"], sum(comm_by_range.values()))

    def test_serving_steps_have_their_mode_and_layers(self):
        expected = {"b200-prefill": ("prefill", "1", "36"), "rocm-decode": ("decode", "32", "24")}
        for name, facts in expected.items():
            self.analyze(CHROME / f"vllm-moe-{name}.json.gz")
            (step,) = self.read_csv("steps.csv")
            self.assertEqual((step["mode"], step["batch"], step["layers"]), facts)

    def test_steps_inferred_without_the_marks_are_the_marked_ones(self):
        path = CHROME / "kineto-nccl-args.json.gz"
        self.analyze(path)
        marked = self.column("steps.csv", "compute_us")
        self.analyze(self.write("bare.json", gzip.decompress(path.read_bytes()).replace(b"ProfilerStep#", b"x")))
        self.assertEqual(self.column("steps.csv", "origin"), ["repetition"] * 3)
        self.assertEqual(self.column("steps.csv", "compute_us"), marked)


@harness.needs_shared_data
class Ascend(made.Case):
    def assert_step_times(self, captured, skipped=()):
        (found,) = self.read_csv("step_trace_time.csv")
        for column, value in captured.items():
            if column not in skipped:
                tolerance_us = 0.25 if column in ("Stage", "Preparing") else 0.03
                self.assertAlmostEqual(float(found[column]), float(value), delta=tolerance_us, msg=column)

    def test_step_times_from_a_timeline_alone_match_the_profiler(self):
        timelines = [*MSPROF.glob("torch_910a_text*/*/*/trace_view.json"), *CLUSTER.glob("dp2-text/*/*/trace_view.json")]
        self.assertEqual(len(timelines), 5)
        for timeline in timelines:
            with self.subTest(timeline):
                self.analyze(self.write("alone.json", timeline.read_bytes()))
                self.assert_step_times(*read_rows(timeline.with_name("step_trace_time.csv")))

    def test_step_times_from_the_kernel_table_alone_match_the_profiler(self):
        folder = MSPROF / "torch_cann83_4rank/rank_0_ascend_pt/ASCEND_PROFILER_OUTPUT"
        self.analyze(self.write("kernel_details.csv", (folder / "kernel_details.csv").read_bytes()))
        self.assert_step_times(*read_rows(folder / "step_trace_time.csv"), skipped=["Preparing"])

    def test_kernels_and_operators_are_counted_once(self):
        expected = {
            "torch_910a_text_l1/rank0_ascend_pt": (349, 80749.400),
            "torch_910a_text_l1/rank1_ascend_pt": (349, 65037.006),
            "torch_910a_text_l0": (349, 45446.127),
            "csv_2026/a3_qwen35_e32_ep8_structural.csv": (8, 132.178),
            "csv_2026/op_summary_slice.csv": (15, 33.527),
        }
        for name, (count, total_us) in expected.items():
            with self.subTest(name):
                self.analyze(MSPROF / name)
                rows = [row for row in self.read_csv("operator_stats.csv") if row["kind"] != "copy"]
                self.assertEqual(sum(int(row["count"]) for row in rows), count)
                self.assertAlmostEqual(sum(float(row["total_us"]) for row in rows), total_us, delta=0.03)

    def test_operator_statistics_match_the_profiler(self):
        folder = sorted(MSPROF.glob("prof_910b_derived/input/PROF_*"))[0]
        self.analyze(folder)
        found = {(row["op"], row["core_type"]): row for row in self.read_csv("operator_stats.csv")}
        captured = read_rows(*folder.glob("*/op_statistic_*.csv"))
        self.assertGreater(len(captured), 10)
        for row in captured:
            ours = found[row["OP Type"], row["Core Type"]]
            self.assertEqual(ours["count"], row["Count"])
            self.assertAlmostEqual(float(ours["total_us"]), float(row["Total Time(us)"]), delta=0.03)

    def test_the_triage_of_a_job_averages_its_ranks(self):
        self.analyze(CLUSTER / "pp2-dp2")
        (finding,) = self.findings("device.")
        self.assertEqual(finding["rule"], "device.communication_bound")
        self.assertEqual(finding["evidence"][0]["text"], "Compute 39.01%, exposed communication 43.25%, free 17.74%.")
