"""The FusedDeepMoe findings, against the causes planted in modelled traces."""

import json
import os
import sys

import harness
from moe_case import PROCESS, MoeCase, on_core

CAUSES = [
    "late-rank,rank=1",
    "hot-expert,rank=2,expert=0",
    "slow-core,rank=3,unit=7",
    "slow-device,rank=0",
    "slow-sender,rank=1",
]
HOT = "--cause=hot-expert,rank=2,expert=1,cost=40%"


class Causes(MoeCase):
    def test_each_cause_is_named_with_its_cost_and_place(self):
        for cause in CAUSES:
            with self.subTest(cause):
                truth = self.diagnose_model("--loads=uneven", f"--cause={cause},cost=35%")
                self.assert_culprits(truth["causes"])
                finding = self.findings()[0]
                self.assertEqual((finding["severity"], finding["confidence"]), ("high", "high"))
                self.assertTrue(0.75 < finding["impact_us"] / truth["causes"][0]["cost_us"] < 1.25)
                self.assertIn("gain of a replay", str(finding["evidence"]))
                self.assertRegex(finding["location"], r"\.h:\d+$")
                self.assertEqual(self.read_json("diagnosis.json")["findings"][0]["rule"], finding["rule"])

    def test_variants_of_the_kernel(self):
        variants = ["--no-shared", "--experts=1", "--early-gmm2", "--cubes=20", "--groups=2"]
        for variant, cause in zip(variants, CAUSES[3:] + CAUSES[:3]):
            with self.subTest(variant):
                self.diagnose_model("--ranks=2", variant)
                self.assert_healthy()
                self.assertEqual([f["rule"] for f in self.findings()], ["moe.bound"])
                # With one expert per rank, sending has no label of its own.
                cause = CAUSES[1] if variant == "--experts=1" else cause
                self.assert_culprits(self.diagnose_model(variant, f"--cause={cause}")["causes"])

    def test_a_sender_that_no_label_shows_is_not_guessed(self):
        self.diagnose_model("--experts=1", "--cause=slow-sender,rank=1,cost=40%")
        [finding] = self.findings()
        self.assertEqual((finding["rule"], finding["subject"]), ("moe.bound", {"bound": "dispatch"}))
        self.assertIn("cannot show whether one sender is slow", finding["advice"])

    def test_a_hot_expert_among_empty_ones(self):
        # Its rank is also the only one on which every expert has tokens.
        flags = "--seed=1947764904 --cubes=20 --tokens=32 --loads=sparse --hidden=4096".split()
        truth = self.diagnose_model(*flags, "--cause=hot-expert,rank=1,expert=2,cost=15%")
        self.assert_culprits(truth["causes"])

    def test_a_small_delay_does_not_explain_a_large_lag(self):
        # Rank 1 starts 3 us late, and reaches the final wait 20 us after rank 0.
        events = []
        for rank, (counted, arrives, leaves) in enumerate([(8, 80, 103), (5, 97, 100)]):
            events.append(on_core("dispatch-gmm1 recv-count", 0, counted, rank=rank, core_type=1))
            events.append(on_core("gmm2-combine combine-wait-status", arrives, leaves, rank=rank, core_type=2))
        self.diagnose_events(events)
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["subject"], first["impact_us"]), ("moe.straggler", {"rank": 1}, 20))
        self.assertEqual(self.culprits(), [])

    def test_one_very_slow_core_is_one_cause(self):
        for experts in (1, 4):
            truth = self.diagnose_model(f"--experts={experts}", "--cause=slow-core,rank=1,factor=12")
            self.assert_culprits(truth["causes"])

    def test_two_causes_give_two_findings_with_the_larger_first(self):
        truth = self.diagnose_model(
            "--cause=late-rank,rank=0,cost=15%", "--cause=slow-core,rank=3,unit=2,cost=40%"
        )
        self.assert_culprits(truth["causes"])
        self.assertEqual(self.findings()[0]["rule"], "moe.slow_core")

    def test_a_cause_behind_a_larger_one_says_so(self):
        truth = self.diagnose_model(
            "--cause=hot-expert,rank=0,expert=1,alone=50%", "--cause=slow-device,rank=2,alone=20%"
        )
        self.assert_culprits(truth["causes"])
        self.assertIn("A larger cause runs beside it", json.dumps(self.findings()[1]))

    def test_thresholds_come_from_the_profile(self):
        trace, _ = self.model_moe("t.json", "--cause=late-rank,rank=1,cost=20%")
        profile = self.write("p.yaml", "extends: fused-deep-moe\ndiagnosis: {min_cost: 60%}\n")
        self.diagnose(trace, "--profile", profile)
        self.assert_healthy()

    def test_the_bound_follows_the_critical_path(self):
        for flags, bound, knob in [
            (["--tokens=16"], "cube", "GMM1_L1K"),
            (["--tokens=240", "--hidden=7168", "--width=1024", "--no-shared"], "dispatch", "top-k"),
        ]:
            with self.subTest(bound):
                self.diagnose_model("--ranks=2", *flags)
                [finding] = self.findings("moe.")
                self.assertEqual(finding["subject"], {"bound": bound})
                self.assertIn(knob, finding["advice"])

    def test_containers_alone_give_no_bound(self):
        self.diagnose_events([on_core("processing", 0, 100), on_core(PROCESS, 0, 10)])
        self.assertEqual(self.findings("moe.")[0]["subject"], {"bound": "unknown"})

    def test_a_core_with_one_more_tile_is_not_slow(self):
        self.diagnose_model("--ranks=1", "--experts=1", "--no-shared", "--width=3200")
        spread = self.column("core_spread", "max_us", "phase")["dispatch_gmm1_moe_process"]
        self.assertGreater(spread, 1.8 * self.column("core_spread", "p50_us", "phase")["dispatch_gmm1_moe_process"])
        self.assert_healthy()

    def test_part_of_the_sweep(self):
        sys.path.insert(0, str(harness.ROOT / "tests" / "bench"))
        self.addCleanup(sys.path.pop, 0)
        import moe_sweep

        outcomes = moe_sweep.sweep(range(1000, 1010), self.dir)
        self.assertEqual([outcome.explain() for outcome in outcomes if not outcome.is_exact], [])


class OneRank(MoeCase):
    def test_needs_no_peers_for_a_slow_core(self):
        truth = self.diagnose_model("--ranks=1", "--cause=slow-core,rank=0,unit=4")
        self.assert_culprits(truth["causes"])

    def test_a_hot_expert_is_less_sure(self):
        truth = self.diagnose_model("--ranks=1", "--cause=hot-expert,rank=0,expert=2,cost=50%")
        self.assert_culprits(truth["causes"])
        self.assertEqual(self.findings()[0]["confidence"], "medium")

    def test_a_victim_alone_names_no_culprit(self):
        trace, _ = self.model_moe("t.json", HOT)
        self.keep_events(trace, lambda event: event["pid"] == 0)
        self.diagnose(trace)
        self.assertEqual(self.culprits(), [])
        self.assertEqual(self.findings()[0]["rule"], "moe.untraced_rank")


class Launches(MoeCase):
    def test_traces_of_the_same_ranks_are_repeated_launches(self):
        traces = [
            self.model_moe(f"t{launch}.json", f"--launch={launch}", *causes)[0]
            for launch, causes in enumerate([[HOT], [HOT], []])
        ]
        self.diagnose(*traces)
        self.assertEqual(self.culprits(), [("moe.hot_expert", {"rank": 2, "expert": 1})])
        self.assertIn("in 2 of 3 launches", self.findings()[0]["title"])
        self.assertEqual([row["launch"] for row in self.read_csv("moe_causes.csv")], ["0", "1"])

    def test_traces_of_other_ranks_join_one_launch(self):
        halves = [self.model_moe(name, HOT)[0] for name in ("a.json", "b.json")]
        for half, trace in enumerate(halves):
            self.keep_events(trace, lambda event: event["pid"] // 2 == half)
        self.diagnose(*halves)
        self.assertEqual(self.column("launches", "ranks", "launch"), {"0": 4})
        self.assertEqual(self.culprits(), [("moe.hot_expert", {"rank": 2, "expert": 1})])

    def test_sglang_is_judged_per_launch_without_its_warm_up(self):
        flags = ["--format=sglang", "--launches=5", "--warmup=2", "--ranks=4", "--cubes=12"]
        for number, cause in enumerate(CAUSES):
            with self.subTest(cause):
                folder, truth = self.model_moe(f"run{number}", *flags, f"--cause={cause},first=3")
                self.diagnose(folder)
                self.assert_culprits(truth["causes"])
                self.assertIn("in 2 of 3 launches", self.findings()[0]["title"])
        folder, _ = self.model_moe("healthy", *flags)
        self.moeflow("analyze", folder, "--operator", "fused_deep_moe")
        self.assertEqual(self.run_json()["profile"], "sglang-fused-deep-moe")
        self.assert_healthy()

    def test_results_do_not_depend_on_the_job_count(self):
        folder, _ = self.model_moe("run", "--format=sglang", "--launches=2", "--cubes=8", HOT)
        results = []
        for jobs in (1, 3):
            self.diagnose(folder, "--jobs", jobs)
            results.append({p.name: p.read_bytes() for p in self.out.iterdir() if p.name != "run.json"})
        self.assertEqual(*results)


class MissingLabels(MoeCase):
    def diagnose_without(self, labels, *flags):
        trace, _ = self.model_moe("t.json", "--ranks=2", *flags)
        self.keep_events(trace, lambda event: not any(label in event["name"] for label in labels))
        self.diagnose(trace)
        [finding] = self.findings("data.missing_labels")
        self.assertIn(labels[0], finding["title"])

    def test_a_late_start_is_not_concluded_without_the_early_wait(self):
        self.diagnose_without(["recv-count"], "--cause=late-rank,rank=1,cost=40%")
        self.assertEqual(self.culprits(), [])

    def test_a_victim_is_not_blamed_for_its_unlabelled_wait(self):
        for labels in (["wait-moe-token"], ["wait-moe-token", "recv-token"]):
            with self.subTest(labels):
                self.diagnose_without(labels, "--cause=late-rank,rank=1,cost=40%")
                self.assertEqual(self.culprits(), [("moe.late_rank", {"rank": 1})])

    def test_the_partners_of_a_slow_core_are_not_blamed(self):
        self.diagnose_without(["wait-flag"], "--cause=slow-core,rank=1,unit=7,factor=3")
        self.assertEqual(self.culprits(), [("moe.slow_core", {"rank": 1, "core_group": "cube", "core_id": 7})])

    def test_no_rank_is_cleared_without_the_labels(self):
        self.diagnose_without(["moe-process"])
        self.assertIn("What was traced", self.findings("moe.bound")[0]["title"])

    def test_a_hot_expert_is_less_sure_without_the_final_wait(self):
        self.diagnose_without(["combine-wait-status"], "--cause=hot-expert,rank=1,expert=2")
        self.assertEqual(self.culprits(), [("moe.hot_expert", {"rank": 1, "expert": 2})])
        self.assertEqual(self.findings()[0]["confidence"], "medium")


class CollectorDamage(MoeCase):
    def data_rules(self):
        return {f["rule"] for f in self.findings("data.")} - {"data.missing_labels"}

    def test_other_data_becomes_findings(self):
        for other_data, rules in [
            ({"skipped_no_mapping": 0, "depth": 0}, set()),
            ({"skipped_no_mapping": 12}, {"data.point_map"}),
            ({"skipped_events": 3, "depth": 2}, {"data.point_map", "data.depth_filter"}),
            ({"unpaired_events": 4}, {"data.unpaired"}),
        ]:
            with self.subTest(other_data):
                self.diagnose_events([on_core(PROCESS, 0, 5)], otherData=other_data)
                self.assertEqual(self.data_rules(), rules)

    def test_a_lone_begin_is_an_overflow_only_in_a_full_buffer(self):
        lone = {"name": "processing", "ph": "B", "ts": 0, "pid": 0, "tid": "type0_core000"}
        for count, rules in [(511, {"data.buffer_overflow"}), (100, set())]:
            self.diagnose_events([*(on_core(PROCESS, i, i + 1) for i in range(count)), lone])
            self.assertEqual(self.data_rules(), rules | {"data.unpaired"})

    def test_the_rank_that_a_cut_leaves_in_part_is_not_blamed(self):
        trace, _ = self.model_moe("t.json", "--ranks=2")
        text = trace.read_bytes()
        for percent in range(60, 100, 5):
            with self.subTest(percent):
                self.diagnose(self.write("cut.json", text[: len(text) * percent // 100]))
                self.assertEqual(self.culprits(), [])
                self.assertIn("What was traced", self.findings("moe.bound")[0]["title"])

    def test_a_culprit_beyond_the_cut_is_said_to_be_untraced(self):
        trace, _ = self.model_moe("t.json", "--ranks=4", "--cause=hot-expert,rank=3,expert=0,cost=50%")
        text = trace.read_bytes()
        self.diagnose(self.write("cut.json", text[: len(text) * 30 // 100]))
        self.assertEqual(len(self.findings("moe.untraced_rank")), 1)

    def test_a_wrong_point_map_lowers_the_confidence(self):
        trace, _ = self.model_moe("t.json", HOT)
        trace.write_text(trace.read_text().replace('"skipped_no_mapping": 0', '"skipped_no_mapping": 9'))
        self.diagnose(trace)
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["confidence"]), ("moe.hot_expert", "medium"))


class Reports(MoeCase):
    def setUp(self):
        super().setUp()
        self.trace, _ = self.model_moe("t.json", "--ranks=3", HOT)

    def quoted(self, file):
        """Analyzes the trace with all of its points in `file`."""
        trace = json.loads(self.trace.read_bytes())
        for event in trace["traceEvents"]:
            event["args"].update(file=file, line=30)
        edited = self.write_json("edited.json", trace)
        done = self.moeflow("analyze", edited, "--source-root", self.dir / "src")
        return done.stderr, self.read_text("report.md") + self.read_text("llm_prompt.md")

    def test_everything_leads_with_the_culprit(self):
        done = self.moeflow("analyze", self.trace)
        title = "Expert 1 of rank 2 (global expert 7) is hot"
        self.assertIn(f"1. [high] {title}", done.stdout)
        self.assertEqual(self.read_json("diagnosis.json")["headline"], title)
        for name in ("report.md", "llm_prompt.md"):
            text = self.read_text(name)
            self.assertLess(text.index(title), text.index("Critical Path"))
        self.assertIn("Rank 2 (culprit)", self.read_text("report.html"))
        for chart in ("self_time", "core_heatmap", "expert_load"):
            self.assertEqual((self.out / f"{chart}.png").read_bytes()[:4], b"\x89PNG")

    def test_source_lines_are_quoted_from_inside_the_root(self):
        self.write("src/kernel/k.h", "".join(f"line_{n}();\r\n" for n in range(1, 60)))
        _, texts = self.quoted("/build/machine/kernel/k.h")
        self.assertEqual(texts.count(">   30  line_30();"), 2)
        self.assertIn("line_22()", texts)
        self.assertNotIn("line_21()", texts)

    def test_nothing_outside_the_root_is_quoted(self):
        outside = self.write("src-other/k.h", "outside\n" * 60)
        (self.dir / "src").mkdir()
        os.symlink(outside, self.dir / "src" / "link.h")
        for file in (str(outside), "../src-other/k.h", "link.h"):
            with self.subTest(file):
                warnings, texts = self.quoted(file)
                self.assertIn("is not quoted", warnings)
                self.assertNotIn("outside", texts)

    def test_a_missing_root_is_a_usage_error(self):
        done = self.moeflow("analyze", self.trace, "--source-root", "nowhere", expect=2)
        self.assertIn("nowhere", done.stderr)
