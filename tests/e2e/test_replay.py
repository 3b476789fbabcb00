"""Waits that a trace does not record, and remedies that the replay must not overdo."""

import dataclasses
import sys

import harness
from device_case import EXPERTS, HOST
from graph_case import FUNCTION, NOTE, OPERATOR, STEPS, Case, Rank, exchange, steps_of

sys.path[:0] = [str(harness.ROOT / "tests" / folder) for folder in ("model", "capture")]
import graph_job
import score
from graph_job import Fault, Job

SMALL = Job(group_size=2, layers=2, steps=4, stacks=False, annotations=False, sync_events=False)
FASTER_DENSE = "name=nvjet|flash_fwd:0.25"


class SecondPlay(Case):
    """Modelled jobs, against the exact gain of playing them again."""

    def play(self, *faults, scales=(), **settings):
        job = dataclasses.replace(SMALL, faults=faults, **settings)
        return graph_job.write(job, self.dir / "job", scales)

    def assert_what_if(self, scale, *faults, **settings):
        truth = self.play(*faults, scales=[scale], **settings)
        self.assertAlmostEqual(self.gain_us("--scale", scale) / truth["what_if_us"], 1, delta=0.03)

    def assert_causes(self, *faults, **settings):
        truth = self.play(*faults, **settings)
        self.run_graph("job")
        for cause in truth["causes"]:
            (found,) = [each for each in self.findings() if score.names_the_cause(cause, each)]
            self.assertAlmostEqual(found["impact_us"] / cause["gain_us"], 1, delta=0.05)

    def test_a_call_to_wait_for_an_event_joins_a_collective_that_was_done_in_time(self):
        self.assert_what_if(FASTER_DENSE, overlapped=True, transfer_us=190)

    def test_in_a_graph_the_experts_need_their_dispatch(self):
        self.assert_what_if(FASTER_DENSE, overlapped=True, transfer_us=190, graphs=True)

    def test_a_sync_that_returns_at_once_waits_for_an_earlier_step(self):
        stalls = Fault("eager_launches", us=5000)
        self.assert_what_if("rank=1,name=fused_moe:3", stalls, graphs=True, runs_ahead=True)

    def test_launches_that_end_with_a_kernel_by_chance_wait_for_nothing(self):
        self.assert_causes(Fault("eager_launches", us=2700), graphs=True, overlapped=True)

    def test_steps_that_leave_their_graph_come_before_the_read_back_that_shows_them(self):
        faults = Fault("eager_launches", us=3000), Fault("host_code", 1, 2500)
        self.assert_causes(*faults, seed=1, graphs=True)

    def test_a_read_back_has_its_whole_gain_beside_a_larger_cause(self):
        faults = Fault("read_back", 0, 1200), Fault("garbage_collection", 0, 4600)
        self.assert_causes(*faults, stacks=True, runs_ahead=True)

    def test_turns_show_although_queued_work_hides_most(self):
        self.assert_causes(Fault("host_code", 0, 2400, rotating=True), steps=5, runs_ahead=True)

    def test_the_grids_of_a_graph_show_more_work(self):
        self.assert_causes(Fault("more_work", 1, 900), graphs=True)
        self.assertIn("grids are 1.5 times", self.findings()[0]["title"])

    def test_even_stages_leave_equal_optimizers_alone(self):
        pipeline = {"stages": 2, "microbatches": 3, "layers": 1, "steps": 2, "training": True}
        self.assert_causes(Fault("long_stage", 2, 18000), **pipeline)


class SlowHost(Case):
    def test_its_longer_gaps_are_no_cause_of_their_own(self):
        ranks = [Rank(number) for number in range(3)]
        for _ in steps_of(ranks):
            for each in ranks:
                for index in range(30):
                    each.now += (200 if index else 900) * (each.rank == 1)
                    each.launch(EXPERTS, 140 if index % 2 else 240)
            exchange(ranks)
            for each in ranks:
                each.synchronize()
        self.judge(ranks)
        self.assertEqual(self.findings()[0]["subject"]["reason"], "eager_launches")
        self.assertEqual(self.findings("cause.host_code"), [])


class WithoutSyncCalls(Case):
    def test_a_long_quiet_that_ends_soon_after_the_device_is_a_wait(self):
        only = Rank()
        for _ in steps_of([only]):
            only.launch(EXPERTS, 10_000)
            only.now += 10_000 + 200
        self.save_job([only])
        gain_us = self.gain_us("--scale", "stage=expert_matmul:0.5")
        self.assertAlmostEqual(gain_us, STEPS * 5000, delta=200)


class OnTheHost(Case):
    """Two stages over gloo. The first takes `first_us` for each of three micro-batches, of which
    `code_us` lie between its operators, and asks for its sends only at the end of the step."""

    def play(self, first_us, second_us, code_us=(0, 0)):
        def note(each, name, start, end):
            each.events.append(harness.span(name, start, end - start, HOST, HOST, cat=NOTE))

        first, second = ranks = [Rank(0), Rank(1)]
        for _ in steps_of(ranks):
            sent = []
            for _ in range(3):
                first.spend(FUNCTION, code_us[0])
                first.spend("aten::mm", first_us - code_us[0], OPERATOR)
                first.spend("c10d::send", 10, OPERATOR)
                sent.append(first.now)
                second.spend("c10d::recv_", 10, OPERATOR)
                received = max(first.now, second.now) + 100
                note(second, "gloo:recv", second.now, received)
                second.now = received
                second.spend(FUNCTION, code_us[1])
                second.spend("aten::mm", second_us - code_us[1], OPERATOR)
            first.spend("c10d::recv_", 10, OPERATOR)
            second.spend("c10d::send", 10, OPERATOR)
            note(first, "gloo:recv", first.now, second.now + 100)
            note(second, "gloo:send", second.now, second.now + 100)
            first.now = second.now = second.now + 100
            for start in sent:
                note(first, "gloo:send", start, first.now)
        self.judge(ranks)

    def test_sends_that_outlast_their_receives_keep_their_order_and_their_clock(self):
        self.play(9000, 3000)
        self.assertEqual(self.column("workers.csv", "matched_calls", int), [4 * STEPS] * 2)
        self.assertEqual(self.column("clock_offsets.csv", "offset_us", float), [0, 0])
        self.assert_first("ranks.stage_imbalance", STEPS * 2 * 3000, delta_us=STEPS * 300)

    def test_the_code_of_a_long_stage_is_part_of_its_length(self):
        self.play(3000, 9000, code_us=(1200, 3600))
        self.assert_first("ranks.stage_imbalance", STEPS * 2 * 3000, delta_us=STEPS * 300)
        self.assertEqual([each["severity"] for each in self.findings("cause.")], ["low"])
