"""The markdown emitter."""

import re

import canned
from canned import finding, headings, measures, section


class Markdown(canned.TestCase):
    def report(self, *sources, emitters=("markdown",), **options):
        self.emit(list(emitters), *sources, **options)
        return self.read_text("report.md")

    def test_order_of_sections(self):
        tables = {
            "summary": [{"num_instances": 7, "total_wall_us": 9.5}],
            "highlights": [{"text": "Seven intervals."}],
            "measures": measures(1),
            "extra": [],
            "report_sections": [
                section("Late", order=500),
                section("Absent", table="working"),
                section("Early", table=None, text="Words alone."),
            ],
        }
        report = self.report(tables)
        self.assertEqual(headings(report, 1), ["moeflow report"])
        self.assertEqual(
            headings(report, 2),
            ["Automatic Diagnosis", "Overview", "Statistical Highlights", "Early", "Late", "extra"],
        )
        self.assertTrue(report.endswith("## extra\n\nCanned rows.\n\nNo data.\n"))
        self.assertEqual(
            self.read_text("statistical_summary.md"),
            "# Statistical Highlights\n\n- Seven intervals.\n",
        )

    def test_a_finding_shows_all_that_it_has(self):
        hot = finding(
            "Rank 2 is late",
            evidence=["It starts last."],
            impact_us=153.1,
            location="k.h:410",
            advice="Look at its host.",
            next_command="moeflow query 'a`b'",
        )
        self.assertIn(
            "## Automatic Diagnosis\n\nRank 2 is late\n\n"
            "1. [high] Rank 2 is late\n"
            "   - Evidence: It starts last. (`measures`)\n"
            "   - Impact: Removing the cause saves at most 153.1 us.\n"
            "   - Confidence: medium\n"
            "   - Location: `k.h:410`\n"
            "   - Action: Look at its host.\n"
            "   - Next command: `` moeflow query 'a`b' ``\n",
            self.report({"findings": [hot]}),
        )

    def test_failed_sources_come_first(self):
        failed = finding("bad.json could not be read", "low", rule="data.source_failed")
        report = self.report({"findings": [finding("Slow"), failed]}, expect=3)
        self.assertLess(report.index("bad.json"), report.index("## Automatic Diagnosis"))

    def test_columns_order_numbers_and_cut_rows(self):
        rows = [
            {"name": "a", "time_us": 1, "ratio": 0.5},
            {"name": "b", "time_us": 300, "ratio": 1234.56789},
            {"name": "c", "time_us": 2.5, "ratio": 0.12345678},
        ]
        shown = section("S", columns="time_us,gone,name,ratio", sort="gone,-time_us", row_factor=2)
        tables = {"measures": rows, "report_sections": [shown]}
        markdown = {"use": "markdown", "top_n": 1}
        self.assertIn(
            "| time_us | name | ratio |\n| --- | --- | --- |\n"
            "| 300 | b | 1234.568 |\n| 2.5 | c | 0.123457 |\n\n"
            "Showing 2 of 3 rows; measures.csv has them all.\n",
            self.report(tables, emitters=[markdown, "csv"]),
        )
        self.assertIn("Showing 2 of 3 rows.\n", self.report(tables, emitters=[markdown]))

    def test_top_n_zero_shows_everything(self):
        tables = {"measures": measures(30), "findings": [finding(f"F{i}") for i in range(25)]}
        self.assertIn("Showing 20 of 25 findings", self.report(tables))
        report = self.report(tables, emitters=[{"use": "markdown", "top_n": 0}])
        self.assertIn("| row29 |", report)
        self.assertIn("\n25. [high]", report)
        self.assertNotIn("Showing", report)
        self.assertNotIn("secret", report)

    def test_rows_of_several_sources_can_be_told_apart(self):
        tables = {"measures": measures(1), "report_sections": [section("S", columns="name")]}
        report = self.report(tables, tables)
        self.assertIn("| source | name |\n| --- | --- |\n| 0 | row0 |\n| 1 | row0 |\n", report)
        self.assertEqual(headings(report, 2).count("S"), 1)

    def test_names_stay_plain_text(self):
        escaped = {
            "a|b": r"a\|b",
            "a\\|b": r"a\\\|b",
            "`x` *y* ~z~ $m$": r"\`x\` \*y\* \~z\~ \$m\$",
            "</script>&amp;": r"&lt;/script>\&amp;",
            "![i](u)": r"![i\]\(u)",
            "http://h www.h": r"http\://h www\.h",
            "line\n# two": "line # two",
            "# h": r"\# h",
            "1. item": r"1\. item",
            "__init__ gmm2_combine": r"\_\_init\_\_ gmm2_combine",
            "calc [extra:1] #2 等待": "calc [extra:1] #2 等待",
        }
        rows = [{"name": name} for name in escaped]
        report = self.report({"measures": rows, "report_sections": [section("S", columns="name")]})
        self.assertEqual(
            report.splitlines()[-len(escaped) :], [f"| {text} |" for text in escaped.values()]
        )

    def test_long_names_lose_their_middle(self):
        name = "start" + "核" * 2000 + "end"
        report = self.report({"measures": [{"name": name}], "findings": [finding(name)]})
        self.assertRegex(report, r"\| start核+…核+end \|")
        self.assertLess(max(len(line) for line in report.splitlines()), 320)

    def test_quoted_source_is_verbatim_and_cannot_close_its_fence(self):
        code = "  if (a < b) // ```\n````\n\t*p = x | y;"
        report = self.report({"quote": code})
        self.assertEqual(headings(report, 1), ["Quoting report"])
        self.assertIn(f"## Kernel Source\n\n`k.h:7`\n\n`````\n{code}\n`````\n", report)

    def test_a_copy_goes_to_the_users_path(self):
        report = self.report({"measures": []}, emitters=[{"use": "markdown", "file": "copy.md"}])
        self.assertEqual(self.read_text(self.dir / "copy.md"), report)
        self.assertFalse((self.out / "statistical_summary.md").exists())

    def test_the_copy_is_written_only_for_its_suffix(self):
        for name, is_written in [("copy.MD", True), ("copy.xlsx", False)]:
            self.emit([{"use": "markdown", "file": name, "file_suffix": ".md"}], {})
            self.assertEqual((self.dir / name).exists(), is_written)

    def test_sections_take_their_own_rows_of_one_table(self):
        sections = [
            canned.section("Even", where="group=even", sort="-core", text="One.\nTwo."),
            canned.section("Third", where="core=3"),
        ]
        rows = [{**row, "group": ["even", "odd"][row["core"] % 2]} for row in canned.measures(5)]
        self.emit(["markdown"], {"measures": rows, "report_sections": sections})
        even, third = self.read_text("report.md").split("## Even\n")[1].split("## Third\n")
        self.assertTrue(even.startswith("\nOne.\n\nTwo.\n"))
        self.assertEqual(re.findall(r"row\d", even), ["row4", "row2", "row0"])
        self.assertEqual(re.findall(r"row\d", third), ["row3"])
