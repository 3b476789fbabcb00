"""The png emitter, judged by the pixels that it writes."""

import struct
import unittest
import zlib
from itertools import product
from xml.etree import ElementTree

import canned
import harness

RED, BLUE = "e01020", "3040d0"
HOTTEST = "0b1d58"
COLORS = [{"series": "red", "color": f"#{RED}"}, {"series": "blue", "color": f"#{BLUE}"}]


def read_png(path):
    """The rows of RGB bytes. Checks every checksum."""
    data = path.read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        end = at + 8 + struct.unpack_from(">I", data, at)[0]
        assert zlib.crc32(data[at + 4 : end]) == struct.unpack_from(">I", data, end)[0]
        kind = data[at + 4 : at + 8]
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : end]
        at = end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    filtered, size = zlib.decompress(chunks[b"IDAT"]), 3 * width
    assert len(filtered) == height * (size + 1)
    # Undoes the filter "up" by adding whole rows as numbers, with no carry between bytes.
    high_bits = int.from_bytes(b"\x80" * size, "big")
    rows, above = [], 0
    for start in range(0, len(filtered), size + 1):
        assert filtered[start] == 2
        row = int.from_bytes(filtered[start + 1 : start + 1 + size], "big")
        above = ((row & ~high_bits) + (above & ~high_bits)) ^ ((row ^ above) & high_bits)
        rows.append(above.to_bytes(size, "big"))
    return rows


def runs(rows, color, least=14):
    """{y: (x, width)} where a row has more of `color` than a legend's swatch does."""
    run = bytes.fromhex(color) * least
    return {
        y: (row.find(run) // 3, (row.rfind(run) + len(run) - row.find(run)) // 3)
        for y, row in enumerate(rows)
        if run in row
    }


def widest(rows, color):
    return max(runs(rows, color).values(), key=lambda run: run[1])


def ink_of_point(rows, color):
    """Points are translucent: the colour on the image that is `color` mixed with white."""
    mixed = [round(0.65 * part + 0.35 * 255) for part in bytes.fromhex(color)]
    near = [bytes(map(sum, zip(mixed, off))).hex() for off in product((0, -1, 1), repeat=3)]
    return next(ink for ink in near if runs(rows, ink, 4))


def chart(kind, **fields):
    return {
        "order": 200,
        "file": "chart",
        "kind": kind,
        "title": kind,
        "table": "measures",
        "label": "name",
        "series": "group",
        "value": "time_us",
        **fields,
    }


def row(name, group, time_us):
    return {"name": name, "group": group, "time_us": time_us}


@unittest.skipUnless(list(harness.BUILD.glob("lib/moeflow/plugins/png.*")), "built without cairo")
class Png(canned.TestCase):
    def draw(self, rows, *charts, **options):
        tables = {"measures": rows, "report_charts": charts, "report_colors": COLORS}
        done = self.emit(["markdown", {"use": "png", **options}], tables)
        self.assertEqual(done.stderr, "")
        return read_png(self.out / "chart.png")

    def test_bars_are_proportional_and_the_report_links_them(self):
        image = self.draw([row("a", "red", 30), row("a", "blue", 10)], chart("bar"))
        self.assertAlmostEqual(widest(image, RED)[1], 3 * widest(image, BLUE)[1], delta=3)
        self.assertLess(max(runs(image, RED)), min(runs(image, BLUE)))
        self.assertIn("## Visualizations\n\n![bar](chart.png)\n", self.read_text("report.md"))

    def test_top_n_and_max_labels_cut_bars(self):
        rows = [row("a", "red", 30), row("b", "blue", 10)]
        self.assertEqual(runs(self.draw(rows, chart("bar"), top_n=1), BLUE), {})
        self.assertEqual(runs(self.draw(rows, chart("bar", max_labels=1)), BLUE), {})

    def test_stacks_add_up_equal_rows(self):
        rows = [row("a", "red", 10), row("a", "blue", 10), row("a", "red", 10)]
        image = self.draw(rows, chart("stacked"))
        (red_x, red_width), (blue_x, blue_width) = widest(image, RED), widest(image, BLUE)
        self.assertAlmostEqual(red_width, 2 * blue_width, delta=3)
        self.assertAlmostEqual(red_x + red_width, blue_x, delta=1)

    def test_pie_starts_at_the_top_with_the_largest(self):
        image = self.draw([row("blue", "", 1), row("red", "", 3)], chart("pie"))
        red, blue = runs(image, RED), runs(image, BLUE)
        self.assertAlmostEqual(len(red), 2 * len(blue), delta=8)
        self.assertLess(blue[min(blue) + 9][0], red[min(blue) + 9][0])

    def test_one_hot_cell_among_1024_rows_is_visible(self):
        rows = [row(f"r{y}", f"c{x}", 1) for y in range(1024) for x in range(4)]
        rows[4 * 700 + 2]["time_us"] = 9
        self.assertEqual(len(runs(self.draw(rows, chart("heatmap")), HOTTEST)), 1)

    def test_two_panels_on_top_and_one_below(self):
        bars = chart("bar", order=1, max_labels=1)
        pie = chart("pie", order=2, label="group")
        image = self.draw([row("a", "red", 3), row("b", "blue", 1)], bars, pie, chart("bar"))
        blue = runs(image, BLUE)
        self.assertGreater(blue[min(blue)][0], 700)
        self.assertLess(blue[max(blue)][0], 700)

    def test_odd_names_and_values_draw_without_complaint(self):
        names = ["<b>&", "等待\n", "k" * 5000, "", "\u202eabc"]
        charts = [chart(kind) for kind in ("bar", "stacked", "pie", "heatmap")]
        for values in ([0] * 5, [-4, 2, None, 9e15, 0.001], []):
            rows = [row(name, name, value) for name, value in zip(names, values)]
            self.assertGreater(len(set(self.draw(rows, *charts))), 20)

    def test_a_chart_that_cannot_be_drawn_is_a_warning(self):
        charts = [chart("radar"), chart("bar", value="name"), chart("bar", table="extra")]
        done = self.emit(["png", "markdown"], {"measures": [], "report_charts": charts})
        self.assertIn('"radar" is unknown', done.stderr)
        self.assertIn('no numeric column "name"', done.stderr)
        self.assertEqual(list(self.out.glob("*.png")), [])
        self.assertNotIn("Visualizations", self.read_text("report.md"))

    def test_a_system_without_fonts_gets_a_warning(self):
        fonts = self.write("fonts.conf", f"<fontconfig><cachedir>{self.dir}</cachedir></fontconfig>")
        tables = {"measures": [row("a", "red", 1)], "report_charts": [chart("bar")]}
        done = self.emit(["png"], tables, env={"FONTCONFIG_FILE": str(fonts)})
        self.assertIn("no font is installed", done.stderr)

    def plot(self, items, **fields):
        tables = {
            "report_plots": [canned.plot(**fields)],
            "report_plot_items": items,
            "report_colors": COLORS,
        }
        self.assertEqual(self.emit(["markdown", "png"], tables).stderr, "")
        return read_png(self.out / "roof.png")

    def test_a_plot_has_logarithmic_axes_and_points_sized_by_area(self):
        points = [canned.point(1, 1, 4, "red"), canned.point(100, 100, 4, "red")]
        image = self.plot([*points, canned.point(10, 10, 1, "blue")])
        red, blue = (runs(image, ink_of_point(image, color), 4) for color in (RED, BLUE))
        self.assertAlmostEqual((min(red) + max(red)) / 2, (min(blue) + max(blue)) / 2, delta=2)
        red_width, blue_width = (max(width for _, width in found.values()) for found in (red, blue))
        self.assertAlmostEqual(red_width, 2 * blue_width, delta=4)
        self.assertIn("![Roofline](roof.png)", self.read_text("report.md"))
        svg = ElementTree.parse(self.out / "roof.svg").getroot()
        self.assertEqual(svg.get("viewBox"), f"0 0 1400 {len(image)}")

    def test_a_plot_takes_values_that_its_axes_cannot_show(self):
        odd = [canned.point(x, y, size) for x, y, size in [(0, 1, 1), (-1, 2, -1), (1e300, 1, 0)]]
        marks = [{"file": "roof", "kind": "mark", "label": "<b>", key: 5} for key in "xy"]
        for is_log in (0, 1):
            items = [*odd, canned.point(3, 3, None), *marks, *canned.roof("FP16", 100, 300)]
            self.assertGreater(len(set(self.plot(items, is_x_log=is_log, is_y_log=is_log))), 50)
