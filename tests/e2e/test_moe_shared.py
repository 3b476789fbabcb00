"""The diagnosis on traces from an independent model, and the cases that mislead the old analyzer."""

import csv
import re

import harness
from moe_case import MoeCase

MOE = harness.SHARED_DATA / "moe"
PLANTED = {
    "balanced": [],
    "hot-expert": [("moe.hot_expert", {"rank": 2, "expert": 1})],
    "hot-expert-16r": [("moe.hot_expert", {"rank": 11, "expert": 1})],
    "late-rank": [("moe.late_rank", {"rank": 1})],
    "slow-core": [("moe.slow_core", {"rank": 3, "core_group": "cube", "core_id": 7})],
}


def as_numbers(rows):
    return [{k: float(v) if k.endswith("_us") else v for k, v in row.items()} for row in rows]


@harness.needs_shared_data
class Shared(MoeCase):
    def tiny(self, name, **options):
        return self.moeflow("analyze", MOE / "tiny" / f"{name}.json", "--profile=fused-deep-moe", **options)

    def test_self_time_and_the_planted_causes(self):
        for name, culprits in PLANTED.items():
            with self.subTest(name), open(MOE / f"modelled/{name}.expected/self_time.csv") as file:
                self.diagnose(MOE / f"modelled/{name}.json.gz")
                self.assertEqual(as_numbers(self.read_csv("self_time.csv")), as_numbers(csv.DictReader(file)))
                serious = [f for f in self.findings() if f["severity"] in ("high", "medium")]
                self.assertEqual([(f["rule"], f["subject"]) for f in serious], culprits)
                self.assertEqual(self.culprits(), culprits)

    def test_the_design_pipeline_runs_as_written(self):
        design = (harness.SHARED_DATA.parent / "design.md").read_text()
        pipeline = self.write("pipeline.yaml", re.search(r"```yaml\n(.*?)```", design, re.S)[1])
        self.model_moe("trace.json", "--ranks=2", "--cause=late-rank,rank=1")
        self.moeflow("run", pipeline)
        self.assertIn("1. [high] Rank 1 launches", self.read_text("report.md"))

    def test_misleading_cases(self):
        for name, table, value, key, expected in [
            ("union-saturates", "category_shares", "share", "category", {"compute": 0.9, "wait": 0.1}),
            ("ranks-merged", "rank_overlap", "overlap_us", "rank", {"0": 0, "1": 0}),
            ("nested-double-count", "category_shares", "self_us", "category", {"compute": 10, "wait": 90}),
            ("bubble-masked", "core_time", "bubble_us", "core_id", {"0": 90}),
            ("bubble-other-core", "core_time", "bubble_us", "core_id", {"0": 50, "1": 50}),
            ("wait-preferred", "category_shares", "self_us", "category", {"compute": 55, "wait": 45}),
            ("tiny-wait", "core_time", "wait_us", "core_id", {"0": 0.02}),
            ("top-wait-names", "phase_shares", "self_us", "phase",
             {"gmm2_combine_wait_quant": 40, "dispatch_gmm1_wait_moe_token": 36}),
            ("core-count", "core_time", "core_time_us", "rank", dict.fromkeys(["0", "1", "2", "10"], 10)),
            ("two-group-mode", "core_group_summary", "observed_core_count", "core_group",
             dict.fromkeys(["cube", "vector_recv", "vector_send"], 24)),
        ]:  # fmt: skip
            with self.subTest(name):
                self.tiny(name)
                found = {k: v for k, v in self.column(table, value, key).items() if k != "container"}
                self.assertEqual(found, expected)
                self.assert_healthy()

    def test_silent_loss_cases(self):
        for name, lengths, rule in [
            ("unmapped", [10], "data.unmapped"),
            ("catch-all", [100, 80], "data.catch_all"),
            ("nameless-end", [10], None),
            ("unclosed", [4], "data.unpaired"),
            ("end-first", [10], None),
            ("unsorted-pairs", [10, 10], None),
            ("epoch-precision", [0.1, 0.38], None),
        ]:
            with self.subTest(name):
                self.tiny(name)
                self.assertCountEqual([float(r["dur"]) for r in self.read_csv("phase_instances.csv")], lengths)
                self.assertTrue(rule is None or self.findings(rule))
        self.assertIn("nothing to analyze", self.tiny("empty", expect=1).stderr)

    def test_a_captured_trace_of_another_kernel(self):
        self.moeflow("analyze", MOE / "pypto" / "decode-layer.chrome.json")
        totals = self.column("core_group_summary", "total_us", "core_group")
        self.assertEqual(totals, {"cube": 16769.8, "vector": 9658.6})
        self.assertEqual([finding["rule"] for finding in self.findings()], ["data.no_device_work", "trace.main_phase"])
        self.assertEqual(self.findings()[1]["subject"], {"phase": "fa_fused_aiv"})
