"""The yardsticks of the wait graph: the timing model of GPU jobs, and the scoring of real runs."""

import dataclasses
import json
import sys

import harness

sys.path[:0] = [str(harness.ROOT / "tests" / folder) for folder in ("model", "capture")]
import graph_job
import scenarios
import score
from graph_job import Fault, Job

QUIET = Job(noise=0, group_size=2, layers=2, steps=4)


def gains_us(*faults, **settings):
    model = graph_job.Model(dataclasses.replace(QUIET, faults=faults, **settings))
    return [model.wall_us() - model.wall_us([fault.cause]) for fault in faults]


class TimingModel(harness.TestCase):
    def test_a_stall_before_an_idle_device_costs_its_length(self):
        self.assertAlmostEqual(gains_us(Fault("data_loading", 1, 500))[0], 4 * 500, delta=25)

    def test_a_stall_behind_queued_work_costs_only_in_the_first_step(self):
        gain_us = gains_us(Fault("data_loading", 1, 500), runs_ahead=True)[0]
        self.assertAlmostEqual(gain_us, 500, delta=25)

    def test_a_longer_stall_on_another_rank_masks_a_shorter_one(self):
        short, long = gains_us(Fault("blocking_copy", 0, 300), Fault("data_loading", 1, 500))
        self.assertEqual(short, 0)
        self.assertAlmostEqual(long, 4 * 200, delta=100)

    def test_faults_of_the_device_cost_their_excess(self):
        for cause in ("slow_worker", "hot_experts"):
            with self.subTest(cause):
                self.assertAlmostEqual(gains_us(Fault(cause, 1, 600))[0], 4 * 600, delta=25)

    def test_more_tokens_also_load_the_experts_of_the_group(self):
        dense_us = QUIET.attention_us * (1 + graph_job.SHARED_EXPERT[2])
        routed_us = 600 * QUIET.experts_us / dense_us / QUIET.group_size
        gain_us = gains_us(Fault("more_work", 1, 600))[0]
        self.assertAlmostEqual(gain_us, 4 * (600 + routed_us), delta=25)

    def test_even_stages_gain_on_all_microbatches_but_one(self):
        gain_us = gains_us(Fault("long_stage", 2, 4000), stages=2, microbatches=4, steps=1)[0]
        self.assertAlmostEqual(gain_us, (4 - 1) * 1000 / 2, delta=25)

    def test_the_second_play_is_the_job_built_without_the_fault(self):
        for cause in sorted(set(graph_job.CAUSES) - {"long_stage"}):
            with self.subTest(cause):
                job = dataclasses.replace(QUIET, graphs=cause == "eager_launches")
                faulty = graph_job.Model(dataclasses.replace(job, faults=(Fault(cause, 1, 900),)))
                healthy_us = graph_job.Model(job).wall_us()
                self.assertAlmostEqual(faulty.wall_us([cause]) / healthy_us, 1, delta=0.001)

    def test_the_traces_show_the_job_as_it_was_played(self):
        job = Job(group_size=2, stages=2, microbatches=2, layers=1, steps=2, training=True)
        truth = graph_job.write(job, self.dir / "job")
        traces = [json.loads(path.read_text()) for path in (self.dir / "job").iterdir()]
        spans = [event for trace in traces for event in trace["traceEvents"] if "dur" in event]
        first, last = min(e["ts"] for e in spans), max(e["ts"] + e["dur"] for e in spans)
        self.assertAlmostEqual(last - first, truth["wall_us"], delta=25)
        self.moeflow("analyze", self.dir / "job")
        self.assertEqual(len(self.read_csv("device_breakdown.csv")), 4)
        self.assertEqual(self.findings("data."), [])


class Scoring(harness.TestCase):
    def test_only_the_planted_cause_ranks_and_pattern_are_right(self):
        fixed = {"cause": "host_code", "ranks": [1], "rotating": False}
        rotating = {"cause": "host_code", "ranks": [0, 1], "rotating": True}
        for truth, subject, is_right in [
            (fixed, {"rank": 1}, True),
            (fixed, {"rank": 0}, False),
            (fixed, {}, False),
            (fixed, {"ranks": [0, 1]}, False),
            (fixed, {"rank": 1, "reason": "slow_worker"}, False),
            (rotating, {"ranks": [1, 0], "pattern": "rotating"}, True),
            (rotating, {"ranks": [0, 1]}, False),
        ]:
            with self.subTest(subject=subject):
                finding = {"subject": {"reason": "host_code", **subject}}
                self.assertEqual(score.names_the_cause(truth, finding), is_right)

    def test_another_seed_gives_other_runs_of_every_fault(self):
        first, again, other = (scenarios.make_scenarios(seed, 1) for seed in (0, 0, 1))
        self.assertEqual(first, again)
        self.assertTrue(all(a.turns != b.turns or a.seed != b.seed for a, b in zip(first, other)))
        self.assertEqual({each.fault for each in other}, {*scenarios.CAUSES, "healthy"})
