"""`moeflow host` on captured scheduler traces, against answers from other programs."""

import re

import harness

DATA = harness.SHARED_DATA / "host"
EXPECTED = DATA / "expected"


@harness.needs_shared_data
class Captures(harness.TestCase):
    def test_every_expected_file_is_matched(self):
        pipeline = self.write("bare.yaml", "extends: host\nemitters: [csv]\n")
        compared = {"summary.csv"}
        for summary in self.read_csv(EXPECTED / "summary.csv"):
            with self.subTest(summary["file"]):
                self.moeflow("run", pipeline, DATA / summary["file"])
                self.assertEqual(self.read_csv("host_summary.csv"), [summary])
                name = re.sub(r"(-latency|-noplugin|(?<=cases)-report)?\..*", "", summary["file"])
                for table in ("threads", "irqs"):
                    answer = EXPECTED / f"{name}.{table}.csv"
                    compared.add(answer.name)
                    if answer.exists():
                        self.assertEqual(
                            self.read_text(f"host_{table}.csv"), self.read_text(answer)
                        )
                    else:
                        self.assertEqual(self.read_csv(f"host_{table}.csv"), [])
        self.assertLessEqual({path.name for path in EXPECTED.iterdir()}, compared)

    def test_the_displaced_thread_of_a_real_profile_is_found(self):
        profile = harness.SHARED_DATA / "cluster" / "dp2-text" / "rank0_ascend_pt"
        for command in ("host", "analyze"):
            self.moeflow(command, DATA / "made-aligned.trace", profile)
            (finding,) = self.findings("host.descheduled")
            self.assertEqual(finding["subject"], {"tid": 3178231, "by_tid": 3179000})
            self.assertEqual(finding["impact_us"], 150)
            self.assertEqual(
                self.read_csv("host_alignment.csv")[0]["offset_ns"], "1736236719758421090"
            )
            (gap,) = (row for row in self.read_csv("host_gaps.csv") if row["by_tid"])
            # The kernel before the gap ends between two nanoseconds.
            self.assertAlmostEqual(float(gap["gap_us"]), 1191.703, delta=0.0015)
            self.assertAlmostEqual(float(gap["host_code_us"]), 1016.509 - 150, delta=0.0015)

    def test_rates_catch_the_threads_that_totals_miss(self):
        self.moeflow("host", DATA / "phone8-irq.trace.gz")
        self.assertEqual(self.findings()[0]["rule"], "host.runnable_wait")
        switching = [
            finding["subject"]["tid"] for finding in self.findings("host.context_switches")
        ]
        self.assertEqual(switching, [10184, 10187])
