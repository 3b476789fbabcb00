"""The phase-map and core-group mappers, and the summaries built on them."""

import harness
from moe_case import PROCESS, MoeCase, on_core

REFERENCE_FILES = """phase_instances.csv phase_summary.csv category_summary.csv core_group_summary.csv
phase_core_group_summary.csv category_core_group_summary.csv name_summary.csv phase_tid_summary.csv
overlap_summary.csv bubble_summary.csv summary.json diagnosis.json llm_analysis_meta.json report.md
statistical_summary.md llm_prompt.md analysis_charts.png""".split()


class Phases(MoeCase):
    def map_names(self, phase_map, names, **options):
        trace = self.write_trace("t.json", [harness.span(n, 10 * i, 5) for i, n in enumerate(names)])
        return self.moeflow("analyze", trace, "--phase-map", self.write("map.yaml", phase_map), **options)

    def mapped(self, column="phase"):
        return {row["name"]: row[column] for row in self.read_csv("phase_instances.csv")}

    def test_the_longest_pattern_wins_and_then_the_first(self):
        self.map_names("phases:\n  a: ['^lo']\n  b: ['ad']\n  c: ['^load x']\n  d: ['oad']\n", ["load", "load x", "bad"])
        self.assertEqual(self.mapped(), {"load": "a", "load x": "c", "bad": "b"})

    def test_one_pattern_is_a_list_of_one(self):
        self.map_names("phases:\n  a: '^zip # 1'\n", ["zip # 1", "other"])
        self.assertEqual(self.mapped(), {"zip # 1": "a"})

    def test_a_map_for_another_kernel_asks_for_no_labels_of_fused_deep_moe(self):
        self.map_names("phases:\n  load: '^load'\n", ["load", "load"])
        self.assertEqual(self.findings("data.missing_labels") + self.findings("moe."), [])

    def test_numbered_tasks_are_one_phase_on_cores_that_the_lanes_name(self):
        lanes = {0: "AIC (core0)", 1: "AIV0 (core24)"}
        events = [{"ph": "M", "name": "thread_name", "pid": 0, "tid": tid, "args": {"name": name}} for tid, name in lanes.items()]
        events += [harness.span(name, 10 * at, 5, tid=at // 2) for at, name in enumerate(["GEMM#1", "GEMM#22", "C#"])]
        self.moeflow("analyze", self.write_trace("t.json", events))
        self.assertEqual(self.mapped(), {"GEMM#1": "GEMM", "GEMM#22": "GEMM", "C#": "C#"})
        self.assertEqual(self.mapped("core_group"), {"GEMM#1": "cube", "GEMM#22": "cube", "C#": "vector"})

    def test_categories_fall_back_on_whole_words(self):
        names = {"async copy": "other", "AllReduce": "communication", "wait_flag": "wait"}
        self.diagnose_events([harness.span(name, 0, 1, tid=name) for name in names], "generic")
        self.assertEqual(self.mapped("category"), names)

    def test_unmapped_time_is_left_out_and_reported(self):
        self.diagnose_events([on_core(PROCESS, 0, 4), on_core("new [extra:1] #2", 4, 100)])
        self.assertEqual(self.read_json("summary.json")["total_wall_us"], 4)
        self.assertEqual(self.column("unmapped_summary", "total_us", "normalized_name"), {"new": 96})
        self.assertIn("96", self.findings("data.unmapped")[0]["title"])

    def test_a_label_that_a_container_swallows_is_named(self):
        self.diagnose_events([on_core("gmm2-combine", 0, 50), on_core("gmm2-combine fresh #0", 5, 45)])
        self.assertIn("gmm2-combine fresh", self.findings("data.catch_all")[0]["title"])

    def test_nothing_mapped_is_an_error(self):
        error = self.map_names("phases: {a: [zzz]}\n", ["load"], expect=1).stderr
        self.assertIn("nothing to analyze", error)

    def test_a_bad_pattern_or_key_names_its_line(self):
        error = self.map_names("phases:\n  a: [ok]\n  b: ['(']\n", ["ok"], expect=2).stderr
        self.assertIn("map.yaml:3", error)
        profile = self.write("p.yaml", "description: x\nphasez: {}\n")
        error = self.moeflow("analyze", "t.json", "--profile", profile, expect=2).stderr
        self.assertRegex(error, r"(?s)p.yaml:2.*phases")

    def test_the_shipped_map_is_the_profile(self):
        trace, _ = self.model_moe("t.json", "--ranks=1", "--early-gmm2")
        results = []
        for flags in ([], ["--phase-map", harness.ROOT / "config" / "phase_map.yaml"]):
            self.moeflow("analyze", "--trace", trace, *flags)
            results.append([self.read_text(name) for name in REFERENCE_FILES[:10]])
        self.assertEqual(*results)
        self.assertEqual([name for name in REFERENCE_FILES if not (self.out / name).exists()], [])

    def test_the_profile_is_chosen_by_the_trace_or_the_operator(self):
        trace = self.write_trace("t.json", [harness.span(name, 0, 1) for name in ("processing", "a", "b")])
        self.assertIn("Profile: generic", self.moeflow("analyze", trace).stdout)
        self.moeflow("analyze", trace, "--operator", "fused_deep_moe")
        self.assertEqual(self.run_json()["profile"], "fused-deep-moe")
        error = self.moeflow("analyze", trace, "--operator", "fused_deep_mo", expect=2).stderr
        self.assertIn("fused_deep_moe", error)


class Cores(MoeCase):
    def groups(self):
        return self.column("core_group_summary", "observed_core_count", "core_group")

    def test_two_group_mode_splits_by_parity(self):
        for units in (24, 20):
            events = [on_core(PROCESS, 0, 1, core) for core in range(units)]
            events += [on_core(PROCESS, 0, 1, core, core_type=1) for core in range(2 * units)]
            self.diagnose_events(events)
            self.assertEqual(self.groups(), {"cube": units, "vector_recv": units, "vector_send": units})

    def test_args_and_thread_names_give_groups(self):
        events = [harness.span("a", 0, 1, tid=1, args={"core_type": "AIC"}), harness.span("a", 0, 1, tid=2)]
        events += [harness.span("a", 0, 1, tid=3)]
        events += [{"ph": "M", "name": "thread_name", "pid": 0, "tid": 2, "args": {"name": "AIV_5"}}]
        self.diagnose_events(events, "generic")
        self.assertEqual(self.groups(), {"cube": 1, "vector": 1, "unknown": 1})

    def test_a_core_is_of_one_rank(self):
        self.diagnose_events([on_core(PROCESS, 0, 1, rank=rank) for rank in (11, 3, 20)])
        self.assertEqual([row["rank"] for row in self.read_csv("core_time.csv")], ["3", "11", "20"])

    def test_a_file_of_one_rank_is_numbered_by_its_name(self):
        names = {"rank-3.json": "3", "x-TP-5-DP-0-PP-0.json": "5", "rank7/t.json": "7", "frank2.json": ""}
        for name, rank in names.items():
            self.diagnose(self.write_trace(name, [harness.span("a", 0, 1)]))
            self.assertEqual(self.read_csv("sources.csv")[0]["rank"], rank)
        self.diagnose(self.write_trace("rank2.json", [on_core(PROCESS, 0, 1, rank=r) for r in (0, 1)]))
        self.assertEqual(self.read_csv("sources.csv")[0]["rank"], "")


class Summaries(MoeCase):
    def test_a_worked_example(self):
        events = [on_core("dispatch-gmm1", 0, 20), on_core(PROCESS, 2, 8), on_core(PROCESS, 6, 12, core=1)]
        self.diagnose_events(events)
        self.assertEqual(
            self.read_text("phase_summary.csv").splitlines()[2],
            "dispatch_gmm1_moe_process,2,12.0,6.0,6.0,6.0,10.0,0.5,2.0,12.0,1,2,compute",
        )
        self.assertEqual(
            self.read_text("overlap_summary.csv").splitlines()[1],
            "dispatch_gmm1,dispatch_gmm1_moe_process,10.0,0.5,1.0,1.0,0.5,20.0,10.0,10.0,0.0",
        )
        self.assertEqual(
            self.read_text("bubble_summary.csv").splitlines()[1], "dispatch_gmm1,20.0,10.0,10.0,0.5,2,8.0"
        )
