"""`moeflow ranks` on captured profiles of several ranks."""

import harness
from ranks_case import RanksCase

CLUSTER = harness.SHARED_DATA / "cluster"
TABLES = {"slow": "slow_ranks", "waits": "rank_waits"}


@harness.needs_shared_data
class Captured(RanksCase):
    def assert_matches(self, expected_file):
        kind = expected_file.name.split(".")[1]
        ours = self.read_csv(f"{TABLES.get(kind, kind)}.csv")
        expected = self.read_csv(expected_file)
        if kind not in TABLES:
            expected.sort(key=lambda row: (row["Type"], row["Index"]))
        self.assertEqual(list(ours[0])[: len(expected[0])], list(expected[0]))
        for our_row, row in zip(ours, expected, strict=True):
            for name, text in row.items():
                if "." in text:
                    self.assertAlmostEqual(float(our_row[name]), float(text), delta=0.05, msg=name)
                else:
                    self.assertEqual(our_row[name], text, name)

    def test_every_expected_table(self):
        files = sorted((CLUSTER / "expected").glob("*.csv"))
        self.assertGreaterEqual(len(files), 8)
        for file in files:
            with self.subTest(file.name):
                self.ranks(CLUSTER / file.name.split(".")[0])
                self.assert_matches(file)

    def test_each_form_of_one_capture_gives_the_same(self):
        forms = {"dp2-text": "*/*/trace_view.json", "pp2-dp2": "*/*/analysis.db"}
        for name, pattern in forms.items():
            self.ranks(*sorted((CLUSTER / name).glob(pattern)))
            for file in (CLUSTER / "expected").glob(f"{name}.[sw]*.csv"):
                with self.subTest(file.name):
                    self.assert_matches(file)

    def test_the_hosts_starve_three_ranks(self):
        self.ranks(CLUSTER / "hostbound-8ranks")
        self.assertEqual(self.blamed(), [(1, "host"), (6, "host"), (3, "host")])

    def test_no_other_capture_has_a_culprit(self):
        names = (
            "dp2-db",
            "dp2-text",
            "four-devices",
            "pp2-16ranks",
            "pp2-dp2",
            "../chrome/two-ranks",
        )
        for name in names:
            self.ranks(CLUSTER / name)
            self.assertEqual(self.culprits(), [], name)
            self.assertEqual(len(self.findings("ranks.stage_imbalance")), name == "pp2-dp2")

    def test_communication_alone_names_the_late_rank(self):
        for form in ("input", "expected"):
            self.ranks(harness.SHARED_DATA / "msprof" / "made_4rank" / form)
            self.assertEqual(self.blamed(), [(2, "unknown")])
            self.assertEqual(len(self.culprits()), 1)
