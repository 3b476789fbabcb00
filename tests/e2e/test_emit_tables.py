"""The csv and json emitters."""

import canned
from canned import finding


class Csv(canned.TestCase):
    def test_writes_exact_values_without_hidden_columns(self):
        rows = [
            {"name": 'a,"b"\n中', "core": -3, "time_us": "1700000000000000.001", "secret": 1},
            {"name": "=cmd()", "time_us": 2, "ratio": 0.00002},
        ]
        self.emit(["csv"], {"measures": rows})
        self.assertEqual(
            (self.out / "measures.csv").read_bytes().decode(),
            "name,group,core,time_us,ratio\r\n"
            '"a,""b""\n中",,-3,1700000000000000.001,\r\n'
            "'=cmd(),,,2.0,2e-05\r\n",
        )

    def test_writes_result_tables_only_and_a_header_when_empty(self):
        self.emit(["csv"], {"measures": [], "working": canned.measures(1)})
        self.assertEqual(self.read_text("measures.csv"), "name,group,core,time_us,ratio\n")
        self.assertEqual([path.name for path in self.out.glob("*.csv")], ["measures.csv"])


class Json(canned.TestCase):
    def test_findings_have_the_documented_shape(self):
        hot = finding("Hot", subject='{"rank": 2}', impact_us=153.1, evidence=["3 x."], advice="Go.")
        self.emit(["json"], {"findings": [finding("Note", "info"), hot]})
        found = self.findings()
        expected = {
            "rule": "test.rule",
            "severity": "high",
            "subject": {"rank": 2},
            "impact_us": 153.1,
            "confidence": "medium",
            "title": "Hot",
            "evidence": [{"table": "measures", "text": "3 x."}],
            "location": None,
            "advice": "Go.",
            "next_command": None,
            "symptom": None,
            "explains": None,
            "caused_by": None,
        }
        self.assertEqual(list(found[0].items()), list(expected.items()))
        self.assertEqual((found[1]["subject"], found[1]["impact_us"]), ({}, None))

    def test_without_findings_or_summary_writes_an_empty_list(self):
        self.emit(["json"], {"measures": []})
        self.assertEqual(self.findings(), [])
        self.assertFalse((self.out / "summary.json").exists())
        self.assertFalse((self.out / "diagnosis.json").exists())

    def test_keeps_a_subject_and_evidence_that_are_not_json_as_text(self):
        self.emit(["json"], {"findings": [finding("T", subject="rank 2", evidence="It is slow.")]})
        self.assertEqual(self.findings()[0]["subject"], {"text": "rank 2"})
        self.assertEqual(self.findings()[0]["evidence"], [{"table": None, "text": "It is slow."}])

    def test_summary_and_diagnosis(self):
        tables = {
            "summary": [{"num_instances": 7, "core_groups": "cube, vector", "total_wall_us": 9.5}],
            "bottleneck_phase": [{"phase": "等待", "union_us": 4}],
            "core_group_summary": [{"core_group": "cube", "union_us": 1.25}],
            "findings": [
                finding("Second", "medium"),
                finding("First.", evidence=["One.", "Two."], advice="Act."),
                finding("Third", "low"),
            ],
        }
        self.emit(["json"], tables)
        self.assertEqual(
            self.read_text("summary.json"),
            '{\n  "num_instances": 7,\n  "core_groups": [\n    "cube",\n    "vector"\n  ],\n'
            '  "trace_start": null,\n  "total_wall_us": 9.5\n}',
        )
        diagnosis = self.read_json("diagnosis.json")
        first = diagnosis.pop("findings")[0]
        expected = {
            "headline": "First；Second",
            "total_wall_us": 9.5,
            "bottleneck_phase": {"phase": "等待", "union_us": 4.0},
            "bottleneck_category": None,
            "core_groups": [{"core_group": "cube", "union_us": 1.25}],
            "wait_by_core_group": [],
        }
        self.assertEqual(list(diagnosis.items()), list(expected.items()))
        self.assertEqual(
            list(first.items())[:4],
            [
                ("severity", "high"),
                ("title", "First."),
                ("detail", "One. Two."),
                ("recommendation", "Act."),
            ],
        )
        self.assertIn("等待", self.read_text("diagnosis.json"))
