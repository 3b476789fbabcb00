"""The SQL rules of profiles."""

import json

import harness
from harness import span

EVENTS = [
    span("load", 0, 1500, tid="AIC_0", args={"extra_id": 7}),
    span("wait; rm x", 1500, 500, tid="AIC_0"),
    span("store", 0, 250, tid="AIV_0"),
]

WHOLE_RULE = """\
extends: generic
rules:
  - id: my.long_phase
    query: |
      SELECT phase, count, total_us, ratio_to_total_wall AS share,
             iif(total_us > 1000, 'high', 'low') AS level
      FROM phase_summary WHERE total_us > 300
    severity: "{level}"
    confidence: high
    subject: [phase, count]
    impact_us: total_us
    title: {en: "{phase} takes {total_us:us}", zh: "{phase} 耗时 {total_us:us}"}
    evidence:
      - That is {share:percent} of the wall time.
      - In {{us}}, {total_us:.2f}.
    advice: Shorten {phase}.
    location: kernel.h:{count}
    next_command: grep {phase} kernel.h
"""


class RulesCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.write_trace("t.json", EVENTS)

    def profile(self, *rules, name="p.yaml", extends="generic"):
        """Rule N is on line 2 + N, counted from 1."""
        lines = [f"  - {json.dumps(rule)}\n" for rule in rules]
        return self.write(name, f"extends: {extends}\nrules:\n" + "".join(lines))

    def analyze(self, profile, *flags, **options):
        return self.moeflow("analyze", self.trace, "--profile", profile, *flags, **options)


def rule(query, **keys):
    return {"id": "my.rule", "query": query, "severity": "low", "title": "Found", **keys}


class Findings(RulesCase):
    def test_each_row_becomes_a_finding_in_every_report(self):
        done = self.analyze(self.write("p.yaml", WHOLE_RULE))
        first, second = self.findings("my.")
        self.assertEqual(
            first,
            {
                "rule": "my.long_phase",
                "severity": "high",
                "subject": {"phase": "load", "count": 1},
                "impact_us": 1500,
                "confidence": "high",
                "title": "load takes 1.50 ms",
                "evidence": [
                    {"table": "phase_summary", "text": "That is 75.0% of the wall time."},
                    {"table": "phase_summary", "text": "In {us}, 1500.00."},
                ],
                "location": "kernel.h:1",
                "advice": "Shorten load.",
                "next_command": "grep load kernel.h",
                "symptom": None,
                "explains": None,
                "caused_by": None,
            },
        )
        self.assertEqual(second["severity"], "low")
        self.assertEqual(second["next_command"], "grep 'wait; rm x' kernel.h")
        for text in (done.stdout, self.read_text("report.md"), self.read_text("llm_prompt.md")):
            self.assertIn("load takes 1.50 ms", text)

    def test_texts_follow_the_language(self):
        self.analyze(self.write("p.yaml", WHOLE_RULE), "--lang", "zh")
        self.assertEqual(self.findings("my.")[0]["title"], "load 耗时 1.50 ms")

    def test_the_row_is_the_evidence_of_a_rule_that_words_none(self):
        self.analyze(
            self.profile(rule('SELECT name, "arg.extra_id" AS id FROM spans WHERE id > 0'))
        )
        (finding,) = self.findings("my.")
        self.assertEqual(finding["evidence"], [{"table": "spans", "text": "name = load, id = 7"}])
        self.assertEqual((finding["subject"], finding["confidence"]), ({}, "medium"))
        self.assertEqual(self.read_csv("phase_instances.csv")[0]["extra_id"], "7")

    def test_a_rule_without_rows_ran_and_no_rules_is_skipped(self):
        def status():
            return [
                each["status"] for each in self.run_json()["analyzers"] if each["name"] == "rules"
            ]

        self.analyze(self.profile(rule("SELECT 1 FROM spans WHERE 0")))
        self.assertEqual((self.findings("my."), status()), ([], ["ran"]))
        self.analyze("generic")
        self.assertEqual(status(), ["skipped"])

    def test_sees_all_sources_at_once(self):
        other = self.write_trace("u.json", [span("load", 0, 10)])
        query = "SELECT count(DISTINCT source) AS n FROM spans WHERE name = 'load'"
        self.analyze(self.profile(rule(query, subject="n")), other)
        self.assertEqual([each["subject"] for each in self.findings("my.")], [{"n": 2}])

    def test_rows_past_max_findings_are_counted(self):
        done = self.analyze(self.profile(rule("SELECT name FROM spans", max_findings=2)))
        self.assertEqual(len(self.findings("my.")), 2)
        self.assertIn("matches 3 rows, and the first 2 become findings", done.stderr)

    def test_a_rule_whose_needs_are_absent_is_told_as_not_checked(self):
        profile = self.profile(
            rule("SELECT 1 FROM absent", needs="absent"),
            rule('SELECT "arg.k" FROM spans', id="my.arg", needs="spans.arg.k"),
            rule("SELECT 1 FROM spans LIMIT 1", id="my.met", needs=["spans.name", "tracks"]),
        )
        self.analyze(profile)
        self.assertEqual([each["rule"] for each in self.findings("my.")], ["my.met"])
        self.assertEqual(sum("is not checked" in each for each in self.run_json()["warnings"]), 2)

    def test_an_heir_changes_disables_and_adds_rules_by_id(self):
        self.profile(*(rule("SELECT 1", id=f"my.{name}") for name in "abc"), name="base.yaml")
        changes = [{"id": "my.a", "severity": "high"}, {"id": "my.b", "enabled": False}]
        self.analyze(self.profile(*changes, rule("SELECT 1", id="my.d"), extends="base.yaml"))
        self.assertEqual(
            [(each["rule"], each["severity"]) for each in self.findings("my.")],
            [("my.a", "high"), ("my.c", "low"), ("my.d", "low")],
        )

    def test_a_detected_profile_brings_its_rules_and_a_wrong_one_stops_no_other_trace(self):
        detect = "extends: generic\ndetect: {{name: {}, priority: 90}}\nrules: [{}]\n"
        self.write("own/good.yaml", detect.format("load", json.dumps(rule("SELECT 1"))))
        self.write("own/wrong.yaml", detect.format("elsewhere", json.dumps(rule("SELEC"))))
        self.moeflow("analyze", self.trace, env={"MOEFLOW_PROFILE_PATH": str(self.dir / "own")})
        self.assertEqual(len(self.findings("my.")), 1)


class Faults(RulesCase):
    def test_a_bad_rule_names_itself_its_file_and_its_line(self):
        for wrong, message in (
            (rule("SELEC 1"), "syntax error"),
            (rule("SELECT 1 FROM phase_sumary"), "did you mean phase_summary?"),
            (rule("SELECT totl_us FROM phase_summary"), "did you mean total_us?"),
            (rule("SELECT 1 AS a WHERE 0", title="{b}"), 'gives no column "b"'),
            (rule("SELECT 1 AS a", title="x {a"), "brace"),
            (rule("SELECT 1 AS a", title="{a:percnt}"), "percent"),
            (rule("SELECT 1", severity="urgent"), "urgent"),
            (rule("SELECT 'odd' AS a", severity="{a}"), "odd"),
            (rule("SELECT -1 AS a", impact_us="a"), "is no impact"),
            (rule("SELECT 1", titel="x"), "title"),
            (rule(None), "has no query"),
            (rule("DELETE FROM phase_summary"), "read-only"),
            (rule("ATTACH 'other.db' AS other"), "read-only"),
            (rule("SELECT 1; DROP TABLE spans"), "2 statements"),
        ):
            with self.subTest(message):
                error = self.analyze(
                    self.profile(rule("SELECT 1", id="my.fine"), wrong), expect=2
                ).stderr
                self.assertRegex(error, r'p\.yaml:4:\d+: rule "my\.rule"')
                self.assertIn(message, error)
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["p.yaml", "t.json"])

    def test_ids_are_required_and_unique(self):
        twice = self.profile(rule("SELECT 1"), rule("SELECT 2"))
        self.assertRegex(self.analyze(twice, expect=2).stderr, r"already defined at \S*p\.yaml:3")
        self.assertIn(
            "has no id", self.analyze(self.profile({"query": "SELECT 1"}), expect=2).stderr
        )

    def test_syntax_is_checked_before_the_trace_is_read(self):
        self.trace.write_text("no trace")
        self.assertIn("syntax error", self.analyze(self.profile(rule("SELEC")), expect=2).stderr)

    def test_a_query_that_fills_the_disk_is_stopped(self):
        endless = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
                     SELECT i, zeroblob(100000) || i AS filler FROM n ORDER BY -i"""
        profile = self.profile(rule(" ".join(endless.split())))
        error = self.analyze(profile, "--set", "rules.time_limit=60s", expect=2).stderr
        self.assertIn("temporary files passed the limit of 64 MiB", error)
        self.assertIn("--set rules.temp_limit=", error)

    def test_an_endless_query_is_stopped_and_earlier_output_stays(self):
        self.analyze("generic")
        report = self.read_text("report.md")
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
        for column in ("max(i)", "i"):
            profile = self.profile(rule(endless.format(column)))
            error = self.analyze(profile, "--set", "rules.time_limit=50ms", expect=2).stderr
            self.assertRegex(error, r'p\.yaml:3:\d+: rule "my\.rule"')
            self.assertIn("time limit", error)
        self.assertEqual(self.read_text("report.md"), report)
