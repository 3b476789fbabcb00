"""The ledger and the causes, on made traces whose answers follow from sums."""

import ascend_model as ascend
from device_case import ATTENTION, EXPERTS
from graph_case import (
    ATTENTION_US,
    EXPERTS_US,
    FRAME,
    FUNCTION,
    LAUNCH_US,
    NOTE,
    OPERATOR,
    STEP_US,
    STEPS,
    STREAM,
    TRANSFER_US,
    Case,
    Rank,
    end_together,
    exchange,
    play,
    stall,
    steps_of,
)


def send(sender, receiver):
    """From stream 20 to the receiver's compute stream, in 10 us once both are there."""
    group = {"Process Group Name": "1", "Process Group Ranks": "[0, 1]"}
    kernels = [
        each.launch(
            "ncclDevKernel_SendRecv",
            0,
            stream,
            **group,
            **{"Collective name": kind, key: peer.rank},
        )
        for each, stream, kind, key, peer in [
            (sender, 20, "send", "Dst Rank", receiver),
            (receiver, STREAM, "recv", "Src Rank", sender),
        ]
    ]
    end_together([sender, receiver], kernels, 10)


class Ledger(Case):
    def test_a_healthy_job_is_compute_and_transfer(self):
        self.judge(play())
        self.assert_ledger_covers(STEPS * STEP_US)
        self.assertEqual(
            self.ledger_us(),
            {
                "compute": STEPS * (ATTENTION_US + EXPERTS_US),
                "transfer": STEPS * 2 * TRANSFER_US,
                "eager_launches": STEPS * LAUNCH_US,
            },
        )
        self.assertEqual(
            self.read_header("time_ledger.csv")[:5], ["cause", "detail", "rank", "time_ns", "share"]
        )
        self.assertEqual(self.culprits(), [])
        self.assertIn("None of the 4 ranks", self.say_of_ranks())

    def test_the_wait_of_the_others_is_booked_to_the_late_rank(self):
        self.judge(play(before=stall(FUNCTION, 3000)))
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000)
        self.assertEqual(
            self.ledger_us("cause", "detail", "rank")["host_code", FUNCTION, "2"], 2 * 3000
        )
        self.assertEqual(self.ledger_us()["transfer"], STEPS * 2 * TRANSFER_US)

    def test_without_steps_it_runs_from_the_first_task_to_the_last(self):
        ranks = play(before=stall(FUNCTION, 3000))
        for each in ranks:
            each.events = [event for event in each.events if event["cat"] != NOTE]
        self.judge(ranks)
        self.assert_ledger_covers(STEPS * STEP_US + 2 * 3000 - LAUNCH_US)

    def test_any_number_of_jobs_writes_the_same(self):
        ranks = play(before=stall(FUNCTION, 3000), factors={(1, EXPERTS): 1.6})
        results = []
        for jobs in (1, 2):
            self.analyze(self.save_job(ranks), "--jobs", jobs)
            paths = [*self.out.glob("*.csv"), self.out / "findings.json"]
            results.append({path.name: path.read_bytes() for path in paths})
        self.assertIn("time_ledger.csv", results[0])
        self.assertEqual(*results)


class HostCauses(Case):
    def test_a_stall_is_named_by_its_span_and_costs_its_length(self):
        for cause, name, cat in [
            ("garbage_collection", "<built-in function collect>", FRAME),
            ("data_loading", "torch/utils/data/dataloader.py(701): __next__", FRAME),
            ("compilation", "triton/runtime/autotuner.py(142): _bench", FRAME),
            ("allocator", "cuMemCreate", "cuda_driver"),
            ("host_code", "sort the harvest", NOTE),
        ]:
            with self.subTest(name):
                self.judge(play(before=stall(name, 3000, cat)))
                first = self.assert_first(
                    f"cause.{cause}", 2 * 3000, "Rank 2", rank=2, reason=cause, detail=name
                )
                self.assertEqual((first["severity"], first["confidence"]), ("high", "high"))
                self.assertEqual(self.culprits(), [first])

    def test_the_users_frame_is_named_before_a_librarys(self):
        def before(each, step):
            with each.inside("orchard/main.py(9): season"), each.inside(FUNCTION):
                stall("numpy/lib/function_base.py(3927): median", 3000)(each, step)

        self.judge(play(before=before))
        first = self.assert_first("cause.host_code", 2 * 3000, "weigh_apples", rank=2)
        self.assertEqual(first["location"], "orchard/press.py:73")
        self.assertEqual(self.gain_of_next_command_us(first), 2 * 3000)

    def test_a_stall_of_all_ranks_blames_none(self):
        self.judge(play(before=stall(FUNCTION, 3000, rank=None)))
        self.assert_first("cause.host_code", 2 * 3000, "weigh_apples", rank=None)

    def test_a_stall_that_rotates_is_summed_over_the_last_ranks(self):
        self.judge(
            play(
                before=lambda each, step: stall("Python GC", 3000, rank=step % 4, steps=[step])(
                    each, step
                )
            )
        )
        self.assert_first(
            "cause.garbage_collection", STEPS * 3000, pattern="rotating", ranks=[0, 1, 2, 3]
        )

    def test_a_stall_behind_queued_work_gains_nothing(self):
        self.judge(play(behind=stall("Python GC", 3000)))
        self.assert_ledger_covers(STEPS * STEP_US)
        self.assertNotIn("garbage_collection", self.ledger_us())
        self.assertEqual(self.culprits(), [])
        self.assertEqual(self.gain_us("--scale", "cause=garbage_collection:0"), 0)

    def test_a_stall_that_outlasts_the_queued_work_gains_the_rest(self):
        self.judge(play(behind=stall("Python GC", 6000)))
        self.assert_first("cause.garbage_collection", 2 * (4 * LAUNCH_US + 6000 - STEP_US), rank=2)

    def test_of_two_stalls_at_once_the_longer_gains_their_difference(self):
        def before(each, step):
            stall("Python GC", 5000)(each, step)
            stall(FUNCTION, 2000, rank=0)(each, step)

        self.judge(play(before=before))
        self.assert_first("cause.garbage_collection", 2 * (5000 - 2000), rank=2)
        self.assertEqual(
            [each["impact_us"] for each in self.findings("cause.host_code") if each["impact_us"]],
            [],
        )

    def test_a_copy_from_pageable_memory(self):
        def before(each, step):
            if each.rank == 2 and step > 1:
                with each.inside("aten::copy_", OPERATOR):
                    each.call("cudaMemcpyAsync", 0)
                    each.events[-1]["dur"] = 3000
                    each.task(
                        "Memcpy HtoD (Pageable -> Device)", 3000, cat="gpu_memcpy", bytes=18_000_000
                    )
                    each.now += 3000

        self.judge(play(before=before))
        self.assert_first("cause.blocking_copy", 3 * 3000, "Pageable", rank=2)

    def test_values_read_back_keep_the_host_from_running_ahead(self):
        """The host needs 95 us for each kernel of 100 us, which it could spend during the one before."""
        only = Rank()
        for _ in steps_of([only]):
            for _ in range(10):
                only.now += 93 - LAUNCH_US
                only.launch(EXPERTS, 100)
                with (
                    only.inside("orchard/count.py(12): ripe_ones"),
                    only.inside("aten::item", OPERATOR),
                ):
                    only.synchronize("cudaStreamSynchronize")
                    only.now += 2
            only.synchronize()
        self.judge([only])
        self.assert_ledger_covers(STEPS * 10 * 195)
        first = self.assert_first(
            "cause.read_back", STEPS * 9 * 95, "ripe_ones", delta_us=STEPS * 95
        )
        self.assertEqual(first["location"], "orchard/count.py:12")

    def test_short_gaps_between_launches_are_eager_launches(self):
        only = Rank()
        for _ in steps_of([only]):
            for _ in range(30):
                only.now += 40 - LAUNCH_US
                only.launch(ATTENTION, 10)
            only.synchronize()
        self.judge([only])
        self.assert_ledger_covers(STEPS * (30 * 40 + 10))
        self.assert_first("cause.eager_launches", STEPS * (30 * 40 + 10 - 30 * 10))

    def test_the_batch_that_leaves_the_graph_is_named(self):
        only = Rank()
        for batch in (8, 24, 40, 16, 48, 24):
            with only.inside(f"step[DECODE bs={batch}]", NOTE):
                if batch <= 24:
                    only.call("cudaGraphLaunch")
                for _ in range(30):
                    if batch > 24:
                        only.call("cudaLaunchKernel", 40)
                    only.task(ATTENTION, 10)
                only.synchronize()
        self.judge([only])
        gain_us = 2 * (30 * 40 + 10 - 30 * 10)
        first = self.assert_first(
            "cause.eager_launches", gain_us, "above 24", delta_us=6 * LAUNCH_US
        )
        self.assertIn("48", first["advice"])

    def test_a_server_without_requests_has_no_fault(self):
        ranks = play(
            2, before=stall("engine/core.py(710): _process_input_queue", 30_000, rank=None)
        )
        self.analyze(self.save_job(ranks))
        self.assertEqual(self.ledger_us()["no_requests"], 2 * 30_000)
        self.assertEqual(
            [each["severity"] for each in self.findings("cause.no_requests")], ["info"]
        )
        self.assertEqual(
            [each["title"] for each in self.findings() if each["severity"] in ("high", "medium")],
            [],
        )

    def test_idle_time_without_a_host_record_is_unknown(self):
        (only,) = play(1, before=stall(FUNCTION, 3000, rank=0))
        only.events = [event for event in only.events if event["cat"] == "kernel"]
        self.judge([only])
        self.assertEqual(self.ledger_us()["unknown"], 2 * (3000 + LAUNCH_US))
        (unknown,) = self.findings("cause.")
        self.assertEqual((unknown["rule"], unknown["severity"]), ("cause.unknown", "info"))
        self.assertIn("with_stack", unknown["advice"])

    def test_the_profilers_own_work_is_a_finding_on_the_data(self):
        self.judge(play(before=stall("Activity Buffer Request", 6000, "overhead")))
        self.assertEqual(self.ledger_us()["profiler_overhead"], 2 * 6000)
        self.assertEqual(self.findings()[0]["rule"], "data.profiler_overhead")
        self.assertEqual(self.culprits(), [])


class DeviceCauses(Case):
    BOTH = {(1, ATTENTION): 1.5, (1, EXPERTS): 1.5}

    def test_equal_work_that_takes_longer_is_a_slow_worker(self):
        self.judge(play(factors=self.BOTH))
        gain_us = STEPS * (ATTENTION_US + EXPERTS_US) / 2
        first = self.assert_first(
            "ranks.slow_rank", gain_us, "1.50 times", delta_us=1, rank=1, reason="slow_worker"
        )
        self.assertAlmostEqual(self.gain_of_next_command_us(first), gain_us, delta=1)

    def test_larger_shapes_are_more_work(self):
        self.judge(play(factors=self.BOTH, tokens=self.BOTH))
        gain_us = STEPS * (ATTENTION_US + EXPERTS_US) / 2
        self.assert_first("ranks.slow_rank", gain_us, delta_us=1, rank=1, reason="more_work")

    def test_hot_experts_gain_what_spreading_them_would(self):
        hot = {(3, EXPERTS): 2}
        self.judge(play(factors=hot, tokens=hot))
        gain_us = STEPS * EXPERTS_US * (2 - (1 + 1 + 1 + 2) / 4)
        self.assert_first(
            "ranks.expert_imbalance", gain_us, delta_us=1, rank=3, reason="hot_experts"
        )

    def test_a_kernel_that_is_slower_under_communication(self):
        ranks = [Rank(0), Rank(1)]
        for _ in steps_of(ranks):
            for each in ranks:
                each.launch(EXPERTS, 1000, grid=[132, 1, 1])
                each.wait_for_stream(20, 7)
                each.launch(EXPERTS, 1800, grid=[132, 1, 1])
            exchange(ranks, stream=20, time_us=1000)
            for each in ranks:
                each.synchronize()
        self.judge(ranks)
        self.assert_first("cause.contention", STEPS * (1800 - 1000), rank=None)

    def test_a_long_stage_gains_on_all_microbatches_but_one(self):
        first, second = ranks = [Rank(0), Rank(1)]
        for _ in steps_of(ranks):
            for _ in range(4):
                first.launch(EXPERTS, 1000)
                first.wait_for_stream(20, STREAM)
                send(first, second)
                second.launch(EXPERTS, 1000)
                second.launch("vocabulary_gemm", 2000)
            exchange(ranks)
            for each in ranks:
                each.synchronize()
        self.judge(ranks)
        first = self.findings()[0]
        self.assertEqual(
            (first["subject"]["reason"], first["subject"]["ranks"]), ("long_stage", [1])
        )
        self.assertAlmostEqual(
            first["impact_us"], STEPS * (4 - 1) * 2000 / 2, delta=STEPS * 4 * LAUNCH_US
        )
        self.assertIn("only it runs vocabulary_gemm", first["title"])

    def test_one_rank_of_many_estimates_its_waiting(self):
        self.judge(play(before=stall(FUNCTION, 3000))[:1], world_size=4)
        first = self.assert_first("cause.waiting_for_peers", 2 * 3000, "estimate", rank=None)
        self.assertEqual(first["confidence"], "medium")


class LaunchedAhead(ascend.Profile):
    """The host launches all kernels before the first one starts."""

    def events(self):
        events = super().events()
        for number, launch in enumerate(
            event for event in events if event["name"] == "Node@launch"
        ):
            launch["ts"] = ascend.microseconds(ascend.EPOCH_NS + 990_000 + 1000 * number)
        return events


class Ascend(Case):
    """Modelled profiles, in which times are nanoseconds."""

    def test_an_operator_on_the_ai_cpu(self):
        kernels = []
        for start_ns in range(10**6, 13 * 10**6, 4 * 10**6):
            kernels.append(ascend.Kernel("aclnnMatmul", "MatMul", start_ns, 10**6))
            kernels.append(
                ascend.Kernel("aclnnSort", "Sort", start_ns + 10**6, 3 * 10**6, "AI_CPU")
            )
        self.run_graph(
            ascend.Profile([], kernels).write_torch(self.dir / "a_ascend_pt", "timeline", "csv")
        )
        self.assert_first("cause.ai_cpu", 3 * 3000, "Sort")

    def waits_for(self, *peers):
        for rank, peer in enumerate(peers):
            kernels, ops = [], []
            for index, start_ns in enumerate(range(10**6, 17 * 10**6, 4 * 10**6)):
                kernels.append(ascend.Kernel("aclnnMatmul", "MatMul", start_ns, 800_000))
                tasks = [
                    ascend.Task("Notify_Wait", 3 * 10**6, dst=peer),
                    ascend.copy(1 << 22, 200_000, peer),
                ]
                ops.append(ascend.op("allReduce", index, start_ns + 800_000, {0: tasks}, src=rank))
            folder = self.dir / f"job/{rank}_ascend_pt"
            groups = {ops[0].group: ("tp", [0, 1, 6, 7])}
            LaunchedAhead(ops, kernels, rank, rank).write_torch(
                folder, "timeline", groups=groups, world_size=8
            )
        self.run_graph("job")

    def test_an_absent_peer_on_which_all_agree_has_its_global_rank(self):
        self.waits_for(2, 2)
        self.assert_first("ranks.absent_peer", 4 * 3000, delta_us=1, rank=6)

    def test_neighbours_in_a_ring_are_no_culprits(self):
        self.waits_for(3, 2)
        self.assertEqual([each["subject"].get("rank") for each in self.culprits()], [None])


class Relations(Case):
    def test_a_symptom_names_its_cause_and_stands_below_it(self):
        self.analyze(self.save_job(play(before=stall("Python GC", 9000))))
        cause = self.assert_first("cause.garbage_collection", 2 * 9000)
        (symptom,) = self.findings("device.communication_bound")
        self.assertIn(symptom["symptom"], cause["explains"].split(","))
        self.assertEqual((cause["caused_by"], symptom["caused_by"]), (None, cause["title"]))
        self.assertEqual((cause["severity"], symptom["severity"]), ("high", "low"))
