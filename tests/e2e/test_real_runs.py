"""Captured runs of PyTorch on two CPU ranks, against what was planted and measured in them."""

import json
import sys

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "capture"))
import score

KEPT = harness.ROOT / "tests" / "capture" / "kept"
# One capture against the median of six pairs of runs; the 15 % of `./dev capture` is for a median.
GAIN_TOLERANCE = 0.3


class RealRuns(harness.TestCase):
    def analyze(self, name):
        self.moeflow("analyze", KEPT / name / "traces")
        truth = json.loads((KEPT / name / "truth.json").read_text())
        ledger_us = sum(int(row["time_ns"]) for row in self.read_csv("time_ledger.csv")) / 1000
        self.assertAlmostEqual(ledger_us / truth["wall_us"], 1, delta=0.05)
        return truth

    def assert_gain(self, gain_us, truth):
        self.assertAlmostEqual(gain_us / score.measured_gain_us(truth), 1, delta=GAIN_TOLERANCE)

    def assert_found(self, name):
        truth, first = self.analyze(name), self.findings()[0]
        self.assertTrue(score.names_the_cause(truth, first), first)
        self.assertIn(first["severity"], ("high", "medium"))
        self.assert_gain(first["impact_us"], truth)

    def test_garbage_collection_on_each_rank_in_turn(self):
        self.assert_found("garbage-rotating")

    def test_slow_data_loader_in_training(self):
        self.assert_found("loader")
        self.assertNotIn("device", self.findings("device.host_bound")[0]["title"])
        self.assertEqual(self.findings("trace.main_phase"), [])

    def test_host_code_on_each_stage_of_a_pipeline_in_turn(self):
        self.assert_found("function-rotating")

    def test_hot_expert_behind_an_overlapped_dispatch(self):
        self.assert_found("hot-expert")

    def test_compilation_in_a_pipeline_whose_sends_do_not_block(self):
        self.assert_found("recompilation")

    def test_long_stage_of_a_pipeline_without_groups(self):
        self.assert_found("long-stage")

    def test_turns_that_begin_before_the_inferred_steps(self):
        self.assert_found("rotating-unmarked")

    def test_more_tokens_on_the_rank_whose_experts_get_fewer(self):
        truth = self.analyze("tokens-unmarked")
        self.assertTrue(score.names_the_cause(truth, self.findings()[0]), self.findings()[0])

    def test_shared_core_that_loses_its_time_in_transfers(self):
        self.assert_found("shared-core")

    def test_healthy_run_has_no_high_finding(self):
        self.analyze("healthy")
        self.assertNotIn("high", [finding["severity"] for finding in self.findings()])

    def test_what_if_agrees_with_the_run_without_collections(self):
        run = KEPT / "garbage-rotating"
        self.moeflow("what-if", run / "traces", "--scale", "name=^Python GC$:0")
        gain_us = int(self.read_csv("what_if.csv")[0]["gain_ns"]) / 1000
        self.assert_gain(gain_us, json.loads((run / "truth.json").read_text()))
