"""Steps and layers, marked and inferred, and the flags that narrow a timeline."""

import device_case as made
import harness
from device_case import ATTENTION, EXPERTS, Trace


class Marked(made.Case):
    def test_a_step_owns_what_it_launched_however_late_that_runs(self):
        trace = Trace()
        trace.host("ProfilerStep#4", 100, 50)
        trace.host("ProfilerStep#5", 150, 50)
        trace.kernel("gemm", 110, 200, call=trace.launch(105))
        trace.kernel("gemm", 310, 100, call=trace.launch(140))
        trace.kernel("gemm", 420, 30, call=trace.launch(160))
        self.analyze(trace)
        self.assertEqual(self.by("steps.csv", "step", "compute_us"), {"4": 300, "5": 30})
        self.assertEqual(self.by("steps.csv", "step", "step_us"), {"4": 310, "5": 40})
        self.assertEqual(self.findings("device.inferred_steps"), [])

    def test_each_device_has_the_steps_in_which_it_works(self):
        trace = Trace()
        for number in range(6):
            trace.host(f"ProfilerStep#{number}", 100 * number, 100)
            call = trace.launch(100 * number + 5)
            trace.kernel("gemm", 100 * number + 10, 50, call=call, device=number % 3)
        self.analyze(trace)
        steps = sorted((row["device"], row["step"]) for row in self.read_csv("steps.csv"))
        self.assertEqual(["".join(pair) for pair in steps], ["00", "03", "11", "14", "22", "25"])

    def test_two_matmuls_in_each_of_two_layers_are_two_layers(self):
        trace = Trace()
        names = [ATTENTION, "a", "b", EXPERTS, "c", EXPERTS] * 2
        for place, name in enumerate(names):
            trace.kernel(name, 10 * place + 1, 10)
        trace.host("ProfilerStep#1", 0, 200)
        self.analyze(trace)
        self.assertEqual(self.column("steps.csv", "layers"), ["2"])

    def test_work_from_before_the_trace_is_not_idle_time(self):
        trace = Trace()
        trace.host("ProfilerStep#1", 100, 50)
        trace.kernel("gemm", 9000, 200, call=trace.launch(105))
        self.analyze(trace)
        self.assertEqual(self.by("steps.csv", "step", "idle_us"), {"1": 0})

    def test_the_spread_and_the_slow_step_are_reported(self):
        trace = Trace()
        for number in range(11):
            trace.step(f"ProfilerStep#{number}", pause=1000 * (number == 6))
        self.analyze(trace)
        (summary,) = self.read_csv("step_summary.csv")
        figures = [summary[column] for column in ("steps", "p50_us", "p99_us", "max_us")]
        self.assertEqual(figures, ["11", "630.0", "1530.0", "1630.0"])
        (finding,) = self.findings("device.slow_step")
        self.assertEqual((finding["subject"], finding["impact_us"]), ({"step": 6}, 1000))
        self.assertIn("idle 1.00 ms longer", finding["evidence"][0]["text"])
        self.assertTrue(finding["next_command"].endswith("trace.json --steps 6"))

    def test_a_warm_up_explains_the_idle_time_only_where_the_other_steps_have_little(self):
        for usual_pause, explains in ((0, "idle"), (900, None)):
            trace = Trace()
            start = trace.now
            trace.step(layers=1).step(layers=2, pause=9000)
            trace.host("ProfilerStep#3", start, trace.now - start)
            for number in range(4, 12):
                trace.step(f"ProfilerStep#{number}", pause=usual_pause)
            self.analyze(trace)
            (slow,) = self.findings("device.slow_step")
            self.assertTrue(slow["next_command"].endswith("--steps 4-11"))
            self.assertEqual(slow.get("explains"), explains)

    def test_prefill_is_set_against_decode_and_is_no_slow_step(self):
        trace = Trace().prefill(512, slower={ATTENTION: 11})
        for _ in range(6):
            trace.decode(63)
        self.analyze(trace)
        self.assertEqual(self.by("step_summary.csv", "mode", "p50_us"), {"prefill": 1830, "decode": 630})
        self.assertEqual(self.by("step_summary.csv", "mode", "tokens_per_s")["decode"], 100_000)
        attention = {r["mode"]: r["own_us"] for r in self.read_csv("step_stages.csv") if r["stage"] == "attention"}
        self.assertEqual(attention, {"prefill": "1320.0", "decode": "120.0"})
        self.assertEqual(self.findings("device.slow_step"), [])


class Inferred(made.Case):
    def assert_steps(self, origin, count, layers):
        rows = [(r["origin"], r["layers"], float(r["compute_us"])) for r in self.read_csv("steps.csv")]
        self.assertEqual(rows, [(origin, str(layers), 30 + 150 * layers)] * count)
        self.assertEqual(self.rules("device.inferred"), ["device.inferred_steps"])

    def test_from_graph_launches(self):
        trace = Trace()
        for _ in range(4):
            trace.step(graph=True, layers=5, pause=20)
        self.analyze(trace)
        self.assert_steps("graph_launches", 4, 5)

    def test_from_the_repeating_sequence(self):
        for count, layers, pause in [(2, 6, 0), (7, 2, 0), (5, 4, 300)]:
            with self.subTest(count=count, layers=layers):
                trace = Trace()
                for _ in range(count):
                    trace.step(layers=layers, pause=pause)
                self.analyze(trace)
                self.assert_steps("repetition", count, layers)

    def test_from_pauses_when_only_layers_repeat(self):
        trace = Trace()
        for _ in range(4):
            trace.step(layers=3, pause=500, slower=dict.fromkeys([*made.FIRST, *made.LAST], 0))
        self.analyze(trace)
        self.assertEqual(self.column("steps.csv", "compute_us", float), [450] * 4)

    def test_the_layers_of_one_pass_are_no_steps(self):
        self.analyze(Trace().step(layers=8, slower={EXPERTS: 2}))
        (step,) = self.read_csv("steps.csv")
        self.assertEqual((step["step"], step["layers"]), ("", "8"))
        layers = [(r["layer"], r["p50_us"], r["expert_us"], r["exposed_comm_us"]) for r in self.read_csv("layers.csv")]
        self.assertEqual(layers, [(str(layer), "300.0", "200.0", "50.0") for layer in range(8)])
        self.assertEqual(self.findings("device.inferred_steps"), [])


class Filters(made.Case):
    def assert_kept(self, kernels, span_us):
        (row,) = self.read_csv("device_breakdown.csv")
        self.assertEqual((int(row["tasks"]), int(row["span_ns"])), (kernels, span_us * 1000))
        self.assertEqual(sum(self.column("phase_summary.csv", "count", int)), kernels)
        self.assertEqual(self.rules("data.narrowed"), ["data.narrowed"])

    def test_steps_that_are_left_out_are_not_idle_time(self):
        self.analyze(Trace().steps(5), "--steps", "1,3-4")
        self.assertEqual(self.column("steps.csv", "step"), ["1", "3", "4"])
        self.assert_kept(60, 3 * 630)
        self.assertEqual(self.column("triage.csv", "free_us", float), [0])

    def test_a_window_counts_from_the_start_of_the_trace(self):
        self.analyze(Trace().steps(5), "--window", "630us:1.26ms")
        self.assertEqual(self.column("steps.csv", "step"), ["2"])
        self.assert_kept(20, 630)

    def test_only_keeps_one_mode(self):
        trace = Trace().prefill(99, layers=1).decode(4).decode(4)
        self.analyze(trace, "--only", "prefill")
        self.assert_kept(8, 230)
        self.analyze(trace, "--only=decode")
        self.assert_kept(40, 1260)

    def test_rank_keeps_its_file(self):
        for rank in range(3):
            self.save(Trace(rank).steps(rank + 1), f"job/{rank}.json")
        self.analyze("job", "--rank", 1)
        self.assertEqual(self.column("device_breakdown.csv", "rank"), ["1"])
        self.assert_kept(40, 1260)

    def test_they_narrow_a_trace_from_inside_a_kernel(self):
        size = ["--ranks", 3, "--cubes", 2]
        trace, _ = self.model_moe("moe.json", *size)
        self.analyze(trace, "--rank", "0,2")
        self.assertEqual(set(self.column("self_time.csv", "rank")), {"0", "2"})
        folder, _ = self.model_moe("sglang", *size, "--format", "sglang", "--launches", 4)
        self.analyze(folder, "--steps", "1-2")
        self.assertEqual(self.column("launches.csv", "launch_id"), ["1", "2"])

    def test_they_narrow_a_trace_of_the_host_alone(self):
        spans = [("ProfilerStep#1", 0, 10), ("a", 1, 2), ("ProfilerStep#2", 10, 10), ("b", 11, 2)]
        self.analyze(self.write_trace("host.json", [harness.span(*each) for each in spans]), "--steps", 2)
        self.assertEqual(set(self.column("name_summary.csv", "name")), {"ProfilerStep#2", "b"})

    def test_an_empty_selection_says_what_there_is(self):
        trace = Trace(rank=2).steps(3)
        cases = {"--steps=9": "steps: 1-3", "--rank=0": "ranks: 2", "--only=decode": "modes: none"}
        for flag, choices in (cases | {"--window=1s:": "length: 1.89 ms"}).items():
            with self.subTest(flag):
                error = self.analyze(trace, flag, expect=1).stderr
                self.assertIn("leaves nothing to analyze", error)
                self.assertIn(choices, error)

    def test_a_wrong_value_is_a_usage_error(self):
        for flag in ("--steps=5-2", "--rank=x", "--window=3ms:1ms", "--window=7", "--only=train"):
            with self.subTest(flag):
                self.assertIn(flag.split("=")[0], self.analyze(Trace().step(), flag, expect=2).stderr)
