"""The device analysis, on made Kineto and Ascend timelines."""

import random
import sys

import ascend_model as ascend
import device_case as made
import harness
from device_case import ALL_REDUCE, COMBINE, DISPATCH, EXPERTS, Trace, ns

STEP_TIME_HEADER = (
    "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,"
    "Bubble,Communication(Not Overlapped and Exclude Receive),Preparing"
)


class Breakdown(made.Case):
    def test_equals_a_count_of_microseconds(self):
        generator = random.Random(4)
        names = {"gemm_kernel": "dense_matmul", ALL_REDUCE: "collective", DISPATCH: "dispatch"}
        trace, covered = Trace(rank=3), {stage: set() for stage in [*names.values(), "copy"]}
        for _ in range(300):
            name = generator.choice([*names, "Memcpy HtoD"])
            ts, dur = generator.randrange(1, 4000), generator.randrange(0, 25)
            cat = "kernel" if name in names else "gpu_memcpy"
            trace.kernel(name, ts, dur, stream=generator.randrange(3), cat=cat)
            covered[names.get(name, "copy")].update(range(ts, ts + dur))
        span = max(e["ts"] + e["dur"] for e in trace.events) - min(e["ts"] for e in trace.events)
        trace.kernel("forward", 1, 9000, cat="gpu_user_annotation")
        trace.kernel("Stream Sync", 1, 9000, cat="cuda_sync")
        self.analyze(trace)

        compute, comm = covered["dense_matmul"], covered["collective"] | covered["dispatch"]
        busy = len(compute | comm | covered["copy"])
        expected = {"span_ns": span, "busy_ns": busy, "idle_ns": span - busy}
        expected |= {"compute_ns": len(compute), "comm_ns": len(comm), "overlap_ns": len(compute & comm)}
        self.assertEqual(self.read_header("device_breakdown.csv")[:7], ["rank", *expected])
        (row,) = self.read_csv("device_breakdown.csv")
        self.assertEqual({key: int(row[key]) / 1000 for key in expected}, expected)
        self.assertEqual(row["rank"], "3")
        exposed = self.by("stage_summary.csv", "stage", "exposed_comm_us")
        for stage in ("collective", "dispatch"):
            self.assertEqual(exposed[stage], len(covered[stage] - compute))
        self.assertEqual(sum(self.column("stage_summary.csv", "own_us", float)), busy)

    def test_a_rank_with_two_devices_has_one_row_and_a_verdict_for_each(self):
        trace = Trace()
        trace.kernel("gemm", 10, 100, device=0)
        trace.kernel("gemm", 60, 10, device=1)
        trace.kernel("gemm", 150, 10, device=1)
        self.analyze(trace)
        (row,) = self.read_csv("device_breakdown.csv")
        self.assertEqual((row["span_ns"], row["busy_ns"]), ("150000", "110000"))
        self.assertEqual(self.by("triage.csv", "device", "verdict", str), {"0": "compute", "1": "host"})

    def test_a_duration_far_past_the_next_kernels_is_reported(self):
        trace = Trace().steps(2)
        self.analyze(trace)
        self.assertEqual(self.findings("data.overlapping_kernels"), [])
        trace.kernel("broken_kernel", 1001, 1200)
        self.analyze(trace)
        (finding,) = self.findings("data.overlapping_kernels")
        self.assertIn("broken_kernel", finding["evidence"][0]["text"])


class Names(made.Case):
    def test_gpu_kernels_get_their_function_and_stage(self):
        expected = {
            made.ATTENTION: ("flash::flash_fwd_kernel", "compute", "attention"),
            "void cutlass::device_kernel<flash::FlashAttnFwdCombine<int, 4> >(Params)": (
                "flash::FlashAttnFwdCombine", "compute", "attention"),
            "void at::native::fill<dispatch_policy>(combine_args)": ("at::native::fill", "compute", "other"),
            "void (anonymous namespace)::multimem_all_reduce_kernel<float, 16>(float*)": (
                "multimem_all_reduce_kernel", "comm", "collective"),
            "_ZN4vllm23rotary_embedding_kernelIfLb1EEEvPKl": ("vllm::rotary_embedding_kernel", "compute", "attention"),
            made.ROUTING: ("vllm::moe::topkGatingSoftmax", "compute", "routing"),
            EXPERTS: ("deep_gemm::fp8_gemm_kernel", "compute", "expert_matmul"),
            EXPERTS.replace("Type)1", "Type)0"): ("deep_gemm::fp8_gemm_kernel", "compute", "dense_matmul"),
            "swiglu_forward": ("swiglu_forward", "compute", "activation_quant"),
            "void deep_ep::internode::cached_notify<false>(int)": (
                "deep_ep::internode::cached_notify", "fused_comm", "combine"),
            COMBINE: ("deep_ep::intranode::combine", "fused_comm", "combine"),
        }
        trace = Trace()
        for number, name in enumerate(expected):
            trace.kernel(name, 10 + 10 * number, 5)
        self.analyze(trace)
        rows = self.read_csv("kernel_stats.csv")
        self.assertEqual({row["name"]: (row["op"], row["kind"], row["stage"]) for row in rows}, expected)
        self.assertEqual(set(self.column("phase_summary.csv", "phase")), {row["stage"] for row in rows})

    def test_an_all_to_all_dispatches_before_the_experts_and_combines_after(self):
        trace = Trace()
        sequence = [(made.ATTENTION, 5), ("ncclDevKernel_SendRecv", 7), (EXPERTS, 5), ("ncclDevKernel_SendRecv", 9)]
        for number, (name, dur) in enumerate(sequence * 2):
            trace.kernel(name, 10 + 10 * number, dur)
        self.analyze(trace)
        exposed = self.by("stage_summary.csv", "stage", "exposed_comm_us")
        self.assertEqual((exposed["dispatch"], exposed["combine"]), (14, 18))

    def test_a_profile_adds_its_own_rules(self):
        rule = "device:\n  compute_stages: [{stage: my_stage, op: '%s'}]\n"
        profile = self.write("mine.yaml", "extends: gpu-moe\n" + rule % "^embedding")
        self.analyze(Trace().step(), "--profile", profile)
        own = self.by("stage_summary.csv", "stage", "own_us")
        self.assertEqual((own["my_stage"], own["attention"]), (10, 120))
        self.write("mine.yaml", "extends: gpu-moe\n" + rule % "(")
        self.assertIn("mine.yaml:3", self.analyze("trace.json", "--profile", profile, expect=2).stderr)


class Launches(made.Case):
    def test_a_kernel_belongs_to_the_shortest_range_around_its_launch(self):
        trace = Trace()
        trace.host("forward", 10, 90)
        trace.host("experts", 20, 10)
        trace.host("aten::mm", 21, 3, cat="cpu_op")
        trace.kernel("a", 500, 7, call=trace.launch(22))
        trace.kernel("b", 510, 3, call=trace.launch(25, tid=101))
        trace.kernel("c", 25, 1, stream=8, call=trace.launch(15))
        trace.kernel("d", 520, 2, call=trace.launch(30))
        trace.kernel("e", 530, 9, call=trace.launch(100))
        trace.kernel("Memcpy", 540, 9, call=trace.launch(26), cat="gpu_memcpy")
        self.analyze(trace)
        rows = [(r["range"], r["kernels"], r["sum_ns"]) for r in self.read_csv("kernels_by_range.csv")]
        self.assertEqual(rows, [("experts", "2", "10000"), ("", "1", "9000"), ("forward", "2", "3000")])
        self.assertEqual(self.by("kernels_by_operator.csv", "operator", "sum_ns")["aten::mm"], 7000)
        self.assertEqual(self.by("host_calls.csv", "name", "self_us")["aten::mm"], 2.5)

    def test_each_gap_is_explained_by_the_next_launch(self):
        trace = Trace()
        trace.kernel("first", 100, 10, call=trace.launch(90))
        trace.host("cudaStreamSynchronize", 95, 16, cat="cuda_runtime")
        trace.kernel("late", 150, 10, call=trace.launch(145))
        trace.kernel("queued", 190, 10, call=trace.launch(146))
        trace.kernel("other_stream", 220, 10, stream=8, call=trace.launch(147))
        trace.kernel("unlaunched", 240, 10, stream=8)
        self.analyze(trace)
        columns = ("next_kernel", "gap_us", "cause", "launch_delay_us", "sync")
        self.assertEqual(
            [tuple(row[column] for column in columns) for row in self.read_csv("idle_gaps.csv")],
            [
                ("late", "40.0", "host_late", "35.0", "cudaStreamSynchronize"),
                ("queued", "30.0", "queued", "-14.0", ""),
                ("other_stream", "20.0", "stream_wait", "-53.0", ""),
                ("unlaunched", "10.0", "unknown", "", ""),
            ],
        )
        (finding,) = self.findings("device.host_sync")
        self.assertEqual((finding["subject"], finding["impact_us"]), ({"sync": "cudaStreamSynchronize"}, 40))


class Verdict(made.Case):
    def test_the_first_limit_that_is_passed_decides(self):
        cases = [
            (700, 90, ["device.host_bound"], 210),
            (600, 190, ["device.host_bound", "device.exposed_communication"], 210),
            (860, 40, ["device.compute_bound"], None),
            (690, 110, ["device.communication_bound"], 110),
            (850, 100, ["device.no_bottleneck"], None),
        ]
        for compute, comm, rules, impact_us in cases:
            with self.subTest(compute=compute, comm=comm):
                trace = Trace()
                trace.kernel("gemm", 1000, compute, call=trace.launch(999))
                trace.kernel(COMBINE, 2000 - comm, comm, call=trace.launch(1999 - comm))
                self.analyze(trace)
                self.assertCountEqual(self.rules("device."), rules)
                self.assertEqual(self.findings(rules[0])[0]["impact_us"], impact_us)
                self.assertNotIn("high", [finding["severity"] for finding in self.findings("device.")])

    def test_the_period_holds_the_time_between_steps(self):
        trace = Trace()
        for start in (1000, 33000, 65000):
            trace.events.append(harness.span("step[DECODE bs=4]", start - 10, 20, 1, 1, cat="user_annotation"))
            trace.kernel("gemm", start, 16000, call=trace.launch(start - 5))
        self.analyze(trace)
        self.assertEqual(self.column("steps.csv", "period_us"), ["32000.0", "32000.0", ""])
        self.assertEqual(self.column("step_summary.csv", "period_us"), ["32000.0"])

    def test_the_most_exposed_stage_and_long_notifies_are_named(self):
        notify = "void deep_ep::intranode::notify_dispatch<8>(int*)"
        self.analyze(Trace().steps(2, extra={notify: 40}))
        self.assertEqual(self.findings("device.communication_bound")[0]["subject"], {"stage": "dispatch"})
        self.assertEqual(self.findings("device.peer_wait")[0]["impact_us"], 240)

    def test_a_known_culprit_comes_before_the_communication_that_waits_for_it(self):
        job = harness.ROOT / "tests" / "model" / "ep_job.py"
        self.run_program(sys.executable, job, "--output=job", "--ranks=4", "--cause=slow-compute", "--factor=1.12")
        self.analyze("job")
        self.assertEqual(self.findings()[0]["rule"], "ranks.slow_rank")
        self.assertEqual(self.findings("device.communication_bound")[0]["severity"], "low")

    def test_without_kernels_it_is_unknown(self):
        self.analyze(ascend.Profile(ascend.sample().ops).write_prof(self.dir / "PROF_1", "timeline"))
        self.assertEqual(self.rules("device."), ["device.bound_unknown"])


class Ascend(made.Case):
    def profile(self):
        """Compute 10-40 and 150-190; fused 50-70; allReduce 100-160; receive 200-230."""
        kernels = [
            ascend.Kernel("aclnnMatmul_MatMulCommon_MatMulV3", "MatMulV3", 10_000, 30_000),
            ascend.Kernel("aclnnX_MoeDistributeDispatchV2", "MoeDistributeDispatchV2", 50_000, 20_000, "MIX_AIV"),
            ascend.Kernel("aclnnGroupedMatmulV4_GroupedMatmul", "GroupedMatmul", 150_000, 40_000),
        ]
        ops = [
            ascend.op("allReduce", 0, 100_000, {0: [ascend.wait(60_000)]}),
            ascend.op("receive", 1, 200_000, {0: [ascend.wait(30_000)]}),
        ]
        return ascend.Profile(ops, kernels, rank=5, device=2, step=7)

    def test_fused_kernels_compute_only_in_the_table_that_mirrors_the_profiler(self):
        for number, forms in enumerate([["timeline"], ["csv"], ["database"], ["timeline", "csv", "database"]]):
            with self.subTest(forms):
                self.analyze(self.profile().write_torch(self.dir / f"{number}_ascend_pt", *forms))
                self.assertEqual(self.read_header("step_trace_time.csv"), [*STEP_TIME_HEADER.split(","), "rank"])
                (times,) = self.read_csv("step_trace_time.csv")
                self.assertEqual([ns(cell) // 1000 for cell in list(times.values())[2:10]], [90, 80, 10, 90, 50, 190, 30, 50])
                (row,) = self.read_csv("device_breakdown.csv")
                self.assertEqual((row["rank"], row["compute_ns"], row["comm_ns"]), ("5", "70000", "110000"))
                own = {"dense_matmul": 30, "dispatch": 20, "expert_matmul": 40, "collective": 80}
                self.assertEqual(self.by("stage_summary.csv", "stage", "own_us"), own)

    def test_preparing_runs_from_the_mark_to_the_first_kernel(self):
        self.analyze(self.profile().write_prof(self.dir / "PROF_1", "timeline"))
        (times,) = self.read_csv("step_trace_time.csv")
        self.assertEqual((times["Device_id"], times["Step"], times["Preparing"]), ("2", "7", "10.0"))

    def test_stored_step_times_stand_in_for_a_timeline(self):
        folder = self.profile().write_torch(self.dir / "a_ascend_pt")
        rows = ["2,7,600.5,300,0,300,99.5,1000,0,300,12", "2,8,100,0,0,0,900,1000,0,0,12"]
        self.write(folder / "ASCEND_PROFILER_OUTPUT/step_trace_time.csv", "\n".join([STEP_TIME_HEADER, *rows, ""]))
        self.analyze(folder)
        self.assertEqual(self.by("step_trace_time.csv", "Step", "Computing"), {"7": 600.5, "8": 100})
        self.assertEqual(self.rules("device.")[0], "device.host_bound")
        self.analyze(folder, "--steps", 7)
        self.assertEqual(self.rules("device."), ["device.communication_bound"])

    def test_stored_step_times_come_from_the_database_too(self):
        folder = self.profile().write_torch(self.dir / "a_ascend_pt")
        table = ("step TEXT, computing, communication_not_overlapped, free", [("7", 900.125, 50, 50)])
        ascend.write_database(folder / "ASCEND_PROFILER_OUTPUT/analysis.db", {"StepTraceTime": table})
        self.analyze(folder)
        (times,) = self.read_csv("step_trace_time.csv")
        self.assertEqual((times["rank"], times["Step"], times["Computing"], times["Stage"]), ("5", "7", "900.125", ""))


class Report(made.Case):
    def test_tells_the_verdict_and_is_the_same_for_any_job_count(self):
        for rank in range(2):
            self.save(Trace(rank).steps(3, pause=400), f"job/rank{rank}.json")
        done = self.moeflow("analyze", "job", "--jobs", 1)
        self.assertIn("Host-bound", done.stdout)
        report = self.read_text("report.md")
        for heading in ("Triage", "Step Times"):
            self.assertIn(f"## {heading}\n", report)
        for heading in ("Stages Of A Mean Step", "Longest Idle Gaps"):
            self.assertRegex(report, f"(## |- ){heading}")
        self.assertIn("Device Timeline", self.read_text("report.html"))
        self.moeflow("analyze", "job", "--jobs", 2)
        self.assertEqual(self.read_text("report.md"), report)


class AscendNames(made.Case):
    def test_a_fused_kernel_is_known_however_its_name_is_built(self):
        names = ["aclnnMoeDistributeDispatchV2", "aclnnMoeDistributeCombine_MoeDistributeCombine_7"]
        rows = "".join(f"3,{name},N/A,{10 * i},10\n" for i, name in enumerate(names))
        header = "Device id,Name,Accelerator Core,Start Time(us),Duration(us)\n"
        self.analyze(self.write("kernel_details.csv", header + rows))
        self.assertEqual(self.column("device_breakdown.csv", "comm_ns"), ["20000"])
        self.assertEqual(self.column("triage.csv", "device"), ["3"])
