"""report.html, as a reader meets it in Chromium."""

import json
import re

import browser
import canned
import page_case
from canned import finding, measures, section

LIMIT_BYTES = 5_000_000
HOSTILE = ["</script><script>window.hit=1</script>", "<img src=x onerror=hit=1>", "<!--", "=cmd()"]
HOSTILE += ['a|b "q" &amp;', "专家\u2028路由"]


def chart(kind, title, **fields):
    names = {"label": "name", "value": "time_us", "table": "measures"}
    return {"order": 200, "file": kind, "kind": kind, "title": title, **names, **fields}


def excerpt(spans, lanes=("Core 0",)):
    """Spans are (lane, start_ns, end_ns, name); without a name, pieces of the critical path."""
    key = {"excerpt": "culprit", "group": "Rank 2"}
    return {
        "report_excerpts": [{"order": 200, "excerpt": "culprit", "title": "Timeline"}],
        "report_lanes": [{**key, "lane": lane, "group_order": 0, "cut_count": 0} for lane in lanes],
        "report_lane_spans": [
            {**key, "lane": lane, "start_ns": start, "end_ns": end, "name": name}
            | {"is_critical": int(name is None)}
            for lane, start, end, name in spans
        ],
    }


class Page(page_case.TestCase):
    def test_the_driver_notices_errors_and_requests(self):
        self.tab.open(self.write("bad.html", '<img src="absent.png"><script>missing()</script>'))
        self.assertIn("missing is not defined", json.dumps(self.tab.errors))
        self.assertEqual(self.tab.requests, [(self.dir / "absent.png").as_uri()])
        self.show({"measures": measures(2)})

    def test_the_first_screen_gives_the_verdict(self):
        findings = [
            finding("Rank 2 is slow", evidence=["It is."], impact_us=1500, advice="Run `a <b>`."),
            finding("Link 0 is slow", "medium", impact_us=20, advice="Check the cable."),
            *(finding(f"Remark {i}", "info") for i in range(9)),
        ]
        self.show({"findings": findings, "measures": measures(500)})
        in_view = "e.checkVisibility() && e.getBoundingClientRect().bottom < innerHeight"
        seen = self.tab.each(".finding :is(h3, b, strong)", f"{in_view} && e.textContent")
        self.assertEqual(
            seen[:6],
            ["Rank 2 is slow", "1.50 ms", "Run a <b>."]
            + ["Link 0 is slow", "20.0 us", "Check the cable."],
        )

    def test_tables_sort_filter_and_explain_their_columns(self):
        rows = measures(30) + [{"name": "empty", "core": 99}]
        self.show({"measures": rows, "report_sections": [section("Times")]})
        self.assertEqual(len(self.column(1)), 20)
        self.tab.click("th:nth-child(4)")
        self.assertEqual(self.column(4)[:2], ["30", "29"])
        self.tab.click(".tools button")
        self.tab.click("th:nth-child(4)")
        self.assertEqual(self.column(4), [str(n) for n in range(1, 31)] + [""])
        self.tab.click("th:nth-child(1)")
        self.assertEqual(self.column(1)[:4], ["empty", "row0", "row1", "row2"])
        self.tab.type("input[type=search]", "ROW2 time_us > 28")
        self.assertEqual(self.column(1), ["row28", "row29"])
        self.tab.mouse("Moved", *self.tab.place("th:nth-child(4)"))
        self.assertEqual(self.tab.texts(".tip:not([hidden]) div"), ["time_us", "A time."])
        self.assertEqual(self.tab.texts("th:nth-child(4) small"), ["us"])
        self.assertNotIn("secret", self.tab.texts("th span"))

    def test_evidence_links_open_the_table_and_mark_the_subject(self):
        findings = [
            finding("First", evidence=["See there."], subject='{"core": 3}'),
            finding("Second", evidence=["And there."], subject='{"core": 2900}'),
        ]
        sections = [section(f"Filler {i}", None, text="Text.") for i in range(20)]
        self.show({"findings": findings, "measures": measures(3000), "report_sections": sections})
        self.assertEqual(self.column(1), [])
        self.tab.click("#f2 li a")
        self.assertEqual(self.tab.texts(".target h3"), ["measures"])
        self.assertLess(self.tab.box(".target")["top"], browser.LAPTOP[1] / 2)
        self.assertEqual(self.tab.texts("tr.marked td:first-child"), ["row2900"])
        self.assertIn("2048 of 3000 rows; measures.csv", self.tab.texts(".target")[0])
        self.tab.click(".finding li a")
        self.assertEqual(self.tab.texts("tr.marked td:first-child"), ["row3"])

    def test_evidence_links_to_the_part_of_a_table_that_is_about_the_subject(self):
        sections = [section(f"Core {core}", where=f"core={core}") for core in range(3)]
        found = finding("Slow", evidence=["See."], subject='{"core": 1}')
        self.show({"findings": [found], "measures": measures(3), "report_sections": sections})
        self.assertEqual(self.tab.texts(".finding li a"), ["Core 1"])

    def test_bars_spell_their_columns_as_words_and_round_once(self):
        bars = chart("bar", "Groups", table="core_group_summary", label="core_group", value="union_us")
        self.show({"core_group_summary": [{"core_group": "cube", "union_us": 142.449}], "report_charts": [bars]})
        self.open_all_blocks()
        self.assertEqual(self.tab.texts(".bars > div"), ["core group", "union (us)", "", "cube", "", "142.4 us"])

    def test_a_marked_column_is_named_once(self):
        rows = [{"name": f"name {i}", "core": i, "time_us": 1} for i in range(100)]
        charts = [chart("stacked", "By name"), chart("stacked", "By core", label="core")]
        self.show({"measures": rows, "report_charts": charts})
        self.open_all_blocks()
        drawn = self.tab.evaluate(
            "const drawn = []; CanvasRenderingContext2D.prototype.fillText = (text) => drawn.push(text);"
            "setFocus({name: '45', core: '45'}); drawn"
        )
        self.assertEqual({text.strip() for text in drawn if "45" in text}, {"name 45", "core 45"})

    def test_the_timeline_zooms_and_pans(self):
        spans = [("Core 0", 0, 400_000, "wait"), ("Core 0", 400_000, 1_000_000, "gmm")]
        self.show(excerpt([*spans, ("Core 0", 400_000, 1_000_000, None)]))

        def shown():
            return self.tab.texts("output")[0]

        def picture():
            return self.tab.each("canvas", "e.toDataURL()")[0]

        self.assertEqual(self.tab.texts(".legend strong"), ["Critical path"])
        whole = picture()
        self.assertEqual(shown(), "0 ms to 1 ms")
        self.tab.click(".tools button")
        self.assertEqual(shown(), "250 us to 750 us")
        self.assertNotEqual(picture(), whole)
        box = self.tab.box("canvas")
        x, y = box["right"] - 100, box["top"] + 60
        self.tab.mouse("Moved", x, y)
        self.assertEqual(self.tab.texts(".tip div")[:2], ["gmm", "Duration: 600 us"])
        self.tab.mouse("Pressed", x, y, button="left", buttons=1)
        self.tab.mouse("Moved", box["left"] + 100, y, button="left", buttons=1)
        self.tab.mouse("Released", box["left"] + 100, y, button="left")
        self.assertEqual(shown(), "0.5 ms to 1 ms")
        self.tab.click(".tools button:nth-child(3)")
        self.assertEqual(picture(), whole)
        self.tab.mouse("Wheel", x, y, deltaX=0, deltaY=-60, modifiers=browser.CTRL)
        self.tab.settle()
        self.assertNotEqual(shown(), "0 ms to 1 ms")
        self.tab.click_at(x, y, count=2)
        self.assertEqual(shown(), "0.28 ms to 1 ms")

    def test_every_picture_is_drawn_and_names_stay_text(self):
        rows = [{"name": name, "group": name, "time_us": i + 1} for i, name in enumerate(HOSTILE)]
        kinds = ("bar", "stacked", "pie", "heatmap")
        findings = [
            finding(name, evidence=[name], advice=name, subject=json.dumps({"name": name}))
            for name in HOSTILE
        ]
        self.show(
            {
                "measures": rows,
                "findings": findings,
                "report_titles": [{"title": HOSTILE[0]}],
                "report_sections": [section(HOSTILE[1], text=HOSTILE[0])],
                "report_charts": [chart(kind, kind, series="group") for kind in kinds],
                "report_plots": [canned.plot()],
                "report_plot_items": [canned.point(2, 3, 1, n, n) for n in HOSTILE]
                + canned.roof(HOSTILE[0], 10, 100),
                **excerpt([(name, 0, 9, name) for name in HOSTILE], HOSTILE),
            }
        )
        self.assertIsNone(self.tab.evaluate("window.hit"))
        self.assertEqual(self.tab.texts("img"), [])
        self.assertEqual(self.tab.texts("h1"), HOSTILE[:1])
        self.assertEqual(self.tab.texts(".finding h3"), HOSTILE)
        self.assertEqual(self.tab.texts(".scroll td:first-child"), HOSTILE)
        self.assertEqual(self.tab.texts(".bars .label[title]"), HOSTILE * 2)
        pixels = "e.getContext('2d').getImageData(0, 0, e.width, e.height).data.buffer"
        color_counts = self.tab.each("canvas", f"new Set(new Uint32Array({pixels})).size")
        self.assertEqual([count > 20 for count in color_counts], [True] * 4)

    def test_1024_ranks_fit_the_limit_and_the_cuts_are_said(self):
        rows = [
            {"name": f"rank {rank}", "core": core, "time_us": 100 + (rank * core) % 7}
            | {"group": f"{rank * core:x}" * 30}
            for rank in range(1024)
            for core in range(24)
        ]
        charts = [chart("heatmap", f"Map {i}", series="core") for i in range(3)]
        lanes = [f"Core {i}" for i in range(70)]
        spans = [(lane, 9 * i, 9 * i + 7, f"{lane} {i}") for lane in lanes for i in range(150)]
        self.show(
            {
                "measures": rows,
                "findings": [finding(f"Rank {r}", evidence=["x" * 700] * 4) for r in range(1024)],
                "report_sections": [section(f"Table {i}", order=500) for i in range(40)],
                "report_charts": charts + [chart("stacked", "Stacks", series="core")],
                **excerpt(spans, lanes),
            }
        )
        self.assertLessEqual((self.out / "report.html").stat().st_size, LIMIT_BYTES)
        notes = "\n".join(self.tab.texts("p.note"))
        for cut in ("of 1024 findings", "of 24576 rows", "64 of 70 lanes"):
            self.assertIn(cut, notes)

    def test_a_real_analysis_in_both_languages(self):
        trace, _ = self.model_moe("t.json", "--ranks", 4, "--cause", "hot-expert,rank=2,cost=30%")
        for language, tag in (("en", "en"), ("zh", "zh-Hans")):
            self.moeflow("analyze", trace, "--lang", language)
            self.open_copy()
            self.open_all_blocks()
            self.assertEqual(self.tab.evaluate("document.documentElement.lang"), tag)
            self.assertEqual(self.tab.each(".view:empty", "e.parentNode.textContent"), [])
            self.assertTrue(all(self.tab.each("a", "!!document.querySelector(e.hash.split('?')[0])")))
            self.assertNotRegex(self.tab.evaluate("document.body.innerText"), r"\b(NaN|undefined)\b")
            self.assertNotIn("", self.tab.texts(".glossary dd"))
            titles = [found["title"] for found in self.findings()]
            self.assertEqual(self.tab.texts(".finding h3"), titles)
            self.assertEqual(self.tab.errors + self.tab.requests, [])


class Size(canned.TestCase):
    def test_a_pooled_heat_map_keeps_its_outlier(self):
        rows = [{"name": str(i), "core": i, "time_us": 9 if i == 777 else 5} for i in range(1024)]
        charts = [chart("heatmap", "Links", series="core")]
        self.emit(["html"], {"measures": rows, "report_charts": charts})
        page = self.read_text("report.html")
        cells = json.loads(re.search(r'"cells":(\[.*?\])', page)[1])
        self.assertEqual(sorted(set(filter(None, cells))), [5, 9])
        self.assertIn(f"stands for {1024 * 1024 // len(cells) // 4} x 4 cells", page)

    def test_countless_long_sections_are_left_out(self):
        text = "\n".join(f"{i} " + "<" * 3000 for i in range(30))
        sections = [section(f"Part {i}", text=text) for i in range(90)]
        self.emit(["html"], {"measures": measures(3), "report_sections": sections})
        self.assertLessEqual((self.out / "report.html").stat().st_size, LIMIT_BYTES)
        self.assertRegex(self.read_text("report.html"), r"\d+ of 90 sections were left out")
