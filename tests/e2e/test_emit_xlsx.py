"""The xlsx emitter, on canned tables and sheets declared by a test plugin."""

import canned
import harness
from workbook import Workbook

ROWS = [
    {"name": "a", "group": "x", "core": 1, "time_us": "2.5"},
    {"name": "b", "group": "y", "core": 2, "time_us": "9"},
    {"name": "c", "group": "x", "time_us": "7.001"},
    {"name": "d", "group": "x", "core": 4, "time_us": "1"},
]


class Xlsx(harness.TestCase):
    def emit(self, rows=ROWS, sheets=({"name": "s"},), charts=(), expect=0, **options):
        self.write_json("in.canned", {"measures": rows, "findings": [canned.finding("Slow")]})
        pipeline = {
            "input": {"use": "canned", "path": "in.canned"},
            "analyzers": [{"use": "sheets", "sheets": list(sheets), "charts": list(charts)}],
            "emitters": [{"use": "xlsx", **options}],
        }
        self.write_json("p.yaml", pipeline)
        return self.moeflow("run", "p.yaml", "--plugin-path", harness.TEST_PLUGINS, expect=expect)

    def book(self):
        return Workbook(self.out / "report.xlsx")

    def test_sheets_have_their_headings_order_and_types(self):
        first = {"name": "s", "columns": "Name=name,core,absent,time_us", "sort": "-time_us"}
        self.emit(sheets=[first, {"name": "gone", "table": "absent"}, {"name": "all"}])
        sheets = self.book().sheets
        self.assertEqual(list(sheets), ["s", "all"])
        self.assertEqual(
            sheets["s"],
            [["Name", "core", "time_us"], ["b", 2, 9], ["c", None, 7.001], ["a", 1, 2.5], ["d", 4, 1]],
        )
        self.assertEqual(sheets["all"][0], ["name", "group", "core", "time_us", "ratio"])

    def test_charts_draw_the_largest_of_the_chosen_rows(self):
        self.emit(
            charts=[
                {"title": "All"},
                {"title": "Top", "max_labels": 2},
                {"title": "Top of x", "max_labels": 2, "where": "group", "equals": "x"},
                {"title": "Empty", "value": "ratio"},
            ]
        )
        self.assertEqual(
            self.book().charts,
            {
                "All": [("a", 2.5), ("b", 9), ("c", 7.001), ("d", 1)],
                "Top": [("b", 9), ("c", 7.001)],
                "Top of x": [("c", 7.001), ("a", 2.5)],
            },
        )

    def test_a_chart_of_an_absent_column_is_a_warning(self):
        done = self.emit(charts=[{"title": "Odd", "value": "absent"}])
        self.assertIn('"Odd" is left out', done.stderr)

    def test_text_stays_text_and_long_numbers_keep_their_digits(self):
        names = ["=1+1", "<r>&</r>", "_x0041_", "a\x01b", " 007 ", "专家"]
        rows = [{"name": name, "core": 1736412474740080961, "time_us": 1} for name in names]
        self.emit(rows, charts=[{"title": "=A1 <b>\x01"}])
        book = self.book()
        self.assertEqual([row["name"] for row in book.records("s")], names)
        self.assertEqual(book.records("s")[0]["core"], "1736412474740080961")
        self.assertEqual(list(book.charts), [" =A1 <b>\\x01"])

    def test_a_text_too_long_for_a_cell_is_reported(self):
        done = self.emit([{"name": "n" * 40000}])
        self.assertIn("lose their middle", done.stderr)
        self.assertLessEqual(len(self.book().records("s")[0]["name"]), 32767)

    def test_sheet_names_become_valid_and_unique(self):
        self.emit(sheets=[{"name": name} for name in ("a/b", "A:B", "n" * 40, "n" * 41)])
        self.assertEqual(list(self.book().sheets), ["a_b", "A_B_2", "n" * 31, "n" * 29 + "_2"])

    def test_without_declared_sheets_it_holds_the_results(self):
        self.emit(sheets=[])
        self.assertEqual(list(self.book().sheets), ["findings", "measures"])
        self.emit(results=True)
        self.assertEqual(list(self.book().sheets), ["s", "findings", "measures"])

    def test_a_large_table_is_whole(self):
        self.emit(canned.measures(9000), sheets=[{"name": "s", "columns": "name" + ",ratio" * 25}])
        self.assertEqual([row[0] for row in self.book().sheets["s"][1::8999]], ["row0", "row8999"])

    def test_the_ending_of_the_file_decides(self):
        self.emit(file="sub/Book.XLSX")
        self.assertIn("s", Workbook(self.dir / "sub/Book.XLSX").sheets)
        self.emit(file="r.md", skip_suffix=".md")
        self.assertFalse((self.dir / "r.md").exists())
        self.assertIn(".xlsx or .md", self.emit(file="r.txt", skip_suffix=".md", expect=2).stderr)

    def test_it_can_be_named_after_the_source_and_is_reproducible(self):
        self.emit(after_source="_analysis")
        self.emit()
        self.assertEqual(
            (self.dir / "in_analysis.xlsx").read_bytes(), (self.out / "report.xlsx").read_bytes()
        )
