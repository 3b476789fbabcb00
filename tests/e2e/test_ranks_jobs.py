"""`moeflow ranks` on the timelines of modelled expert-parallel jobs."""

import json
import shutil

from ranks_case import RanksCase, ep_job

SHIFTED = {"skew_us": 3e6, "drift_ppm": 30, "shift_steps": 2, "steps": 5}
EXACT = {"noise": 0, "load_noise": 0, "exit_us": 0}


class JobCase(RanksCase):
    def judge(self, **settings):
        shutil.rmtree(self.dir / "job", ignore_errors=True)
        truth = self.model(**{"ranks": 4, **settings})
        self.printed = self.ranks("job").stdout
        return truth


class Causes(JobCase):
    def test_each_form_names_the_culprit_alone(self):
        forms = [(form, False) for form in ep_job.FORMS] + [("ascend", True), ("kineto", True)]
        for seed, (form, fused) in enumerate(forms):
            for cause in ("slow-compute", "starved-host"):
                with self.subTest(form=form, fused=fused, cause=cause):
                    truth = self.judge(
                        seed=seed, form=form, fused=fused, cause=cause, culprit=2, **SHIFTED
                    )
                    self.assertEqual(self.blamed(), [(2, truth["cause"])])
                    self.assertEqual(len(self.culprits()), 1)

    def test_a_healthy_job_names_nobody(self):
        for form, fused in (("ascend", False), ("kineto", True), ("results", False)):
            self.judge(form=form, fused=fused, ranks=8, marks=False, ragged=True, **SHIFTED)
            self.assertEqual([each for each in self.findings() if each["severity"] != "info"], [])
            self.assertIn("None of the 8 ranks", self.printed)

    def test_a_slow_link_in_a_subgroup(self):
        truth = self.judge(
            form="results", ranks=16, group_size=8, cause="slow-link", culprit=11, factor=4
        )
        subjects = [list(finding["subject"].values()) for finding in self.culprits()]
        self.assertEqual(subjects, [truth["ranks"]])

    def test_a_slow_link_leaves_no_word_that_all_is_well(self):
        self.judge(form="ascend", ranks=8, cause="slow-link", culprit=3, factor=4)
        self.assertEqual([finding["rule"] for finding in self.culprits()], ["ranks.slow_link"])
        self.assertNotIn("None of the", self.printed)


class FusedKernels(JobCase):
    def test_their_waits_are_waits_although_the_step_table_calls_them_computing(self):
        self.judge(fused=True, cause="slow-compute", factor=1.5, **EXACT)
        computing = self.column("cluster_step_trace_time", "Computing", float)[:4]
        self.assertLess(max(computing) / min(computing), 1.05)
        # Four layers of attention and experts, and the head, take half as long again.
        excess_us = 0.5 * (4 * (400 + 500) + 400)
        self.assertAlmostEqual(
            self.column("slow_ranks", "excess_us", float)[1], excess_us, delta=50
        )
        self.assertEqual(self.column("rank_waits", "fused_ops"), ["32"] * 4)
        self.assertEqual(self.column("rank_waits", "times_last"), ["0", "32", "0", "0"])
        self.assertEqual(
            self.column("rank_speeds", "speed"), ["normal", "slow", "normal", "normal"]
        )

    def test_a_bare_timeline_gives_the_step_table(self):
        self.judge(fused=True, cause="starved-host")
        stored = self.read_csv("cluster_step_trace_time.csv")
        for path in self.dir.glob("job/*/*/step_trace_time.csv"):
            path.unlink()
        self.ranks("job")
        for ours, theirs in zip(self.read_csv("cluster_step_trace_time.csv"), stored, strict=True):
            for name in ("Computing", "Free", "Stage"):
                self.assertAlmostEqual(float(ours[name]), float(theirs[name]), delta=0.1)

    def test_shifted_captures_are_lined_up_by_timing(self):
        job = {"seed": 3, "form": "kineto", "fused": True, "marks": False, "ranks": 6, **SHIFTED}
        self.judge(**job)
        play = ep_job.Play(ep_job.Job(**job))
        first_steps = [ep_job.Capture(play, rank).tasks[0].step for rank in range(6)]
        self.assertGreater(len(set(first_steps)), 1)
        for row in self.read_csv("rank_matches.csv"):
            late_steps = first_steps[int(row["rank"])] - first_steps[int(row["reference_rank"])]
            self.assertEqual(row["shift"], str(8 * late_steps))

    def test_an_ambiguous_match_is_refused_unless_steps_are_marked(self):
        job = {
            "seed": 3,
            "form": "kineto",
            "fused": True,
            "cause": "slow-compute",
            **EXACT,
            **SHIFTED,
        }
        self.judge(**job, marks=False)
        self.assertIn("refused", self.column("rank_matches", "method"))
        self.assertEqual(len(self.findings("data.ambiguous_match")), 1)
        self.assertEqual(self.blamed(), [(1, "compute")])
        self.judge(**job)
        self.assertEqual(set(self.column("rank_matches", "method")), {"reference", "steps"})

    def test_groups_are_told_apart_by_timing(self):
        self.judge(
            form="kineto",
            fused=True,
            ranks=8,
            group_size=4,
            layers=8,
            cause="hot-expert",
            culprit=6,
        )
        self.assertEqual(set(self.column("moe_layers", "group")), {"0-3", "4-7"})
        self.assertEqual([finding["subject"]["rank"] for finding in self.culprits()], [6])


class Layers(JobCase):
    def test_a_fixed_hot_rank_is_an_imbalance_and_not_a_slow_device(self):
        self.judge(cause="hot-expert", culprit=3, factor=2, **EXACT)
        (finding,) = self.culprits()
        self.assertEqual(finding["rule"], "ranks.expert_imbalance")
        expected = {"rank": 3, "host": "node0", "device": 3, "pattern": "fixed"}
        self.assertEqual(finding["subject"], expected | {"reason": "hot_experts"})
        matmul_us = 0.93 * 500
        # The replay also evens out the activation between the two matmuls.
        self.assertAlmostEqual(finding["impact_us"], 16 * 0.75 * 500, delta=1)
        for layer, row in enumerate(self.read_csv("moe_layers.csv")):
            self.assertEqual(
                (row["layer"], row["last_rank"], row["culprit"]), (str(layer), "3", "fixed")
            )
            self.assertAlmostEqual(float(row["lost_us"]), 4 * 0.75 * matmul_us, delta=0.1)
        self.assertEqual(layer, 3)

    def test_small_differences_of_many_ranks_are_a_loss_without_a_culprit(self):
        self.judge(ranks=32, form="kineto", cause="healthy", experts_us=2000, load_noise=0.05)
        self.assertEqual(self.culprits(), [])
        (finding,) = self.findings("ranks.expert_scatter")
        # The largest of 32 normal draws lies about two deviations above their mean.
        self.assertAlmostEqual(finding["impact_us"] / (16 * 2000 * 2 * 0.05), 1, delta=0.25)

    def test_rotating_experts_are_found_although_the_totals_are_even(self):
        truth = self.judge(
            seed=5, ranks=16, layers=6, fused=True, form="kineto", cause="rotating-experts"
        )
        self.assertNotIn("1", self.column("slow_ranks", "slow"))
        (finding,) = self.culprits()
        self.assertEqual(
            (finding["subject"]["pattern"], finding["subject"]["ranks"]),
            ("rotating", truth["ranks"]),
        )
        passes = self.read_csv("moe_layer_steps.csv")
        self.assertEqual(len(passes), 24)
        self.assertEqual(
            [row["last_rank"] for row in passes], [row["busiest_rank"] for row in passes]
        )
        self.assertEqual(set(self.column("moe_layers", "culprit")), {"rotating"})


class Commands(JobCase):
    def test_analyze_compares_several_ranks_and_skips_one(self):
        self.model(ranks=3, form="kineto", cause="starved-host")
        self.moeflow("analyze", "job")
        self.assertEqual(self.findings()[0]["rule"], "ranks.slow_rank")
        self.assertEqual(self.blamed(), [(1, "host")])
        self.assertIn("Rank 1 (culprit)", self.read_text("report.html"))
        self.moeflow("analyze", "job/rank-0.json")
        self.assertEqual(self.findings("ranks.") + self.findings("data."), [])
        self.assertIn("one rank alone cannot be compared", json.dumps(self.run_json()))

    def test_jobs_and_shards_write_the_same(self):
        self.model(ranks=5, cause="rotating-experts", **SHIFTED)
        self.ranks("job", "--jobs", 1, "--output-dir", "one")
        self.ranks("job", "--jobs", 4, "--output-dir", "four")
        for shard in range(2):
            self.ranks("job", "--shard", f"{shard}/2", "--output-dir", "shards")
        self.moeflow("reduce", "shards")
        names = [path.name for path in (self.dir / "one").glob("*.csv")] + ["findings.json"]
        self.assertIn("moe_layers.csv", names)
        for name in names:
            texts = {
                (self.dir / folder / name).read_bytes() for folder in ("one", "four", "shards")
            }
            self.assertEqual(len(texts), 1, name)
