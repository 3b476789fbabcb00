"""`moeflow diff` on captured profiles."""

import harness
import test_diff

DATA = harness.SHARED_DATA


@harness.needs_shared_data
class Captured(test_diff.Case):
    def test_the_edited_pair_shows_its_edits(self):
        self.diff(DATA / "chrome/compare/base.json.gz", DATA / "chrome/compare/test.json.gz", "--fail-above=5%")
        rows = self.read_csv("diff.csv")
        new = {row["key"] for row in rows if row["change"] == "new"}
        self.assertEqual(new, {"All2All_Pooled_Req", "AddmmBackward0", "CatBackward0"})
        (fewer,) = [row for row in rows if (row["table"], row["metric"]) == ("kernel_stats", "count")]
        self.assertIn("CUDAFunctor_add<int>", fewer["key"])
        self.assertEqual(fewer["delta"], "-0.5")
        self.assertEqual(self.rules("diff."), ["diff.no_change"])

    def test_two_runs_of_an_ascend_job_differ_in_their_all_reduce(self):
        self.diff(DATA / "msprof/torch_910a_text_l1", DATA / "msprof/torch_910a_db_l1")
        self.assertEqual(self.findings("diff.faster")[0]["subject"]["key"], "hcom_allReduce_")

    def test_exposed_communication_remains_beside_a_new_verdict(self):
        """It takes 73.9 % of rank 0's time and 72.5 % of rank 1's, whose verdict is the host."""
        self.diff(*(DATA / f"cluster/dp2-text/rank{rank}_ascend_pt" for rank in (0, 1)))
        statuses = {row["rule"]: row["status"] for row in self.read_csv("diff_findings.csv")}
        statuses = {rule: status for rule, status in statuses.items() if rule.startswith("device.")}
        self.assertEqual(statuses, {"device.exposed_communication": "remains", "device.host_bound": "introduced"})

    def test_kernel_exports_are_compared_per_launch(self):
        folder = DATA / "kernels/ncu"
        self.diff(folder / "rmsnorm_h100_details.csv", folder / "rmsnorm_h100_raw.csv", "--fail-above=1%")
        self.assertEqual({row["change"] for row in self.read_csv("diff.csv")}, {"same"})
        self.assertIn("kernel_groups", self.column("diff.csv", "table"))

    def test_unrelated_programs_are_refused(self):
        done = self.diff(DATA / "chrome/deepseek-v3-train.json.gz", DATA / "chrome/two-ranks", expect=1)
        self.assertIn("nothing in common", done.stderr)
