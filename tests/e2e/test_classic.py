"""The profile fused-deep-moe-classic, on traces small enough to work out by hand."""

import harness
from harness import span

CUBE, RECV = "type0_core000", "type1_core000"


class Classic(harness.TestCase):
    def verdicts(self, *events):
        trace = self.write_trace(
            "t.json", [span(name, ts, dur, tid=tid) for name, ts, dur, tid in events]
        )
        self.moeflow("analyze", trace, "--profile", "fused-deep-moe-classic")
        return {
            (each["rule"].removeprefix("classic."), each["severity"], each["subject"]["name"])
            for each in self.findings()
            if not each["rule"].startswith("data.")
        }

    def test_compute_that_fills_the_run(self):
        self.assertEqual(
            self.verdicts(
                ("dispatch-gmm1 moe-process", 0, 50, CUBE), ("combine init", 90, 10, CUBE)
            ),
            {("R1", "high", "dispatch_gmm1_moe_process"), ("R2", "high", "compute")},
        )

    def test_a_wait_nearly_as_long_as_the_main_phase_replaces_it(self):
        def with_wait_of(length):
            return self.verdicts(
                ("dispatch-gmm1 moe-process", 0, 45, CUBE),
                ("dispatch-gmm1 sleep", 100 - length, length, RECV),
            )

        waits = {("R2", "medium", "wait"), ("R3", "medium", None), ("R4", "medium", "vector_recv")}
        self.assertEqual(with_wait_of(37), waits | {("R1", "medium", "dispatch_gmm1_sleep")})
        self.assertEqual(with_wait_of(35), waits | {("R1", "medium", "dispatch_gmm1_moe_process")})

    def test_stage_overlap_has_three_levels(self):
        for overlap, severity in ((19, "high"), (20, "medium"), (50, "info")):
            found = self.verdicts(
                ("dispatch-gmm1", 0, 100, CUBE), ("gmm2-combine", 100 - overlap, 100, RECV)
            )
            self.assertIn(("R6", severity, None), found)

    def test_a_bubble(self):
        self.assertIn(
            ("R7", "medium", "gmm2_combine"),
            self.verdicts(("gmm2-combine", 0, 100, CUBE), ("gmm2-combine moe-gmm2", 0, 90, CUBE)),
        )

    def test_keeps_six_findings(self):
        waits = [("dispatch-gmm1 sleep", 0, 60, f"type0_core{i:03}") for i in range(24)]
        self.assertEqual(
            self.verdicts(("dispatch-gmm1", 0, 90, CUBE), ("gmm2-combine", 90, 10, CUBE), *waits),
            {
                ("R1", "high", "dispatch_gmm1_sleep"),
                ("R2", "high", "wait"),
                ("R3", "high", None),
                ("R4", "high", "cube"),
                ("R5", "medium", "vector_recv"),
                ("R5", "medium", "vector_send"),
            },
        )

    def test_says_when_nothing_fires(self):
        self.assertEqual(self.verdicts(("dispatch-gmm1 aic", 0, 10, CUBE)), {("R8", "info", None)})

    def test_is_never_chosen_unasked_and_replaces_the_diagnosis(self):
        trace, _ = self.model_moe(
            "t.json", "--ranks", 4, "--cubes", 4, "--cause", "late-rank,rank=1,cost=30%"
        )
        self.moeflow("analyze", trace, "--operator", "fused_deep_moe")
        self.assertEqual(self.findings("classic."), [])
        self.moeflow("analyze", trace, "--profile", "fused-deep-moe-classic")
        self.assertEqual(self.findings(), self.findings("classic."))
        self.assertGreater(len(self.findings()), 3)
