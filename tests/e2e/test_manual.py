"""The commands of the tutorial and of the pages on SQL, profiles and pipelines work as printed."""

import harness
import manual


class Tutorial(manual.Reader):
    def test_leads_from_an_unknown_trace_to_its_cause(self):
        prefix = self.dir / "installed"
        self.run_program("cmake", "--install", harness.BUILD, "--prefix", prefix)
        self.follow("docs/tutorial.md", prefix)
        self.assertEqual(
            [(each["rule"], each["subject"]) for each in self.findings()],
            [("my_op.slow_gather", {"tid": "AIV_2"}), ("my_op.starved_core", {"tid": "AIC_2"})],
        )
        self.assertIn("The tiles of AIV_2", self.read_text("report.html"))
