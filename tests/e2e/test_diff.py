"""`moeflow diff`, on made traces whose differences are known."""

import json
import os
import shutil
import zipfile

import ascend_model as ascend
import device_case as made
import harness
from device_case import ATTENTION, COMBINE, EXPERTS, Trace
from kernel_case import console_text, gpu_launch

GMM1 = "dispatch-gmm1 moe-process"


class Case(made.Case):
    def diff(self, before, after, *flags, **options):
        """As `moeflow diff`, without the reports."""
        lean = self.write("lean_diff.yaml", "extends: diff\nemitters: [csv, json]\n")
        sides = {"before.json": before, "after.json": after}
        paths = [self.save(side, name) if isinstance(side, Trace) else side for name, side in sides.items()]
        return self.moeflow("run", lean, *paths, *flags, **options)

    def line(self, key, metric):
        """Before, after and the kind of change."""
        (row,) = [r for r in self.read_csv("diff.csv") if (r["key"], r["metric"]) == (key, metric)]
        return float(row["before"]), float(row["after"]), row["change"]

    def save_runs(self, folder, pauses):
        for number, pause in enumerate(pauses):
            self.save(Trace().steps(1, layers=1, pause=pause), f"{folder}/run{number}.json")
        return folder


class KernelExports(Case):
    def compare(self, before, after, *flags, **options):
        texts = [console_text([gpu_launch(*launch) for launch in side]) for side in (before, after)]
        return self.diff(self.write("before.txt", texts[0]), self.write("after.txt", texts[1]), *flags, **options)

    def test_a_kernel_with_other_template_arguments_is_the_same_kernel(self):
        before, after = [("void gemm<64>(float *)", 100)], [("void gemm<128>(float *, int)", 120)]
        self.compare(before, after, "--fail-above=5%", expect=4)
        self.assertEqual(self.line("gemm", "kernel_us"), (100, 120, "up"))

    def test_forms_that_cannot_be_paired_are_new_and_gone(self):
        kept = ("void gemm<8>(float *)", 50)
        after = [kept, ("void gemm<32>(float *)", 60), ("void gemm<128>(float *)", 70)]
        self.compare([kept, ("void gemm<64>(float *)", 100)], after)
        self.assertEqual(self.line("void gemm<64>(float *)", "kernel_us"), (100, 0, "gone"))
        self.assertEqual(self.line("void gemm<32>(float *)", "kernel_us"), (0, 60, "new"))

    def test_a_finding_remains_when_its_kernel_moves_in_the_ranking(self):
        self.compare([("a", 110, 10, 10), ("b", 100, 10, 10)], [("a", 100, 10, 10), ("b", 110, 10, 10)])
        self.assertEqual(self.column("diff_findings.csv", "status"), ["remains", "remains"])


class InKernel(Case):
    def slow_down_gmm1(self, path, factor):
        """Stretches each core's time over its GMM1 tiles; what follows on the core moves along."""
        events = json.loads(path.read_text())["traceEvents"]
        cores = {}
        for event in events:
            if event["ph"] in "BE":
                cores.setdefault((event["pid"], event["tid"]), []).append(event)
        for own in cores.values():
            shift = begun = 0
            for event in sorted(own, key=lambda each: each["ts"]):
                if event["name"].startswith(GMM1):
                    shift += (factor - 1) * (event["ts"] - begun) * (event["ph"] == "E")
                    begun = event["ts"]
                event["ts"] = round(event["ts"] + shift, 3)
        return self.write_trace("slow.json", events)

    def test_a_slower_gmm1_comes_first(self):
        balanced, _ = self.model_moe("balanced.json", "--cubes", 4)
        self.diff(balanced, self.slow_down_gmm1(balanced, 1.5), "--fail-above", "5%", expect=4)
        self.assertEqual(self.read_header("diff.csv")[:7], "table,key,metric,before,after,delta,delta_pct".split(","))
        first = self.read_csv("diff.csv")[0]
        self.assertEqual((first["table"], first["key"]), ("self_time", "dispatch_gmm1_moe_process (cube)"))
        self.assertAlmostEqual(float(first["delta_pct"]), 50, delta=0.5)
        self.assertEqual(self.findings("diff.slower")[0]["subject"]["key"], first["key"])

    def test_work_comes_before_the_waits_that_it_causes(self):
        balanced, _ = self.model_moe("balanced.json", "--cubes", 4)
        slow, _ = self.model_moe("slow.json", "--cubes", 4, "--cause", "slow-device,rank=2,part=cubes")
        self.diff(balanced, slow)
        self.assertIn("gmm1", self.read_csv("diff.csv")[0]["key"])
        evidence = [item["text"] for item in self.findings("diff.slower")[0]["evidence"]]
        self.assertTrue(any(text.startswith("The work of rank 2 changed") for text in evidence), evidence)
        subject = {"rule": "moe.slow_device", "subject": "rank=2"}
        self.assertIn(subject, [finding["subject"] for finding in self.findings("diff.introduced")])
        self.diff(slow, balanced, "--fail-above", "0%")
        self.assertIn(subject, [finding["subject"] for finding in self.findings("diff.fixed")])
        self.assertEqual({finding["severity"] for finding in self.findings()}, {"info"})

    def test_two_healthy_runs_pass(self):
        runs = [self.model_moe(f"{seed}.json", "--cubes", 4, "--seed", seed)[0] for seed in (1, 2)]
        self.diff(*runs, "--fail-above", "5%")
        self.assertLessEqual({finding["severity"] for finding in self.findings()}, {"info", "low"})

    def test_more_tokens_are_a_changed_workload(self):
        runs = [self.model_moe(f"{n}", "--format=sglang", "--cubes=2", f"--tokens={n}")[0] for n in (40, 80)]
        self.diff(*runs)
        before, after, _ = self.line("tokens", "count")
        self.assertAlmostEqual(after / before, 2, delta=0.1)
        self.assertEqual(self.rules("diff.workload"), ["diff.workload_changed"])

    def test_launches_are_compared_one_to_one_without_the_warm_up(self):
        flags = ["--format", "sglang", "--ranks", 2, "--cubes", 2, "--launches"]
        self.diff(self.model_moe("a", *flags, 4)[0], self.model_moe("b", *flags, 9, "--warmup", 2)[0], "--fail-above=5%")
        self.assertEqual(self.column("diff_runs.csv", "units"), ["4", "7"])
        largest = self.read_csv("diff.csv")[0]
        self.assertLess(abs(float(largest["delta_pct"])), 20, largest)


class Device(Case):
    def test_the_change_is_split_per_step_whatever_the_counts(self):
        self.diff(Trace().steps(2), Trace().steps(5, slower={EXPERTS: 1.5, COMBINE: 0.5}, pause=10))
        self.assertEqual(self.line("step", "step_us"), (630, 745, "up"))
        rows = self.read_csv("diff.csv")
        self.assertEqual((rows[0]["key"], rows[0]["delta"], rows[0]["delta_pct"]), (EXPERTS, "150.0", "50.0"))
        stages = {r["key"]: float(r["delta"]) for r in rows if r["part"] == "stage" and r["change"] != "same"}
        self.assertEqual(stages, {"expert_matmul": 150, "combine": -45, "idle": 10})
        sizes = [abs(float(row["delta"])) for row in rows if row["metric"] != "count"]
        self.assertEqual(sizes, sorted(sizes, reverse=True))

    def test_what_is_new_and_what_is_gone(self):
        self.diff(Trace().steps(2), Trace().steps(2, slower={made.NORM: 0}, extra={"fused_norm": 2}))
        self.assertEqual(self.line("fused_norm", "total_us"), (0, 6, "new"))
        self.assertEqual(self.line(made.NORM, "total_us"), (15, 0, "gone"))
        self.assertEqual(self.line(made.NORM, "count"), (3, 0, "gone"))

    def test_the_files_of_ranks_are_one_run(self):
        for rank in range(3):
            self.save(Trace(rank).steps(2), f"a/{rank}.json")
            self.save(Trace(rank).steps(2, slower={EXPERTS if rank == 1 else COMBINE: 2}), f"b/{rank}.json")
        self.diff("a", "b")
        self.assertEqual(self.column("diff_runs.csv", "ranks"), ["3", "3"])
        self.assertEqual(self.line("rank 1", "compute_us"), (480, 780, "up"))
        self.assertEqual(self.line("rank 2", "exposed_comm_us"), (150, 240, "up"))

    def test_a_run_without_steps_is_one_step_or_a_whole_trace(self):
        self.diff(Trace().step(), Trace().steps(4))
        self.assertEqual(self.line("step", "step_us"), (630, 630, "same"))
        whole = Trace()
        for number in range(80):
            whole.kernel(EXPERTS if number < 50 else f"kernel_{number}", 1000 + 30 * number, 30)
        self.diff(whole, Trace().steps(4))
        self.assertEqual(self.line("trace", "wall_us"), (2400, 2520, "up"))

    def test_filters_narrow_both_sides(self):
        slow_start = Trace().step("ProfilerStep#0", pause=5000).steps(2)
        self.diff(Trace().steps(2), slow_start, "--fail-above=5%", expect=4)
        self.diff(Trace().steps(2), slow_start, "--fail-above=5%", "--steps=1-")


class Causes(Case):
    def train(self, loading_us):
        trace = Trace()
        for number in range(4):
            trace.host("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", trace.now, loading_us - 1)
            trace.step(f"ProfilerStep#{number}", pause=loading_us, graph=True)
        return trace

    def test_the_title_names_the_cause_and_not_idle_time(self):
        said = self.diff(self.train(2000), self.train(200)).stdout
        before, after, _ = self.line("data_loading", "path_us")
        self.assertAlmostEqual(before - after, 1800, delta=2)
        self.assertRegex(self.findings("diff.faster")[0]["title"], r"1.80 ms less for: data loading \(enumerate")
        self.assertIn("Most of the gain: data loading", said)
        deltas = [float(row["delta_us"]) for row in self.read_csv("diff.csv") if row["part"] == "cause"]
        self.assertAlmostEqual(sum(deltas), -1800, delta=0.01)

    def test_a_rare_stall_is_not_taken_for_noise(self):
        stalled = Trace().steps(4, graph=True)
        stalled.host("Python GC", stalled.now, 2999, cat="python_function")
        stalled.step("ProfilerStep#5", pause=3000, graph=True)
        self.diff(Trace().steps(5, graph=True), stalled)
        self.assertIn("more for: garbage collection", self.findings("diff.slower")[0]["title"])

    def test_a_slow_rank_is_not_taken_for_slow_communication(self):
        for side, slow_us in (("a", 100), ("b", 200)):
            for rank in range(4):
                trace, own_us = Trace(rank), slow_us if rank == 2 else 100
                for number in range(6):
                    start = 1000 + number * (slow_us + 20)
                    trace.host(f"ProfilerStep#{number}", start, slow_us + 20)
                    trace.kernel(EXPERTS, start + 1, own_us, call=trace.launch(start))
                    trace.kernel(made.ALL_REDUCE, start + 1 + own_us, slow_us + 19 - own_us, call=trace.launch(start + 1))
                self.save(trace, f"{side}/rank{rank}.json")
        self.diff("a", "b")
        self.assertRegex(self.findings("diff.slower")[0]["title"], r"100.0 us more for: compute \(expert_matmul\)")


class Setup(Case):
    def save_as(self, name, trace, device="NVIDIA H100 80GB HBM3", world_size=8):
        place = {"rank": trace.rank, "world_size": world_size}
        return self.write_trace(name, trace.events, distributedInfo=place, deviceProperties=[{"id": 0, "name": device}])

    def compare(self, **after):
        slower = Trace().steps(2, slower={EXPERTS: 2})
        return self.diff(self.save_as("a.json", Trace().steps(2)), self.save_as("b.json", slower, **after)).stdout

    def test_another_device_is_said_first(self):
        said = self.compare(device="NVIDIA A100-SXM4-80GB")
        self.assertRegex(said, "^The sides ran on different devices: NVIDIA H100.* before, NVIDIA A100.* after")
        self.assertEqual(self.rules("diff.")[0], "diff.device_changed")
        self.assertIn("diff.slower", self.rules("diff."))

    def test_another_world_size_is_said_first(self):
        self.assertRegex(self.compare(world_size=16), "^The jobs differ in world size: 8 ranks before, 16 after")
        self.assertEqual(self.rules("diff.")[0], "diff.ranks_changed")

    def test_two_ranks_of_one_job_have_one_setup(self):
        self.assertRegex(self.compare(), "^Step time")
        self.diff(Trace(0).steps(2), Trace(7).steps(2))
        self.assertEqual(self.rules("diff."), ["diff.no_change"])

    def test_another_batch_is_said_first(self):
        said = self.diff(Trace().decode(8).decode(8), Trace().decode(8).decode(32)).stdout
        self.assertRegex(said, "^The sides differ in batch: .*decode batch=8 before, .*decode batch=32 after")

    def test_the_batch_of_training_shows_in_its_shapes(self):
        def train(tokens):
            trace = Trace()
            shapes = {"Input Dims": [[tokens, 512], [512, 512]], "Input type": ["float", "float"], "External id": 1}
            trace.events.append(harness.span("aten::mm", 10, 5, made.HOST, made.HOST, cat="cpu_op", args=shapes))
            trace.kernel("gemm", 20, tokens, call=trace.launch(11), External_id=1)
            return trace

        said = self.diff(train(64), train(128)).stdout
        self.assertRegex(said, r"^The sides differ in batch or model size: aten::mm \[\[64, .* aten::mm \[\[128, ")
        self.assertEqual(self.rules("diff.")[0], "diff.workload_changed")
        self.assertRegex(self.diff(train(64), train(64)).stdout, "^Wall time")


class WithoutTimeline(Case):
    def kernel_details(self, name, duration_ns):
        kernels = [ascend.Kernel(f"mm{n}", "MatMul", 200_000 * n, duration_ns) for n in range(40)]
        return ascend.Profile([], kernels).write_csv(self.dir / name / "kernel_details.csv")

    def test_a_timeline_against_a_folder_of_kernels(self):
        self.moeflow("kernels", self.kernel_details("b", 120_000), "--output-dir", "stored")
        self.diff(self.kernel_details("a", 100_000), "stored", "--fail-above=5%", expect=4)
        self.assertEqual(self.line("MatMul", "kernel_us"), (100, 120, "up"))
        self.assertEqual(self.rules("diff."), ["diff.slower", "diff.durations_only"])

    def test_rounded_start_times_invent_no_gain(self):
        rounded = self.kernel_details("b", 100_000)
        header, *rows = [line.split(",") for line in rounded.read_text().splitlines()]
        rows = [[*row[:-2], f"{float(row[-2]):.5E}", row[-1]] for row in rows]
        rounded.write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
        self.diff(self.kernel_details("a", 100_000), rounded)
        self.assertCountEqual(self.rules("diff."), ["diff.durations_only", "diff.no_change"])
        self.assertEqual(len(self.findings("data.coarse_times")), 1)

    def test_stored_step_times(self):
        header = "Step,Computing,Communication(Not Overlapped),Free\n"
        before = self.write("a/step_trace_time.csv", header + "1,600,300,100\n")
        after = self.write("b/step_trace_time.csv", header + "1,600,300,290\n2,600,300,310\n")
        self.diff(before, after, "--fail-above=10%", expect=4)
        self.assertEqual(self.line("step", "step_us"), (1000, 1200, "up"))
        self.assertEqual(self.findings("diff.slower")[0]["subject"]["key"], "Free")

    def test_scheduler_traces_by_the_wait_of_each_thread_name(self):
        def trace(tid, wait_ms):
            switch = "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=R ==> next_comm=%s next_pid=%d next_prio=120"
            threads = [("hog", 5), ("python", tid)]
            lines = [
                f" x-{threads[i % 2][1]} [000] d..2 {10 + ms / 1000:.6f}: " + switch % (*threads[i % 2], *threads[1 - i % 2])
                for i, ms in enumerate([0, 100, 100 + wait_ms, 500])
            ]
            return self.write(f"{tid}.trace", "\n".join(["# tracer: nop", *lines, ""]))

        self.assertIn("not checked", self.diff(trace(7, 50), trace(8, 200), "--fail-above=5%").stderr)
        self.assertEqual(self.line("python", "wait_us"), (100_000, 400_000, "up"))


class Workload(Case):
    def serve(self, batches, factor=1):
        """A step takes 510 us, and 3 us of attention for each request."""
        trace = Trace()
        for batch in batches:
            trace.decode(batch, slower={ATTENTION: batch / 40 * factor})
        return trace

    def test_larger_batches_are_no_slowdown(self):
        self.diff(self.serve([10, 10, 10, 90]), self.serve([10, 90, 90, 200]), "--fail-above", "1%")
        self.assertEqual(self.line("step", "step_us"), (600, 600, "same"))
        self.assertEqual(self.line("decode batch=200", "step_us"), (0, 1110, "new"))
        (finding,) = self.findings("diff.workload_changed")
        self.assertIn("+202.5 us is workload", finding["evidence"][1]["text"])

    def test_smaller_batches_hide_no_slowdown(self):
        self.diff(self.serve([10, 90, 90, 90]), self.serve([10, 10, 10, 90], 1.5), "--fail-above=5%", expect=4)
        self.assertEqual(self.line("step", "step_us"), (720, 825, "up"))
        self.assertEqual(self.line("attention", "own_us"), (210, 315, "up"))

    def test_without_an_equal_batch_the_speed_is_unknown(self):
        done = self.diff(self.serve([10, 10]), self.serve([90, 90]), "--fail-above", "5%")
        self.assertIn("--fail-above was not checked", done.stderr)
        self.assertEqual(self.rules("diff.")[0], "diff.workload_changed")
        self.assertEqual({row["change"] for row in self.read_csv("diff.csv")}, {"new", "gone"})


class Repeats(Case):
    def test_one_difference_is_noise_among_scattered_runs_and_change_among_steady_ones(self):
        self.diff(self.save_runs("a", [70, 100, 130]), self.save_runs("b", [80, 110, 140]))
        self.assertEqual(self.line("step", "step_us"), (330, 340, "noise"))
        # t(0.975, 4) = 2.776, and the standard error is 30 * sqrt(2 / 3).
        self.assertAlmostEqual(self.by("diff.csv", "metric", "noise")["step_us"], 68.0, delta=0.05)
        self.assertEqual(self.rules("diff."), ["diff.no_change"])
        self.diff(self.save_runs("a", [99, 100, 101]), self.save_runs("b", [109, 110, 111]))
        self.assertEqual(self.line("step", "step_us"), (330, 340, "up"))
        self.assertEqual(self.findings("diff.slower")[0]["confidence"], "high")

    def test_one_disturbed_run_neither_fails_the_gate_nor_hides_a_change(self):
        before = self.save_runs("a", [100, 101, 102, 103])
        self.diff(before, self.save_runs("b", [100, 101, 102, 900]), "--fail-above=5%")
        self.diff(before, self.save_runs("b", [150, 151, 152, 900]))
        self.assertEqual(self.line("step", "step_us"), (331.5, 381.5, "up"))

    def test_runs_may_be_result_folders_or_flags(self):
        self.save_runs("a", [10, 20])
        self.diff("a", "a/run0.json", "--also-after", "a/run1.json")
        expected = self.read_text("diff.csv")
        self.assertEqual(self.column("diff_runs.csv", "side"), ["before", "before", "after", "after"])
        self.analyze("a", "--output-dir", "both")
        for number in range(2):
            self.analyze(f"a/run{number}.json", "--output-dir", f"each/{number}")
        shutil.rmtree(self.dir / "a")
        self.diff("both", "each")
        self.assertEqual(self.read_text("diff.csv"), expected)


class FoldersOfRuns(Case):
    def test_no_run_is_said_to_be_left_out_but_a_broken_one_is(self):
        self.assertEqual(self.diff(self.save_runs("a", [10, 20, 30]), "a").stderr, "")
        self.write("a/run3.json", '{"traceEvents": [}')
        self.assertRegex(self.diff("a", "a/run0.json", expect=3).stderr, r"\Awarning: \S*run3.json is left out.*\n\Z")

    def test_the_capture_of_a_graph_is_no_run(self):
        self.save(Trace().steps(1, pause=9000), "a/capture_traces/graph_capture_rank_0.json")
        self.save(Trace().steps(2), "a/run.json")
        self.diff("a", "a/run.json")
        self.assertEqual(self.column("diff_runs.csv", "mean_us", float), [630, 630])

    def test_in_an_archive_and_under_names_that_are_not_utf8(self):
        self.save_runs("a", [10, 20])
        with zipfile.ZipFile(self.dir / "a.zip", "w") as archive:
            for name in ("run0.json", "run1.json"):
                archive.write(self.dir / "a" / name, name)
        os.rename(self.dir / "a/run0.json", os.fsencode(self.dir) + b"/a/\xd4\xcb.json")
        self.diff("a.zip", "a")
        self.assertEqual(sorted(self.column("diff_runs.csv", "mean_us", float)), [240, 240, 250, 250])
        self.assertRegex(self.column("diff_runs.csv", "path")[0], "a.zip/run0.json$")


class Gate(Case):
    def test_exactly_the_limit_passes_and_the_results_are_written_either_way(self):
        sides = Trace().steps(1, pause=370), Trace().steps(1, pause=420)
        self.diff(*sides, "--fail-above", "5%")
        shutil.rmtree(self.out)
        self.assertIn("grew by 5.00%", self.diff(*sides, "--fail-above", "0.049", expect=4).stderr)
        self.assertEqual(self.line("step", "step_us"), (1000, 1050, "up"))

    def test_wrong_flags_are_usage_errors(self):
        for flag in ("--fail-above=5", "--fail-above=-1%", "--fail-above=much", "--steps=x", "--profile=none"):
            with self.subTest(flag):
                done = self.diff(Trace().step(), Trace().step(), flag, expect=2)
                self.assertIn(flag.split("=")[1], done.stderr)
        self.assertIn("after is missing", self.moeflow("diff", "before.json", expect=2).stderr)


class BadInput(Case):
    def test_different_kinds(self):
        kernel_trace, _ = self.model_moe("moe.json", "--ranks", 1, "--cubes", 1)
        error = self.diff(Trace().step(), kernel_trace, expect=1).stderr
        self.assertRegex(error, "different kinds: .*before.json is a GPU trace, and .*moe.json is a trace of")
        self.assertFalse((self.out / "diff.csv").exists())

    def test_nothing_in_common(self):
        other = Trace()
        other.kernel("unrelated", 5, 5)
        self.assertIn("nothing in common", self.diff(Trace().step(), other, expect=1).stderr)
        traces = [self.write_trace(f"{name}.json", [harness.span(name, 0, 5)]) for name in "ab"]
        self.assertIn("nothing in common", self.diff(*traces, expect=1).stderr)

    def test_an_unreadable_side_fails_and_leaves_the_earlier_result(self):
        self.diff(Trace().step(), Trace().step())
        earlier = self.read_text("diff.csv")
        error = self.diff("before.json", self.write("broken.json", "no trace"), expect=1).stderr
        self.assertIn("broken.json:1", error)
        self.assertEqual(self.read_text("diff.csv"), earlier)

    def test_a_broken_rank_is_named_and_the_rest_is_compared(self):
        self.save(Trace().step(), "job/rank0.json")
        self.write("job/rank1.json", "")
        self.diff(Trace().step(), "job", expect=3)
        self.assertIn("rank1.json", self.findings("data.source_failed")[0]["title"])
        self.assertEqual(self.rules("diff."), ["diff.no_change"])

    def test_a_result_folder_is_neither_overwritten_nor_narrowed(self):
        self.analyze(Trace().steps(2))
        stored = (self.out / "tables.moeflow").read_bytes()
        self.diff("output", "trace.json", expect=(1, 2))
        self.assertEqual((self.out / "tables.moeflow").read_bytes(), stored)
        done = self.diff("output", "trace.json", "--steps=1", "--output-dir=other", expect=1)
        self.assertIn("--steps cannot narrow", done.stderr)


class Report(Case):
    def charted(self, table, columns):
        lines = self.moeflow("query", "output", "--sql", f"SELECT {columns} FROM {table}").stdout.splitlines()
        return [line.rsplit(",", 1) for line in lines[1:]]

    def test_the_picture_stacks_up_to_each_side(self):
        self.diff(Trace().steps(2), Trace().steps(2, slower={EXPERTS: 1.5}))
        parts = self.charted("diff_sides", "side, time_us")
        sums = {side: sum(float(time) for each, time in parts if each == side) for side in ("before", "after")}
        self.assertEqual(sums, {"before": 630, "after": 780})

    def test_the_chart_shows_a_regression_that_lies_in_waits(self):
        balanced, _ = self.model_moe("balanced.json", "--cubes", 4)
        late, _ = self.model_moe("late.json", "--cubes", 4, "--cause", "late-rank,rank=1")
        self.diff(balanced, late)
        before, after, _ = self.line("launch", "wall_us")
        whole, largest, *_ = [float(size) for _, size in self.charted("diff_chart", "name, effect_us")]
        self.assertAlmostEqual(whole, after - before, places=3)
        self.assertGreater(largest, whole / 2)

    def test_names_stay_text_in_both_languages(self):
        names = ["</script>", "=cmd()", "a|b", "专家"]
        before = self.save(Trace().steps(2), "before.json")
        after = self.save(Trace().steps(2, extra=dict.fromkeys(names, 30)), "after.json")
        self.assertIn("Step time: 630.0 us before, 990.0 us after (+57.1%).", self.moeflow("diff", before, after).stdout)
        new = {row["key"] for row in self.read_csv("diff.csv") if row["change"] == "new"}
        self.assertLessEqual({"</script>", "'=cmd()", "a|b", "专家"}, new)
        report = self.read_text("report.md")
        self.assertIn("## New\n", report)
        self.assertNotIn("## Gone\n", report)
        self.assertIn("a\\|b", report)
        page = self.read_text("report.html")
        self.assertEqual(page.count("</script>"), page.count("<script"))
        self.assertIn("增加", self.moeflow("diff", before, after, "--lang", "zh").stdout)
