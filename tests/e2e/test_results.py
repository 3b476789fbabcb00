"""Result folders as input."""

import json
import shutil

import ascend_model
import harness
from harness import span

RULE = """\
extends: generic
rules:
  - id: my.long
    query: SELECT phase FROM phase_summary WHERE total_us > {limit}
    severity: low
    title: "{{phase}} is long"
"""


class ResultFolders(harness.TestCase):
    def setUp(self):
        super().setUp()
        events = [span("load", 0, 10), span("=sum(1)", 10, 4.001, args={"rank_id": 3})]
        self.trace = self.write_trace("t.json", events)
        self.moeflow("analyze", self.trace, "--output-dir", "first")

    def query(self, sql, *paths, **options):
        return self.moeflow("query", *paths, "--sql", sql, **options)

    def test_answers_as_the_trace_does_once_that_is_gone(self):
        queries = [
            f"SELECT * FROM {table}"
            for table in ("phase_summary", "sources", "summary", "findings", "phase_instances")
        ] + ["SELECT interval_union(ts_start_ns, ts_end_ns) FROM phase_instances"]
        answers = [self.query(sql, self.trace).stdout for sql in queries]
        self.trace.unlink()
        (self.dir / "first").rename(self.dir / "moved")
        self.assertEqual([self.query(sql, "moved").stdout for sql in queries], answers)
        self.assertEqual(answers[-1].split()[-1], "14001")

    def test_phase_instances_is_its_csv_file(self):
        trace, _ = self.model_moe("moe.json", "--ranks", 2, "--cubes", 2, "--dialect", "rich")
        self.moeflow("analyze", trace, self.trace)
        sql = "SELECT * FROM phase_instances ORDER BY source, pid, tid, ts_start, ts_end, name"
        for path in ([trace, self.trace], [self.out]):
            lines = self.query(sql, *path).stdout.splitlines()
            self.assertEqual(lines, self.read_text("phase_instances.csv").splitlines())

    def test_other_long_files_are_tables_with_numbers_for_numbers(self):
        profile = ascend_model.sample().write_prof(self.dir / "PROF_1", "timeline", "csv")
        self.moeflow("kernels", profile)
        self.write("output/notes.csv", b"")
        sql = 'SELECT typeof("row"), type, duration_ns FROM kernels ORDER BY duration_us'
        self.assertEqual(
            self.query(sql, "output").stdout.splitlines()[1:4],
            ["integer,Add,10000", "integer,MatMulV3,20000", "integer,MatMulV3,30000"],
        )

    def test_analyze_writes_the_reports_again(self):
        trace, _ = self.model_moe(
            "moe.json", "--ranks", 2, "--cubes", 2, "--cause", "late-rank,rank=1,cost=30%"
        )
        self.moeflow("analyze", trace, "--output-dir", "first")
        done = self.moeflow("analyze", "first")
        self.assertIn("holds stored results", done.stdout)
        for name in ("phase_summary.csv", "findings.json", "summary.json", "report.md"):
            self.assertEqual(self.read_text(name), self.read_text(self.dir / "first" / name), name)

    def test_numbers_the_sources_of_folders_and_traces_apart(self):
        others = [self.write_trace(f"{name}.json", [span(name, 0, 1)]) for name in "abc"]
        self.moeflow("analyze", *others[:2], "--output-dir", "second")
        sql = """SELECT substr(path, -6), phase FROM phase_summary JOIN sources USING (source)
                 ORDER BY 1, 2 DESC"""
        self.assertEqual(
            self.query(sql, "second", others[2], "first").stdout.split()[2:],
            ["a.json,a", "b.json,b", "c.json,c", "t.json,load", "t.json,'=sum(1)"],
        )

    def test_rules_run_on_it_and_replace_their_stored_findings(self):
        self.moeflow(
            "analyze",
            "first",
            "--profile",
            self.write("p.yaml", RULE.format(limit=1)),
            "--output-dir",
            "second",
        )
        self.assertEqual(len(self.findings("my.", self.dir / "second")), 2)
        self.moeflow("analyze", "second", "--profile", self.write("p.yaml", RULE.format(limit=5)))
        self.assertEqual([each["title"] for each in self.findings("my.")], ["load is long"])

    def test_says_that_it_keeps_no_spans(self):
        self.assertIn(
            "query the profile itself", self.query("SELECT * FROM spans", "first", expect=2).stderr
        )
        done = self.query("SELECT count(*) AS n FROM spans", "first", self.trace)
        self.assertEqual(done.stdout, "n\n2\n")
        self.assertIn("spans has no rows of first", done.stderr)

    def test_is_no_source_when_it_lies_among_traces(self):
        self.moeflow("analyze", ".")
        self.assertEqual([row["format"] for row in self.read_csv("sources.csv")], ["chrome"])

    def test_a_folder_with_its_own_trace_is_read_anew(self):
        folder = self.write_trace("both/t.json", [span("old", 0, 1)]).parent
        self.moeflow("analyze", "both/t.json", "--output-dir", folder)
        self.write_trace("both/t.json", [span("new", 0, 1)])
        self.assertEqual(self.query("SELECT name FROM spans", folder).stdout, "name\nnew\n")

    def test_its_csv_files_are_not_taken_for_an_ascend_profile(self):
        profile = ascend_model.sample().write_prof(self.dir / "PROF_1", "timeline")
        self.moeflow("analyze", profile, "--output-dir", "first")
        self.assertTrue((self.dir / "first" / "step_trace_time.csv").exists())
        self.moeflow("analyze", "first")
        self.assertEqual(self.read_text("report.md"), self.read_text(self.dir / "first/report.md"))

    def test_a_profile_folder_that_took_its_own_results_is_read_anew(self):
        ascend_model.sample().write_prof(self.dir / "PROF_1", "timeline")
        self.moeflow("analyze", "PROF_1", "--output-dir", "PROF_1/")
        (self.dir / "PROF_1").rename(self.dir / "PROF_2")
        self.moeflow("analyze", "PROF_2")
        self.assertEqual(self.run_json()["sources"][0]["format"], "msprof")

    def test_is_not_overwritten_by_its_own_analysis(self):
        before = (self.dir / "first" / "tables.moeflow").read_bytes()
        done = self.moeflow("analyze", "first", "--output-dir", "first", expect=(1, 2))
        self.assertIn("would replace an input", done.stderr)
        self.assertEqual((self.dir / "first" / "tables.moeflow").read_bytes(), before)

    def test_damage_is_named(self):
        file = self.dir / "first" / "tables.moeflow"
        whole = file.read_bytes()
        middle = len(whole) // 2
        version = len(b"moeflow tables\n")
        for content, message in (
            (b"", "is damaged"),
            (whole[:middle], "cut short or changed"),
            (
                whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
                "cut short or changed",
            ),
            (whole[:version] + b"\x09" + whole[version + 1 :], "result format 9"),
        ):
            with self.subTest(message):
                file.write_bytes(content)
                error = self.query("SELECT 1", "first", expect=1).stderr
                self.assertIn("first/tables.moeflow", error)
                self.assertIn(message, error)
        file.unlink()
        self.assertIn("lacks tables.moeflow", self.query("SELECT 1", "first", expect=1).stderr)

    def test_the_table_file_alone_is_enough(self):
        shutil.copy(self.dir / "first" / "tables.moeflow", self.dir / "kept")
        done = self.query("SELECT max(total_us) AS longest FROM phase_summary", "kept", "--json")
        self.assertEqual(json.loads(done.stdout), [{"longest": 10}])
