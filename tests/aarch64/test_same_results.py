"""aarch64 and this machine write the same bytes, and read each other's partials."""

import harness
import toy

NATIVE = harness.ROOT / "build"
PIPELINE = """\
input: {use: chrome, path: traces}
mappers: [phase-map, core-group]
analyzers: [union, overlap, bubble]
emitters: [csv, json]
"""


class SameResults(harness.TestCase):
    def test_a_run_that_both_machines_share(self):
        self.write("p.yaml", PIPELINE)
        model = [NATIVE / "models" / "model-moe", "--ranks", 2, "--cubes", 4, "--dialect", "rich"]
        self.run_program(*model, "--output", "traces/a.json")
        self.run_program(*model, "--output", "traces/b.json.gz", "--launch", 1)
        native = [NATIVE / "bin" / "moeflow"]
        emulated = [*toy.EMULATOR, harness.MOEFLOW]
        self.run_program(*native, "run", "p.yaml", "--output-dir", "native")
        expected = toy.snapshot(self.dir / "native", but=["run.json"])
        self.assertIn("phase_summary.csv", expected)
        self.run_program(*native, "run", "p.yaml", "--shard", "0/2")
        self.run_program(*emulated, "run", "p.yaml", "--shard", "1/2")
        for reducer in (emulated, native):
            self.run_program(*reducer, "reduce", "output")
            self.assertEqual(toy.snapshot(self.out, but=["run.json", "partials"]), expected)
