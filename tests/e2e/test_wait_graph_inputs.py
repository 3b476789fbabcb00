"""The wait graph on traces in other forms, and on damaged ones."""

import harness
from device_case import ALL_REDUCE, ATTENTION, EXPERTS, HOST
from graph_case import (
    CALL,
    EXPERTS_US,
    FUNCTION,
    NOTE,
    OPERATOR,
    STEP_US,
    STEPS,
    STREAM,
    Case,
    Rank,
    exchange,
    play,
    stall,
    steps_of,
)


def process_name(pid, name):
    return {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}


class Forms(Case):
    def test_a_cpu_trace_with_gloo_has_workers(self):
        ranks = [Rank(number) for number in range(2)]
        for step in steps_of(ranks):
            for each in ranks:
                stall(FUNCTION, 3000, rank=1)(each, step)
                each.spend("aten::mm", 2000, OPERATOR)
                each.spend("c10d::allreduce_", 10, OPERATOR)
            end = max(each.now for each in ranks) + 200
            for each in ranks:
                each.events.append(
                    harness.span(
                        "gloo:all_reduce", each.now, end - each.now, HOST, HOST + 1, cat=NOTE
                    )
                )
                each.now = end
        self.judge(ranks)
        self.assertEqual(self.by("workers.csv", "rank", "matched_calls"), {"0": STEPS, "1": STEPS})
        self.assert_ledger_covers(STEPS * 2210 + 2 * 3000)
        self.assertEqual(self.ledger_us()["transfer"], STEPS * 200)
        self.assert_first("cause.host_code", 2 * 3000, "weigh_apples", rank=1)

    def test_a_wait_between_streams_shows_through_coarse_timestamps(self):
        rank = Rank()
        for _ in steps_of([rank]):
            first = rank.launch(ATTENTION, 100_000, stream=20)
            rank.launch(EXPERTS, 50_000)["ts"] = first["ts"] + 100_000 - 90
            rank.free[7] = first["ts"] + 150_000 - 90
            rank.synchronize()
        self.judge([rank])
        gain_us = self.gain_us("--scale", "stage=attention:0.5")
        self.assertAlmostEqual(gain_us, STEPS * 50_000, delta=STEPS * 100)

    def test_a_merged_file_is_split_into_ranks_whose_correlations_collide(self):
        events = []
        for each in play(before=stall(FUNCTION, 3000)):
            shift = 1000 * each.rank
            events += [event | {"pid": event["pid"] + shift} for event in each.events]
            events.append(process_name(HOST + shift, f"rank {each.rank} python"))
            events.append(process_name(shift, f"rank {each.rank} GPU 0"))
        self.run_graph(self.write_trace("merged.json", events))
        self.assertEqual(self.column("workers.csv", "rank", int), [0, 1, 2, 3])
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000)
        self.assert_first("cause.host_code", 2 * 3000, rank=2)

    def test_kernels_of_an_unknown_category_are_not_called_healthy(self):
        (only,) = play(1)
        only.events = [e | {"cat": "abacus"} if e["cat"] == "kernel" else e for e in only.events]
        done = self.analyze(self.save_job([only]))
        (finding,) = self.findings("data.no_device_work")
        self.assertIn("abacus", finding["title"])
        self.assertNotIn("Nothing of high", done.stdout + done.stderr)

    def test_lanes_may_have_no_break_spaces_in_their_names(self):
        name = "Ascend\N{NO-BREAK SPACE}Hardware"
        events = [process_name(1, name)]
        args = {"Task Type": "AI_CORE", "Physic Stream Id": 2}
        events += [
            harness.span("aclnnMatmul", 1000 * i, 1000, 1, 2, args=args | {"Task Id": i})
            for i in range(3)
        ]
        self.run_graph(self.write_trace("trace_view.json", events))
        self.assertEqual(self.ledger_us(), {"compute": 3000})

    def test_an_xpu_trace_links_its_launches(self):
        ranks = play(before=stall(FUNCTION, 3000))
        names = {
            "cudaLaunchKernel": "urEnqueueKernelLaunch",
            "cudaDeviceSynchronize": "urQueueFinish",
        }
        for event in (event for each in ranks for event in each.events if event["cat"] == CALL):
            event |= {"cat": "xpu_runtime", "name": names[event["name"]]}
        self.judge(ranks)
        self.assert_first("cause.host_code", 2 * 3000, "weigh_apples", rank=2)

    def test_a_recorded_wait_between_streams_holds_even_where_it_did_not_bind(self):
        only = Rank()
        for _ in steps_of([only]):
            only.launch(EXPERTS, 2000)
            only.launch(ATTENTION, 500, stream=20)
            only.wait_for_stream(STREAM, 20)
            only.launch("sampling_kernel", 1000)
            only.synchronize()
        self.save_job([only])
        # The second kernel was launched 5 us after the first, and the third must follow it.
        self.assertEqual(self.gain_us("--scale", "stage=expert_matmul:0"), STEPS * (2000 - 505))

    def test_a_launch_that_waits_for_room_in_the_queue_follows_the_device(self):
        only, kernels = Rank(), []
        for _ in steps_of([only], 2):
            for _ in range(600):
                oldest = kernels[-256] if len(kernels) >= 256 else {"ts": 0, "dur": 0}
                only.call("cudaLaunchKernel", 5 + max(oldest["ts"] + oldest["dur"] - only.now, 0))
                kernels.append(only.task(EXPERTS, 400))
            only.synchronize()
        self.save_job([only])
        self.assertEqual(self.gain_us("--scale", "stage=expert_matmul:0.25"), 2 * 600 * 300)


class Damage(Case):
    def assert_blames_only(self, *ranks):
        sure = [each for each in self.culprits() if each["confidence"] == "high"]
        self.assertEqual(
            [each["title"] for each in sure if each["subject"].get("rank") not in (None, *ranks)],
            [],
        )

    def test_two_groups_called_in_opposite_orders_make_a_cycle(self):
        ranks = [Rank(0), Rank(1)]
        for step in steps_of(ranks):
            for each in ranks:
                stall(FUNCTION, 3000, rank=1)(each, step)
                each.launch(EXPERTS, EXPERTS_US)
            for group in "01":
                exchange(ranks, group=group, time_us=10)
            for each in ranks:
                each.synchronize()
        for kernel, group in zip(ranks[1].kernels(ALL_REDUCE), "10" * STEPS):
            kernel["args"]["Process Group Name"] = group
        self.judge(ranks)
        self.assertAlmostEqual(sum(self.ledger_us().values()), ranks[0].now - Rank().now, delta=10)
        self.assert_blames_only(1)
        first = self.findings()[0]
        self.assertRegex(
            f"{first['rule']} {first['title']}", rf"^data\.\w+ {STEPS} wait.* contradict"
        )
        self.assertNotIn("None of the", self.say_of_ranks())

    def test_kernels_before_their_launches(self):
        ranks = play(before=stall(FUNCTION, 3000))
        for event in ranks[1].events:
            event["ts"] += 400 * (event["cat"] != "kernel")
        self.judge(ranks)
        self.assert_first("cause.host_code", 2 * 3000, delta_us=2 * 400, rank=2)
        self.assert_blames_only(2)

    def test_clocks_that_are_apart_and_drift(self):
        ranks = play(before=stall(FUNCTION, 3000))
        for each, offset_us, rate in zip(ranks, (0, 7e6, -9000, 1500), (1, 1.002, 0.999, 0.998)):
            for event in each.events:
                event |= {
                    "ts": round(offset_us + rate * event["ts"], 3),
                    "dur": round(rate * event["dur"], 3),
                }
        self.judge(ranks)
        self.assert_first("cause.host_code", 2 * 3000, delta_us=2 * 3000 * 0.005, rank=2)
        self.assertEqual(len(self.culprits()), 1)

    def test_without_the_late_rank_no_victim_is_blamed(self):
        ranks = play(before=stall(FUNCTION, 3000))
        self.judge([ranks[0], ranks[1], ranks[3]], world_size=4)
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000)
        self.assert_first("cause.waiting_for_peers", 2 * 3000, rank=None)
        self.assertEqual(len(self.culprits()), 1)

    def test_lost_kernels_are_no_stall_of_the_host(self):
        ranks = play(2)
        ranks[1].events = [event for event in ranks[1].events if event["name"] != EXPERTS]
        self.analyze(self.save_job(ranks))
        self.assert_ledger_covers(STEPS * STEP_US)
        self.assertEqual(self.culprits(), [])
        self.assertEqual([each["severity"] for each in self.findings("device.host_bound")], ["low"])

    def assert_empty_graphs_are_counted(self, has_other_kernels):
        only = Rank()
        for step in steps_of([only]):
            only.call("cudaGraphLaunch")
            kernels = [only.task(EXPERTS, EXPERTS_US) for _ in range(3)]
            if has_other_kernels:
                only.launch("sampling_kernel", 100)
            only.synchronize()
            if step in (2, 3):
                only.events = [event for event in only.events if event not in kernels]
        self.judge([only])
        self.assertEqual([each["rule"] for each in self.findings()], ["data.graph_kernels_missing"])
        self.assertIn(f"2 of {STEPS} graph launches", self.findings()[0]["title"])

    def test_graph_launches_without_kernels_are_counted(self):
        self.assert_empty_graphs_are_counted(has_other_kernels=True)

    def test_they_are_counted_where_their_steps_have_no_kernel_at_all(self):
        self.assert_empty_graphs_are_counted(has_other_kernels=False)

    def test_a_lost_collective_does_not_shift_the_blame(self):
        ranks = play(before=stall(FUNCTION, 3000))
        ranks[0].events.remove(ranks[0].kernels(ALL_REDUCE)[1])
        self.judge(ranks)
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000)
        self.assert_blames_only(2)

    def test_a_wait_for_a_device_that_shows_nothing_is_no_fault_of_the_job(self):
        (only,) = play(1, factors={(0, EXPERTS): 10})
        only.events = [event for event in only.events if event["name"] != EXPERTS]
        self.judge([only])
        self.assertEqual(self.ledger_us()["unrecorded"], STEPS * 10 * EXPERTS_US)
        self.assertEqual(self.findings()[0]["rule"], "data.unrecorded_work")
        self.assertEqual(self.culprits(), [])

    def test_events_without_length_change_nothing(self):
        def before(each, step):
            each.spend("Python GC", 0)
            each.call("cudaLaunchKernel", 0)
            each.task(ATTENTION, 0)
            stall(FUNCTION, 3000)(each, step)

        self.judge(play(before=before))
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000)
        self.assert_first("cause.host_code", 2 * 3000, rank=2)

    def test_only_events_without_length(self):
        ranks = play(2)
        for event in ranks[0].events + ranks[1].events:
            event |= {"ts": 5, "dur": 0}
        self.judge(ranks)
        self.assertEqual(self.culprits(), [])
        self.assertNotIn("None of the", self.say_of_ranks())

    def test_clocks_at_both_ends_of_the_range(self):
        ranks = play(2, before=stall(FUNCTION, 3000, rank=1))
        last_us = (2**63 - 1) // 1000
        for each, shift_us in zip(ranks, (last_us - ranks[0].now, -last_us)):
            for event in each.events:
                event["ts"] += shift_us
        self.judge(ranks)
        self.assert_blames_only(1)

    def test_a_factor_that_would_overflow_never_gains(self):
        self.save_job(play(2, factors={(0, EXPERTS): 10**11}))
        self.assertLess(self.gain_us("--scale", "stage=expert_matmul:1000000"), 0)
