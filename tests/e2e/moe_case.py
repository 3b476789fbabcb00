"""Small hand-written FusedDeepMoe traces, and edits of modelled ones."""

import json

import harness

CULPRIT_RULES = {
    "moe.late_rank",
    "moe.hot_expert",
    "moe.slow_core",
    "moe.slow_device",
    "moe.slow_sender",
}
PROCESS = "dispatch-gmm1 moe-process"
WAIT = "dispatch-gmm1 wait-moe-token"
# Without charts and reports, which take most of the time on a small trace.
LEAN_PIPELINE = """\
params:
  profile: {default: auto}
input: {use: auto, path: trace.json}
mappers: [{use: phase-map, profile: "${profile}"}, core-group]
analyzers: [union, overlap, bubble, fused-deep-moe]
emitters: [csv, json]
"""


def on_core(name, start, end, core=0, rank=0, core_type=0):
    return harness.span(name, start, end - start, rank, f"type{core_type}_core{core:03}")


class MoeCase(harness.TestCase):
    def diagnose(self, *paths_and_flags, **options):
        pipeline = self.write("lean.yaml", LEAN_PIPELINE)
        return self.moeflow("run", pipeline, *paths_and_flags, "--output-dir", self.out, **options)

    def diagnose_events(self, events, profile="fused-deep-moe", **other_keys):
        trace = self.write_trace("trace.json", events, **other_keys)
        return self.diagnose(trace, "--profile", profile)

    def diagnose_model(self, *flags):
        """Returns the model's truth."""
        trace, truth = self.model_moe("trace.json", *flags)
        self.diagnose(trace)
        return truth

    def keep_events(self, path, is_kept):
        trace = json.loads(path.read_bytes())
        trace["traceEvents"] = [e for e in trace["traceEvents"] if e["ph"] == "M" or is_kept(e)]
        path.write_text(json.dumps(trace))

    def column(self, table, value, *keys):
        """A column of numbers by its keys, or by its one key."""
        rows = self.read_csv(f"{table}.csv")
        name = lambda row: tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]]
        return {name(row): float(row[value]) for row in rows}

    def culprits(self):
        return [(f["rule"], f["subject"]) for f in self.findings() if f["rule"] in CULPRIT_RULES]

    def assert_culprits(self, causes):
        """The findings start with exactly these causes, in any order."""
        expected = [(cause["rule"], cause["subject"]) for cause in causes]
        self.assertCountEqual(self.culprits(), expected)
        for finding in self.findings()[: len(causes)]:
            self.assertIn(finding["rule"], CULPRIT_RULES)

    def assert_healthy(self):
        self.assertEqual(self.culprits(), [])
        self.assertEqual([f for f in self.findings() if f["severity"] in ("high", "medium")], [])
