"""Self time, shares, bubbles and outliers, against worked examples and a counting oracle."""

import collections
import random

import harness
from moe_case import PROCESS, WAIT, MoeCase, on_core

PROCESS_PHASE = "dispatch_gmm1_moe_process"
WAIT_PHASE = "dispatch_gmm1_wait_moe_token"


class SelfTime(MoeCase):
    def test_nested_time_counts_once(self):
        self.diagnose_events([on_core(PROCESS, 0, 40), on_core(WAIT, 0, 30)])
        self.assertEqual(
            self.read_text("self_time.csv").splitlines(),
            [
                "rank,core_group,phase,count,total_us,self_us",
                f"0,cube,{PROCESS_PHASE},1,40.0,10.0",
                f"0,cube,{WAIT_PHASE},1,30.0,30.0",
            ],
        )

    def test_the_profile_nests_spans_with_equal_times(self):
        events = [on_core(name, 0, 8) for name in (WAIT, "dispatch-gmm1 aic", PROCESS)]
        for order in (events, events[::-1]):
            self.diagnose_events(order)
            times = self.column("self_time", "self_us", "phase")
            self.assertEqual(times, {"dispatch_gmm1_aic": 0, PROCESS_PHASE: 0, WAIT_PHASE: 8})

    def test_matches_a_count_of_instants_where_spans_cross(self):
        rng = random.Random(5)
        events, expected = [], collections.Counter()
        for tid in range(30):
            starts = rng.sample(range(60), rng.randint(1, 12))
            spans = [(start, start + rng.randint(0, 25), rng.choice("abcd")) for start in starts]
            events += [harness.span(name, start, end - start, tid=tid) for start, end, name in spans]
            for instant in range(90):
                if running := [span for span in spans if span[0] <= instant < span[1]]:
                    expected[max(running)[2]] += 1
        self.diagnose_events(events, "generic")
        self.assertEqual(self.column("self_time", "self_us", "phase"), expected)
        self.assertAlmostEqual(sum(self.column("category_shares", "share", "category").values()), 1)

    def test_waits_taken_in_turn_are_a_small_share(self):
        events = []
        for core in range(5):
            events += [on_core(PROCESS, 0, 50, core), on_core(WAIT, 10 * core, 10 * core + 10, core)]
        self.diagnose_events(events)
        self.assertEqual(self.column("category_summary", "ratio_to_total_wall", "category")["wait"], 1)
        shares = self.column("category_shares", "share", "category")
        self.assertEqual(shares, {"compute": 0.8, "wait": 0.2})
        self.assert_healthy()

    def test_no_other_core_or_wrapper_masks_a_bubble(self):
        events = []
        for core, start in enumerate((0, 30)):
            events += [on_core(name, 0, 60, core) for name in ("dispatch-gmm1", "dispatch-gmm1 aic")]
            events.append(on_core(PROCESS, start, start + 30, core))
        self.diagnose_events(events)
        self.assertEqual(self.column("bubble_summary", "bubble_us", "parent_phase"), {"dispatch_gmm1": 0})
        self.assertEqual(self.column("core_time", "bubble_us", "core_id"), {"0": 30, "1": 30})
        self.assertEqual(self.read_csv("core_time.csv")[0]["max_gap_in"], "dispatch_gmm1_aic")

    def test_time_between_spans_is_idle(self):
        self.diagnose_events([on_core(PROCESS, 5, 10), on_core(PROCESS, 20, 25)])
        shares = self.column("category_shares", "share", "category")
        self.assertEqual(shares, {"compute": 0.5, "idle": 0.5})

    def test_ranks_that_drift_apart_do_not_overlap(self):
        events = []
        for rank, switch in enumerate((70, 10)):
            events += [on_core("dispatch-gmm1", 0, switch, rank=rank)]
            events += [on_core("gmm2-combine", switch, 90, rank=rank)]
        self.diagnose_events(events)
        self.assertEqual(float(self.read_csv("overlap_summary.csv")[0]["overlap_us"]), 60)
        self.assertEqual(self.column("rank_overlap", "overlap_us", "rank"), {"0": 0, "1": 0})

    def test_overlap_is_missing_only_where_the_hardware_allows_it(self):
        def highlights(second_name, second_type):
            events = [on_core("gemm", 0, 30), on_core(second_name, 30, 50, core_type=second_type)]
            self.moeflow("analyze", self.write_trace("t.json", events), "--output-dir", self.out)
            return self.read_text("statistical_summary.md")

        self.assertIn("they share 0 ns of a possible 20.0 us", highlights("softmax", 1))
        self.assertIn("overlap is missing", highlights("allreduce", 0))
        self.assertNotIn("overlap is missing", highlights("softmax", 0))
        self.assertNotIn("overlap is missing", highlights("wait", 1))

    def test_the_stages_of_a_device_are_not_paired_in_the_highlights(self):
        kernels = [harness.span(name, 10 * i + 1, 10, cat="kernel") for i, name in enumerate(["gemm", "ncclAllReduce"])]
        self.moeflow("analyze", self.write_trace("t.json", kernels), "--output-dir", self.out)
        self.assertNotIn("overlap is missing", self.read_text("statistical_summary.md"))

    def test_hidden_communication_is_not_the_main_phase_of_a_device(self):
        kernels = [("ncclAllReduce", 1, 50, 1), ("gemm", 1, 30, 2), ("rms_norm", 31, 20, 2)]
        trace = self.write_trace("t.json", [harness.span(*k[:3], tid=k[3], cat="kernel") for k in kernels])
        self.moeflow("analyze", trace, "--output-dir", self.out)
        self.assertEqual(self.read_json("diagnosis.json")["bottleneck_phase"]["phase"], "dense_matmul")
        self.assertIn("Raw names to look at, in dense_matmul", self.read_text("statistical_summary.md"))

    def test_without_phases_the_phase_map_is_suggested(self):
        pipeline = self.write("p.yaml", "input: {use: chrome}\nanalyzers: [union]")
        self.assertIn('add the "phase-map" mapper', self.moeflow("check", pipeline, expect=2).stderr)

    def test_percentiles_and_outliers_among_cores_and_ranks(self):
        events = [
            on_core(PROCESS, 0, 90 if (rank, core) == (1, 4) else 60 if rank == 3 else 20 + core, core, rank)
            for rank in range(5)
            for core in range(11)
        ]
        self.diagnose_events(events)
        spread = self.read_csv("core_spread.csv")[0]
        self.assertEqual(
            [spread[key] for key in ("p50_us", "p90_us", "max_us", "max_core_id")],
            ["25.0", "29.0", "30.0", "10"],
        )
        outliers = self.column("outliers", "self_us", "among", "rank", "core_id")
        self.assertEqual(outliers[("cores", "1", "4")], 90)
        self.assertEqual(outliers[("ranks", "3", "")], 60)
        self.assertFalse({"0", "2", "4"} & {rank for _, rank, _ in outliers})


class Facts(MoeCase):
    def test_a_smaller_wait_is_not_the_main_phase(self):
        self.diagnose_events([on_core(PROCESS, 0, 52), on_core(WAIT, 52, 100)])
        diagnosis = self.read_json("diagnosis.json")
        self.assertEqual(diagnosis["bottleneck_phase"]["phase"], PROCESS_PHASE)
        self.assertEqual(diagnosis["bottleneck_phase"]["union_us"], 52)
        self.assertEqual(diagnosis["bottleneck_category"]["category"], "compute")
        self.assertEqual([row["union_us"] for row in diagnosis["wait_by_core_group"]], [48])
        self.assertEqual({finding["severity"] for finding in self.findings()}, {"info"})

    def test_waits_are_listed_by_phase_and_not_by_raw_name(self):
        events = [on_core(f"{WAIT} [extra:0] #{i}", 10 * i, 10 * i + 7) for i in range(2)]
        events += [on_core(f"gmm2-combine wait quant #{i}", 30 + 4 * i, 33 + 4 * i) for i in range(5)]
        self.moeflow("analyze", self.write_trace("t.json", events))
        self.assertRegex(
            self.read_text("statistical_summary.md"),
            rf"Waits by self time: gmm2_combine_wait_quant 15.0 us .*, {WAIT_PHASE} 14.0 us",
        )

    def test_an_unknown_trace_gets_its_main_phase(self):
        events = [harness.span("outer", 0, 100), harness.span("inner #3", 10, 70)]
        self.diagnose_events(events, "auto")
        [finding] = self.findings()
        self.assertEqual((finding["rule"], finding["subject"]), ("trace.main_phase", {"phase": "inner"}))
        self.assertIn("70.0%", finding["title"])
