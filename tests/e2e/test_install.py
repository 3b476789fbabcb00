"""An installation works wherever it is put."""

import harness


class Install(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.run_program("cmake", "--install", harness.BUILD, "--prefix", self.dir / "first")
        self.prefix = (self.dir / "first").rename(self.dir / "moved here")

    def test_analyzes_a_trace_through_a_link_to_the_binary(self):
        link = self.dir / "moeflow"
        link.symlink_to(self.prefix / "bin" / "moeflow")
        trace, _ = self.model_moe("trace.json", "--ranks", 2, "--cubes", 4)
        self.run_program(link, "analyze", trace)
        intervals = trace.read_text().count('"ph": "B"')
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], str(intervals))
        self.assertIn("processing", [row["phase"] for row in self.read_csv("phase_summary.csv")])

    def test_uses_its_own_plugins_and_not_those_of_the_build(self):
        binary = self.prefix / "bin" / "moeflow"
        example = harness.ROOT / "examples" / "fused-deep-moe.yaml"
        trace, _ = self.model_moe("trace.json", "--ranks", 2, "--cubes", 4)
        self.run_program(binary, "run", example, trace, "--output-dir", self.out)
        self.assertTrue(self.read_text("report.md"))
        (self.prefix / "lib" / "moeflow" / "plugins" / "markdown.so").unlink()
        self.assertIn("markdown", self.run_program(binary, "run", example, trace, expect=2).stderr)
