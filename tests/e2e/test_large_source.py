"""One large source in little memory, and the shards of version 1.0."""

import json
import shutil
import unittest

import harness
import job_files
import toy
from harness import span

PADDING = " " * (32 << 20)  # a trace is narrowed only past this
MS = 1000


@unittest.skipIf(toy.IS_SANITIZED, "the sanitizers add memory of their own")
class Memory(job_files.TestCase):
    def setUp(self):
        super().setUp()
        self.run_program(harness.MODEL_KINETO, "--output", "t.json", "--intervals", 200_000)
        self.write("p.yaml", "extends: analyze\nemitters: [csv, json]\n")

    def analyze(self, *flags, limits=(), **options):
        self.as_user = ["prlimit", *limits] if limits else []
        return self.moeflow("run", "p.yaml", "t.json", "--jobs", 1, *flags, **options)

    def test_a_source_larger_than_the_cap_gives_the_same_results(self):
        self.analyze("--output-dir", "free")
        expected = toy.snapshot(self.dir / "free", ["run.json"])
        for flags in (["--memory", "20M"], []):
            self.analyze(*flags, limits=[f"--data={20 << 20}"])
            self.assertTrue(toy.snapshot(self.out, ["run.json"]) == expected, flags)

    def test_a_full_temporary_disk_is_a_clear_error(self):
        done = self.analyze("--memory", "20M", limits=["--fsize=300000"], expect=1)
        self.assertIn(f"cannot keep tables in temporary files in {self.scratch}", done.stderr)
        self.assertIn("hint: set TMPDIR", done.stderr)


def steps(step_count=40, lag_ms=0):
    """Steps of 300 ms with ten kernels, which start `lag_ms` after their launches."""
    host, device, flows = [], [], []
    for step in range(step_count):
        host.append(span(f"ProfilerStep#{step}", 300 * MS * step, 300 * MS, 9, 9, cat="user_annotation"))
        for number in range(10 * step, 10 * step + 10):
            at, args = 30 * MS * number + 10, {"correlation": number + 1}
            start = at + 20 + lag_ms * MS
            host.append(span("aten::mm", at - 5, 15, 9, 9, cat="cpu_op"))
            host.append(span("cudaLaunchKernel", at, 5, 9, 9, cat="cuda_runtime", args=args))
            device.append(span("gemm", start, 9 * MS + number, 0, 7, cat="kernel", args=args))
            flow = {"name": "ac2g", "cat": "ac2g", "id": number + 1}
            flows.append({"ph": "s", "ts": at, "pid": 9, "tid": 9, **flow})
            flows.append({"ph": "f", "bp": "e", "ts": start, "pid": 0, "tid": 7, **flow})
    return host + device + flows


class Window(harness.TestCase):
    def results(self, events, padding, *flags):
        self.write("t.json", f'{{"schemaVersion": 1, "traceEvents": {padding}{json.dumps(events)}}}')
        self.write("p.yaml", "extends: analyze\nemitters: [{use: csv, instances: false}, json]\n")
        self.moeflow("run", "p.yaml", "t.json", *flags)
        return toy.snapshot(self.out, ["run.json", "tables.moeflow"])

    def count_kept(self, events, *flags):
        """Checks that the results are those of a trace that is read whole."""
        expected = self.results(events, "", *flags)
        self.assertEqual(self.results(events, PADDING, *flags), expected)
        return int(self.moeflow("query", "t.json", *flags, "--sql", "SELECT count(*) FROM spans").stdout.split()[1])

    def test_only_the_steps_near_the_window_are_kept(self):
        self.assertLess(self.count_kept(steps(), "--window", "6.2s:6.4s"), 200)
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], "1240")

    def test_launches_far_before_the_window_are_kept(self):
        self.assertLess(self.count_kept(steps(lag_ms=700), "--window", "9s:9.4s"), 1240)

    def test_the_window_counts_from_a_first_start_that_comes_last(self):
        events = [*steps(), span("early", -3000 * MS, 1, 9, 10, cat="cpu_op")]
        self.assertLess(self.count_kept(events, "--window", "6.2s:6.4s"), 200)

    def test_begins_and_ends_or_a_choice_of_steps_keep_it_whole(self):
        pair = [{"name": "early", "ph": ph, "ts": ts * MS, "pid": 9, "tid": 10} for ph, ts in (("B", -3000), ("E", 0))]
        self.assertEqual(self.count_kept(steps() + pair, "--window", "6.2s:6.4s"), 1241)
        self.assertEqual(self.count_kept(steps(), "--window", "6.2s:6.4s", "--steps", 20), 1240)


class Instances(harness.TestCase):
    def test_a_flag_leaves_the_file_out_and_is_named_when_that_is_large(self):
        self.write_trace("t.json", [span("n" * 30000, at, 1) for at in range(1200)])
        self.write("p.yaml", "extends: analyze\nemitters: [csv]\n")
        self.assertIn("--no-instances", self.moeflow("run", "p.yaml", "t.json").stdout)
        self.write_trace("t.json", [span("n", 0, 1)])
        self.assertNotIn("--no-instances", self.moeflow("analyze", "t.json").stdout)
        self.assertTrue((self.out / "phase_instances.csv").exists())
        self.moeflow("analyze", "t.json", "--no-instances")
        self.assertFalse((self.out / "phase_instances.csv").exists())


class OldShards(harness.TestCase):
    """Version 1.0.0 made them: `analyze job --shard I/2` on the GPU job of job_files."""

    def test_their_tables_are_written_and_the_missing_analyses_named(self):
        shutil.copytree(harness.ROOT / "tests/e2e/shards-1.0.0", self.out / "partials")
        done = self.moeflow("reduce", self.out)
        self.assertEqual([row["rank"] for row in self.read_csv("sources.csv")], list("0123"))
        totals = [float(row["total_us"]) for row in self.read_csv("kernel_stats.csv") if row["name"] == "gemm"]
        self.assertEqual(totals, [40 * job_files.compute_us(rank) for rank in job_files.RANKS])
        self.assertEqual(len(self.read_csv("phase_instances.csv")), 4 * 80)
        named = self.findings("data.old_partials")[0]["subject"]["analyzers"].split(", ")
        self.assertIn("ranks", named)
        self.assertNotIn("wait-chain", named)
        self.assertIn("need the shards run again", done.stderr)
        ran = {each["name"] for each in self.run_json()["analyzers"] if each["status"] == "ran"}
        self.assertEqual(ran & set(named), set())
