"""A test case that reads report.html in Chromium, and fails on any error or request."""

import unittest

import browser
import canned


@unittest.skipUnless(browser.CHROMIUM, "Chromium is not installed")
class TestCase(canned.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tab = browser.Browser()
        cls.addClassCleanup(cls.tab.close)

    def setUp(self):
        super().setUp()
        self.tab.resize(*browser.LAPTOP)

    def tearDown(self):
        self.assertEqual(self.tab.errors, [])
        self.assertEqual(self.tab.requests, [])

    def show(self, tables):
        self.emit(["csv", "html"], tables)
        self.open_copy()

    def open_copy(self):
        """Away from the other files of the result."""
        self.tab.open(self.write("laptop/copy.html", (self.out / "report.html").read_bytes()))

    def column(self, number):
        return self.tab.texts(f"tbody td:nth-child({number})")

    def drawn_texts(self):
        """What the canvases write when they are drawn again."""
        return self.tab.evaluate(
            "(() => { const drawn = [], all = CanvasRenderingContext2D.prototype, own = all.fillText;"
            "all.fillText = (text) => drawn.push(text); repaint(); all.fillText = own; repaint();"
            "return drawn; })()"
        )

    def open_all_blocks(self):
        self.tab.each(".block", "e.open = true")
        self.tab.settle()
