"""report.html in use: filters, addresses, paper, small windows, dark mode and the keyboard."""

import json
import shutil
import subprocess
import unittest

import browser
import canned
import page_case
from canned import finding, section

ROWS = [
    {"name": f"k{i}", "group": ["other", "idle"][i % 2], "core": i, "time_us": 5000 * i, "ratio": i / 50}
    for i in range(12)
]
FINDINGS = [
    finding("Core 3 is slow", evidence=["It takes 15.00 ms."], subject='{"core": 3}', advice="Cool it."),
    finding("Idle time", "low", evidence=["In all 180.0 ms; a mean row has 27.5 ms."], subject='{"group": "idle"}', advice="Feed it."),
]
TABLES = {"measures": ROWS, "findings": FINDINGS, "report_sections": [section("Times", order=500)]}
SEARCH = "input[type=search]"


class Filter(page_case.TestCase):
    def setUp(self):
        super().setUp()
        self.show(TABLES)
        self.open_all_blocks()

    def matches(self, query):
        self.tab.type(SEARCH, query)
        return [int(core) for core in self.column(3)]

    def test_numbers_are_read_as_the_table_shows_them(self):
        for query, cores in {
            "time_us>45,000": [10, 11],
            "time_us>45,000, core<11": [10],
            "time > 45 ms": [10, 11],
            "time_us<=0.005s": [0, 1],
            "time_us=20,000": [4],
            "ratio>20": [11],
            "ratio=14.0%": [7],
            "group!=other core<4": [1, 3],
            "core ＞ ９": [10, 11],
        }.items():
            with self.subTest(query):
                self.assertEqual(self.matches(query), cores)
                self.assertEqual(self.tab.texts(".hint"), [""])

    def test_what_is_not_understood_gets_a_hint(self):
        for query, hint in {
            "tiem>3": "There is no column tiem. The columns are name, group, core, time_us, ratio.",
            "time_us>3kb": "3kb is not a number that the column time_us can hold.",
            "core>": "core> lacks a value.",
        }.items():
            with self.subTest(query):
                self.assertEqual(len(self.matches(query)), len(ROWS))
                self.assertEqual(self.tab.texts(".hint"), [hint])


class Addresses(page_case.TestCase):
    def test_a_reload_restores_the_finding_the_row_the_filter_and_the_order(self):
        self.show(TABLES)
        self.tab.click("#f2 summary")
        self.tab.click("#f2 li a")
        self.tab.type(SEARCH, "core<6")
        self.tab.click("th:nth-child(3)")
        self.tab.click("tbody tr:nth-child(2) td")
        self.tab.reload()
        self.assertEqual(self.column(1), ["k5", "k4", "k3", "k2", "k1", "k0"])
        self.assertEqual(self.tab.texts("tr.marked td:first-child"), ["k5", "k3", "k1"])
        self.assertEqual(self.tab.texts("tr.chosen td:first-child"), ["k4"])
        self.assertEqual(self.tab.texts(".origin a"), ["Finding 2"])

    def test_a_changed_address_opens_its_section_or_finding(self):
        self.show(TABLES)
        self.assertEqual(self.tab.each("#f2, #b0", "e.open"), [False, False])
        for address in ("#b0", self.tab.each("#f2 a.own", "e.hash")[0]):
            self.tab.evaluate(f"location.hash = '{address}'")
            self.tab.settle()
        self.assertEqual(self.tab.each("#f2, #b0", "e.open"), [True, True])
        self.assertEqual(len(self.tab.texts("tr.marked")), 6)

    def test_a_cited_figure_is_marked_also_when_it_is_a_sum_or_a_mean(self):
        self.show(TABLES)
        self.tab.click("#f1 li a")
        self.assertEqual(self.tab.texts("td.cited"), ["15,000"])
        self.tab.click("#f2 summary")
        self.tab.click("#f2 li a")
        self.assertEqual(self.tab.texts("tfoot td:first-child, td.cited"), ["Sum of 6 rows ", "180,000", "Mean of 12 rows ", "27,500"])

    def test_a_link_to_a_plot_marks_its_point_and_needs_one(self):
        points = [canned.point(2 + i / 1000, 3, 30 - i, "s", f"{i + 1}. kernel") for i in range(20)]
        findings = [finding("Slow", evidence=["See."], subject=json.dumps({"place": n})) for n in (17, 99)]
        plots = {"report_plots": [canned.plot(table="measures")], "report_plot_items": points}
        self.show({"measures": ROWS, "findings": findings, **plots})
        self.assertEqual([text for text in self.drawn_texts() if "kernel" in text], ["1. kernel"])
        self.assertEqual(self.tab.texts("#f2 .to-picture"), [])
        self.tab.click("#f1 .to-picture")
        self.assertEqual([text for text in self.drawn_texts() if "kernel" in text], ["17. kernel"])


class Media(page_case.TestCase):
    def test_the_tip_stays_by_the_pointer(self):
        self.tab.resize(600, 700)
        self.show(TABLES)
        self.open_all_blocks()
        x, y = self.tab.place("th:last-child")
        self.tab.mouse("Moved", x, y)
        tip = self.tab.box(".tip")
        self.assertLess(max(tip["left"] - x, x - tip["right"]), 20)
        self.assertLessEqual(tip["right"], 600)

    @unittest.skipUnless(shutil.which("pdftotext"), "poppler is not installed")
    def test_paper_loses_no_figure_and_no_advice(self):
        wide = [row | {"name": "long_name_" * 20, "group": "g" * 150} for row in ROWS]
        self.show(TABLES | {"measures": wide})
        self.tab.print_a4(self.dir / "page.pdf")
        text = subprocess.run(["pdftotext", self.dir / "page.pdf", "-"], capture_output=True, text=True).stdout
        for expected in ("Cool it.", "Feed it.", "55,000", "22.0%"):
            self.assertIn(expected, text)
        self.assertEqual(self.tab.each("#f2", "e.open"), [False])

    def test_small_windows_keep_the_contents_and_all_text(self):
        long = finding("x" * 90, evidence=["y" * 90], impact_us=1500, next_command="z" * 90)
        self.show(TABLES | {"findings": [long]})
        for width in (800, 480):
            self.tab.resize(width, 700)
            self.open_copy()
            self.open_all_blocks()
            self.assertLessEqual(self.tab.evaluate("document.documentElement.scrollWidth"), width)
            self.tab.click("nav summary")
            self.tab.click("nav a[title=Times]")
            self.assertEqual(self.tab.texts(".target h3"), ["Times"])
            self.assertEqual(self.tab.each("nav details", "e.open"), [False])

    def test_dark_mode_reaches_the_page_and_its_pictures(self):
        self.show({"report_plots": [canned.plot()], "report_plot_items": [canned.point(2, 3, 1)]})
        self.addCleanup(self.tab.use_color_scheme, "light")

        def looks():
            ground = self.tab.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(ground[4:].split(",")[0]), self.tab.each("canvas", "e.toDataURL()")

        light = looks()
        self.tab.use_color_scheme("dark")
        self.assertGreater(light[0] - looks()[0], 200)
        self.assertNotEqual(light[1], looks()[1])

    def test_the_keyboard_skips_the_contents_and_sorts(self):
        self.show(TABLES | {"report_sections": [section(f"Part {i}") for i in range(40)]})
        for key in ("Tab", "Enter", "Tab"):
            self.tab.press(key)
        self.assertEqual(self.tab.texts(":focus h3"), ["Core 3 is slow"])
        self.tab.evaluate("document.querySelector('th:nth-child(3)').focus()")
        self.tab.press(" ")
        self.assertEqual(self.column(3)[:2], ["11", "10"])


LEDGER = [
    {"cause": "gc", "meaning": "garbage collection", "detail": "Python GC", "rank": 1, "time_ns": 400_000_000},
    {"cause": "compute", "meaning": "compute", "detail": "experts", "rank": 0, "time_ns": 350_000_000},
    {"cause": "compute", "meaning": "compute", "detail": "attention", "rank": 1, "time_ns": 250_000_000},
]
GAIN = {"cause": "gc", "meaning": "collections", "steps": 5, "command": "moeflow what-if . --scale x:0"}
GAIN |= {"before_ns": 10**9, "halved_ns": 8 * 10**8, "gone_ns": 65 * 10**7}


class Story(page_case.TestCase):
    def tell(self):
        evidence = json.dumps([{"table": "time_ledger", "text": "It stops for 400.0 ms."}])
        found = finding("Rank 1 stops", evidence=evidence, subject='{"rank": 1, "reason": "gc"}', impact_us=350_000)
        needed = GAIN | {"meaning": "attention", "cause": "compute", "gone_ns": 5 * 10**8}
        trivial = GAIN | {"meaning": "Trivial", "gone_ns": 10**9 - 1}
        gains = [needed, GAIN, trivial]
        self.write_json("0.canned", {"findings": [found], "time_ledger": LEDGER, "cause_gains": gains})
        steps = {"analyzers": ["story"], "emitters": ["html", "markdown", "llm-prompt"]}
        self.write_json("pipeline.yaml", {"input": {"use": "canned", "path": "0.canned"}, **steps})
        return self.moeflow("run", "pipeline.yaml", "--plugin-path", canned.harness.TEST_PLUGINS).stdout

    def test_the_terminal_the_report_and_the_prompt_agree(self):
        self.assertIn(
            "Where the time goes, of 1.00 s:\n"
            "   60.0%  600.00 ms  compute, most in experts\n"
            "   40.0%  400.00 ms  garbage collection, most in Python GC on rank 1\n"
            "Without collections: 130.00 ms (-35%) in place of 200.00 ms. "
            "The step time in a replay, as the mean of 5 steps.\n",
            self.tell(),
        )
        for name in ("report.md", "llm_prompt.md"):
            text = self.read_text(name)
            self.assertIn("| compute | 600.00 ms | 60.0% | experts on rank 0: 350.00 ms; attention", text)
            self.assertIn("| collections | 200.00 ms | 160.00 ms (-20%) | 130.00 ms (-35%) |\n| attention", text)
            self.assertNotIn("| Trivial | 200.00 ms", text)

    def test_the_first_screen_has_the_cause_the_gain_and_the_rest(self):
        self.tell()
        self.open_copy()
        in_view = "e.checkVisibility() && e.getBoundingClientRect().bottom < innerHeight && e.textContent"
        self.assertEqual(
            self.tab.each("#f1 h3, .change summary b, .change[open] code, .part summary b", in_view),
            ["Rank 1 stops", "130.00 ms (-35%)", GAIN["command"], "160.00 ms (-20%)", "60.0%", "40.0%"],
        )
        self.assertEqual(self.tab.evaluate("document.title"), "0.canned - moeflow report")
        self.tab.click(".ledger a")
        self.assertEqual(self.tab.texts(".part[open] .item .name"), ["experts on rank 0", "attention on rank 1"])
        self.tab.click("#f1 li a")
        self.assertEqual(self.tab.texts(".part[open] .item.marked .name"), ["Python GC on rank 1"])


class Brief(canned.TestCase):
    def test_cited_sections_come_first_and_the_rest_get_a_line(self):
        sections = [section(f"Part {i}", "extra", order=200 + i) for i in range(30)]
        sections += [section("Cited", order=900), section("Detail", "core_group_summary", order=500)]
        sections += [section("Empty", "extra", order=150, where="core=99")]
        tables = TABLES | {"extra": ROWS, "core_group_summary": [{"core_group": "a"}], "report_sections": sections}
        self.emit(["csv", "markdown"], tables | {"report_brief": [{"max_sections": 6}]})
        report = self.read_text("report.md")
        self.assertEqual(canned.headings(report, 2), ["Automatic Diagnosis", "Part 0", "Part 1", "Cited", "More Tables"])
        self.assertIn("| name | group | core | time (us) `time_us` | ratio |", report)
        self.assertIn("- Part 29: extra.csv (Rows: 12)\n- Detail: core_group_summary.csv (Rows: 1)\n", report)
        self.assertNotIn("Empty", report)
