"""The classic rules against the Python analyzer's findings, and a draft for a captured trace."""

import json

import harness

MOE = harness.SHARED_DATA / "moe"


@harness.needs_shared_data
class Classic(harness.TestCase):
    def assert_finds(self, trace, reference, prefix):
        self.moeflow("analyze", trace, "--profile", "fused-deep-moe-classic")
        self.assertCountEqual(
            [(each["rule"], each["severity"], each["subject"]) for each in self.findings(prefix)],
            [
                ("classic." + each["rule"], each["severity"], {"name": each["subject"]})
                for each in reference
            ],
        )

    def test_modelled_traces(self):
        folders = sorted((MOE / "modelled").glob("*.expected"))
        self.assertEqual(len(folders), 5)
        for folder in folders:
            with self.subTest(folder.stem):
                reference = json.loads((folder / "findings.json").read_text())
                self.assert_finds(folder.with_suffix(".json.gz"), reference, "")

    def test_tiny_traces(self):
        # The Python analyzer loses or misreads intervals of these.
        misread = {"empty", "end-first", "nameless-end", "negative-dur"}
        cases = json.loads((MOE / "tiny" / "reference-outputs.json").read_text())
        for name in sorted(cases.keys() - misread):
            with self.subTest(name):
                self.assert_finds(
                    MOE / "tiny" / f"{name}.json", cases[name]["findings"], "classic."
                )


@harness.needs_shared_data
class Draft(harness.TestCase):
    def test_maps_every_pypto_task_and_separates_cube_from_vector(self):
        trace = MOE / "pypto" / "decode-layer.chrome.json"
        draft = self.write("draft.yaml", self.moeflow("profiles", "new", trace).stdout)
        self.moeflow("analyze", trace, "--profile", draft)
        self.assertEqual(self.read_json("summary.json")["num_instances"], 579)
        self.assertEqual(self.read_csv("unmapped_summary.csv"), [])
        self.assertEqual(
            [
                (
                    row["core_group"],
                    row["count"],
                    row["observed_core_count"],
                    float(row["union_us"]),
                )
                for row in self.read_csv("core_group_summary.csv")
            ],
            [("cube", "399", "24", 761.1), ("vector", "180", "48", 382.7)],
        )
