"""Start times that a spreadsheet has rounded."""

import job_files
from job_files import RANKS

HEADER = "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"


class CoarseTimes(job_files.TestCase):
    def is_noticed(self, starts, duration):
        rows = "".join(f"mm,MatMul,AI_CORE,{start},{duration}\n" for start in starts)
        self.moeflow("analyze", self.write("kernel_details.csv", HEADER + rows))
        return bool(self.findings("data.coarse_times"))

    def test_each_way_to_lose_digits_is_noticed_and_round_times_are_not(self):
        true = [job_files.EPOCH_US + 4 * index + 1 for index in range(50)]
        for what, starts, duration, is_coarse in (
            ("scientific", ["%.5E" % start for start in true], 3, True),
            ("scientific, then plain again", [1764250000000000] * 50, 3, True),
            ("15 digits", [start // 10 * 10 for start in true], 3, True),
            ("some rows only", true[:25] + ["1.76425E+15"] * 25, 3, True),
            ("15 digits, long kernels", [job_files.EPOCH_US + 100 * n for n in range(50)], 90, False),
            ("scientific and whole", ["%.15e" % start for start in true], 3, False),
            ("round", [1000 * (index // 2) for index in range(50)], 3, False),
        ):
            with self.subTest(what):
                self.assertEqual(self.is_noticed(starts, duration), is_coarse)

    def test_the_durations_are_kept_and_the_cause_is_named(self):
        folder = self.ascend_rank("job", 3, start="%.5E")
        done = self.moeflow("analyze", folder)
        self.assertRegex(done.stderr, r"kernel_details.csv.*spreadsheet.*1\.76425E\+15")
        self.assertEqual(self.findings()[0]["rule"], "data.coarse_times")
        self.assertFalse((self.out / "steps.csv").exists())
        totals = [float(row["total_us"]) for row in self.read_csv("operator_stats.csv")]
        self.assertEqual(totals, [130 * 40, 25 * 40])

    def test_no_rank_is_compared_by_them(self):
        self.ascend_job()
        self.ascend_rank("job", 1, start="%.5E")
        self.moeflow("ranks", "job")
        self.assertEqual(self.ranks_read(), RANKS)
        self.assertIn("rank1_ascend_pt", self.findings("data.coarse_times")[0]["title"])
        blamed = {each["subject"].get("rank") for each in self.findings() if each["severity"] == "high"}
        self.assertEqual(blamed - {None}, {3})

    def test_diff_reports_no_gain_from_them(self):
        before = self.ascend_rank("before", 0)
        after = self.ascend_rank("after", 0, start="%.5E")
        done = self.moeflow("diff", before, after, expect=(0, 1))
        self.assertIn("spreadsheet", done.stderr)
        self.assertNotRegex(done.stdout, r"[1-9][\d.]* %")
