"""The timeline and the short report on captured traces."""

import canned
import harness


@harness.needs_shared_data
class Captured(harness.TestCase):
    def test_a_gap_is_named_after_the_function_that_ran_throughout(self):
        self.moeflow("analyze", harness.SHARED_DATA / "chrome/vllm-moe-b200-prefill.json.gz")
        (gap,) = [row for row in self.read_csv("idle_gaps.csv") if row["gap_us"] == "567.006"]
        self.assertEqual(gap["host_code"], "_prepare_inputs vllm/v1/worker/gpu_model_runner.py:1297")
        self.assertLessEqual(len(canned.headings(self.read_text("report.md"), 2)), 15)
