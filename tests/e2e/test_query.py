"""`moeflow query` and the sqlite emitter."""

import csv
import io
import json
import random
import sqlite3
import statistics

import harness
from harness import span

EVENTS = [
    span("load", 0, 10, tid="AIC_0", args={"bytes": 9, "kind": "weights"}),
    span("load", 5, 10, tid="AIC_1", args={"bytes": 10, "kind": "tokens"}),
    span("wait", 12, 8, tid="AIV_0"),
    span("store", 30, 2.5, tid="AIV_0"),
]


def covered(intervals):
    return {tick for start, end in intervals for tick in range(start, end)}


class QueryCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.write_trace("t.json", EVENTS)

    def table(self, sql, *paths):
        """The header and the rows."""
        done = self.moeflow("query", *(paths or [self.trace]), "--sql", sql)
        return list(csv.reader(io.StringIO(done.stdout, newline="")))

    def rows(self, sql, *paths):
        return self.table(sql, *paths)[1:]

    def error(self, sql):
        done = self.moeflow("query", self.trace, "--sql", sql, expect=2)
        self.assertEqual(done.stdout, "")
        return done.stderr


class Answers(QueryCase):
    def test_prints_csv_and_writes_no_file(self):
        sql = "SELECT phase, count, total_us, union_us FROM phase_summary ORDER BY phase"
        done = self.moeflow("query", self.trace, "--sql", sql)
        self.assertEqual(
            done.stdout,
            "phase,count,total_us,union_us\nload,2,20.0,15.0\nstore,1,2.5,2.5\nwait,1,8.0,8.0\n",
        )
        self.assertEqual([path.name for path in self.dir.iterdir()], ["t.json"])

    def test_prints_json(self):
        sql = "SELECT name, end_ns, 0.5 AS half, NULL AS none FROM spans WHERE start_ns >= 12000"
        done = self.moeflow("query", self.trace, "--json", "--sql", sql)
        self.assertEqual(
            json.loads(done.stdout),
            [
                {"name": "wait", "end_ns": 20000, "half": 0.5, "none": None},
                {"name": "store", "end_ns": 32500, "half": 0.5, "none": None},
            ],
        )
        done = self.moeflow("query", self.trace, "--json", "--sql", "SELECT 1 WHERE 0")
        self.assertEqual(json.loads(done.stdout), [])

    def test_an_empty_answer_has_its_header_and_a_null_its_row(self):
        self.assertEqual(self.table("SELECT name FROM spans WHERE 0"), [["name"]])
        self.assertEqual(self.rows("SELECT NULL"), [[""]])

    def test_every_listed_column_can_be_selected(self):
        listing = list(csv.DictReader(io.StringIO(self.moeflow("query", self.trace).stdout)))
        kinds = {row["table"]: row["type"] for row in listing if not row["column"]}
        self.assertEqual(kinds["phase_summary"], "result table")
        self.assertEqual(kinds["spans"], "event table")
        self.assertIn(
            ("spans", "start_ns", "INTEGER", "ns"), [tuple(row.values())[:4] for row in listing]
        )
        counts = [
            f'(SELECT count("{row["column"]}") FROM "{row["table"]}")'
            for row in listing
            if row["column"]
        ]
        totals = ", ".join(" + ".join(counts[i : i + 100]) for i in range(0, len(counts), 100))
        self.assertGreater(int(self.rows(f"SELECT {totals}")[0][0]), 0)

    def test_finds_event_tables_however_they_are_named(self):
        for name in ("spans", "SPANS", '"spans"', "'spans'", "[spans]", "`spans`", "main.spans"):
            with self.subTest(name):
                self.assertEqual(self.rows(f"SELECT count(*) FROM /* x */ {name};"), [["4"]])
        self.assertIn("end_ns", self.table("SELECT s.* FROM spans s")[0])
        self.assertIn("end_ns", [row[1] for row in self.rows("PRAGMA table_info(spans)")])

    def test_args_are_columns_and_numbers_compare_as_numbers(self):
        sql = 'SELECT "arg.kind" FROM spans WHERE "arg.bytes" IS NOT NULL ORDER BY "arg.bytes" DESC'
        self.assertEqual(self.rows(sql), [["tokens"], ["weights"]])

    def test_joins_the_event_tables_of_several_sources(self):
        other = self.write_trace("u.json", [span("mul", 0, 1, tid="AIV_7")])
        sql = """SELECT s.source, t.tid, count(*) FROM spans s
                 JOIN tracks t ON t.source = s.source AND t.row_id = s.track GROUP BY 1, 2"""
        self.assertEqual(
            self.rows(sql, self.trace, other),
            [["0", "AIC_0", "1"], ["0", "AIC_1", "1"], ["0", "AIV_0", "2"], ["1", "AIV_7", "1"]],
        )

    def test_epoch_times_are_exact_in_nanoseconds_and_rounding_is_told(self):
        trace = self.write("e.json", '[{"name":"a","ph":"X","ts":1736412474740080.961,"dur":1}]')
        sql = "SELECT first_ts_ns FROM phase_summary"
        self.assertEqual(self.rows(sql, trace), [["1736412474740080961"]])
        done = self.moeflow("query", trace, "--sql", "SELECT first_ts FROM phase_summary")
        self.assertIn("the column first_ts_ns is exact", done.stderr)

    def test_names_stay_text(self):
        names = ["=cmd()", 'a,"b"\nc', "'; DROP TABLE spans; --", "专家"]
        trace = self.write_trace("n.json", [span(name, i, 1) for i, name in enumerate(names)])
        self.assertEqual(
            self.rows("SELECT name FROM spans", trace),
            [["'=cmd()"]] + [[name] for name in names[1:]],
        )

    def test_a_failed_source_gives_the_answer_of_the_others_and_exit_3(self):
        broken = self.write("broken.json", "[nothing")
        sql = "SELECT count(*) AS n FROM spans"
        done = self.moeflow("query", self.trace, broken, "--sql", sql, expect=3)
        self.assertEqual(done.stdout, "n\n4\n")
        self.assertIn("broken.json", done.stderr)


class RandomSpans(QueryCase):
    def setUp(self):
        super().setUp()
        seeded = random.Random(8)
        self.spans = [
            (seeded.choice("abc"), start, start + seeded.randrange(12))
            for start in (seeded.randrange(3000) for _ in range(400))
        ]
        self.trace = self.write_trace(
            "r.json",
            [
                span(name, start, end - start, tid=i % 7)
                for i, (name, start, end) in enumerate(self.spans)
            ],
        )

    def test_aggregates_agree_with_counting_ticks(self):
        of = {name: [(s, e) for n, s, e in self.spans if n == name] for name in "abc"}
        sql = "SELECT name, interval_union(start_ns, end_ns) FROM spans GROUP BY name"
        self.assertEqual(self.rows(sql), [[n, str(1000 * len(covered(of[n])))] for n in "abc"])

        twice = sum(sum(s <= tick < e for _, s, e in self.spans) > 1 for tick in range(3012))
        lengths = [end - start for _, start, end in self.spans]
        sql = """SELECT interval_overlap(start_ns, end_ns, name = 'a', name = 'b') / 1000,
                        interval_overlap(start_ns, end_ns) / 1000,
                        median(end_ns - start_ns) / 1000, quantile(start_ns, 0.25) / 1000 FROM spans"""
        self.assertEqual(
            [float(cell) for cell in self.rows(sql)[0]],
            [
                len(covered(of["a"]) & covered(of["b"])),
                twice,
                statistics.median(lengths),
                statistics.quantiles([s for _, s, _ in self.spans], method="inclusive")[0],
            ],
        )

    def test_aggregates_of_no_row(self):
        sql = "SELECT interval_union(start_ns, end_ns), median(end_ns) FROM spans WHERE 0"
        self.assertEqual(self.rows(sql), [["0", ""]])

    def test_indexed_joins_agree_with_an_ordinary_table(self):
        plain = sqlite3.connect(":memory:")
        self.addCleanup(plain.close)
        plain.execute("CREATE TABLE spans (name TEXT, start_ns INTEGER, end_ns INTEGER)")
        plain.executemany(
            "INSERT INTO spans VALUES (?, ?, ?)",
            [(n, 1000 * s, 1000 * e) for n, s, e in self.spans],
        )
        conditions = [
            "a.end_ns = b.start_ns",
            "a.name = b.name AND b.start_ns > a.start_ns AND b.start_ns <= a.end_ns",
            "b.start_ns BETWEEN a.start_ns - 0.5 AND a.start_ns + 2500.5",
            "b.name = upper(a.name) COLLATE NOCASE AND b.end_ns < a.start_ns",
            "b.start_ns = CAST(a.end_ns AS TEXT)",
            "b.start_ns = a.end_ns * 1.0",
            "b.name IS nullif(a.name, 'a') AND b.end_ns >= nullif(a.start_ns, a.end_ns)",
            "b.name IN ('a', 'c') AND b.start_ns IN (a.start_ns, a.end_ns)",
        ]
        sql = " UNION ALL ".join(
            f"SELECT count(*), sum(b.end_ns) FROM spans a JOIN spans b ON {each}"
            for each in conditions
        )
        self.assertEqual(
            self.rows(sql), [[str(cell) for cell in row] for row in plain.execute(sql)]
        )


class Refusals(QueryCase):
    def test_nothing_is_written_or_attached(self):
        for sql in (
            "DELETE FROM spans",
            "WITH x AS (SELECT 1) UPDATE spans SET name = 'x'",
            "CREATE TABLE copy AS SELECT 1",
            "ATTACH 'other.db' AS other",
            "VACUUM INTO 'copy.db'",
            "PRAGMA journal_mode = WAL",
        ):
            with self.subTest(sql):
                self.assertIn("read-only", self.error(sql))
        self.assertEqual([path.name for path in self.dir.iterdir()], ["t.json"])

    def test_mistakes_get_a_next_step(self):
        for sql, advice in (
            ("SELECT nme FROM spans", "did you mean name?"),
            ("SELECT * FROM span", "did you mean spans?"),
            ('SELECT 1 FROM spans WHERE name = "loading"', "write text as 'loading'"),
            ('SELECT "arg.absent" FROM spans', "no span has that key"),
            ("SELECT 1; SELECT 2", "2 statements"),
            ("SELECT 1\nFROM spans\nWHERE AND", "syntax error"),
            ("SELECT ?", "parameter"),
            ("SELECT interval_union(first_ts, last_ts) FROM phase_summary", "_ns columns"),
            ("SELECT quantile(end_ns, 95) FROM spans", "from 0 to 1"),
        ):
            with self.subTest(sql):
                self.assertIn(advice, self.error(sql))

    def test_an_error_in_a_late_row_prints_no_part_of_the_answer(self):
        self.assertIn("JSON", self.error("SELECT json(iif(name = 'store', '{', '1')) FROM spans"))


class Database(harness.TestCase):
    def test_holds_each_result_table_as_its_csv_file_does(self):
        trace, _ = self.model_moe("t.json", "--ranks", 2, "--cubes", 2)
        self.moeflow("analyze", trace, "--with", "sqlite", "--profile", "fused-deep-moe-classic")
        database = sqlite3.connect(self.out / "results.sqlite")
        self.addCleanup(database.close)
        database.row_factory = sqlite3.Row
        self.assertEqual(database.execute("PRAGMA integrity_check").fetchone()[0], "ok")
        files = [path for path in self.out.glob("*.csv") if path.stem != "phase_instances"]
        self.assertGreater(len(files), 8)
        for path in files:
            stored = database.execute(f"SELECT * FROM {path.stem}").fetchall()
            written = self.read_csv(path.name)
            self.assertEqual(len(stored), len(written), path.name)
            for row, texts in zip(stored, written):
                for column, text in texts.items():
                    cell = "" if row[column] is None else row[column]
                    self.assertEqual(cell, type(cell)(text), f"{path.name} {column}")
        self.assertEqual(
            [row["rule"] for row in database.execute("SELECT rule FROM findings")],
            [finding["rule"] for finding in self.findings()],
        )
        sql = "SELECT unit FROM moeflow_columns WHERE table_name = 'phase_summary' AND column_name = ?"
        self.assertEqual(database.execute(sql, ["union_us"]).fetchone()[0], "us")

    def test_is_the_same_for_any_job_count_and_goes_where_it_is_told(self):
        traces = [self.write_trace(f"{i}.json", EVENTS[i:]) for i in range(3)]
        for jobs in (1, 3):
            place = f"sqlite.file=jobs{jobs}.db"
            self.moeflow("analyze", *traces, "--with", "sqlite", "--set", place, "--jobs", jobs)
        self.assertEqual((self.dir / "jobs1.db").read_bytes(), (self.dir / "jobs3.db").read_bytes())
        self.assertFalse((self.out / "results.sqlite").exists())
