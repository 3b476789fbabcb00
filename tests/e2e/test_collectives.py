"""collectives.csv and its findings, on made traces whose transfer times are known."""

import ascend_model as model
import device_case
import harness

MB = 1_000_000
GEMM = "ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_tn"
SCALE = "void at::native::vectorized_elementwise_kernel<4, at::native::MulFunctor<float>>(int)"
PIPELINE = "extends: analyze\nemitters: [csv, json]\n"


class Trace(device_case.Trace):
    def run(self, name, dur, **args):
        self.kernel(name, self.now, dur, call=self.launch(0), **args)
        self.now += dur

    def collective(
        self, name, in_bytes, dur, out_bytes=None, ranks=4, kernel="ncclDevKernel_AllReduce_Sum"
    ):
        group = {
            "Group_size": ranks,
            "Process_Group_Name": "0",
            "Process_Group_Ranks": str(list(range(ranks))),
        }
        sizes = {"In_msg_nelems": in_bytes // 2, "Out_msg_nelems": (out_bytes or in_bytes) // 2}
        self.run(kernel, dur, Collective_name=name, dtype="BFloat16", **sizes, **group)


class Case(device_case.Case):
    def rate(self, *paths):
        saved = [
            self.save(each, f"rank{each.rank}.json") if isinstance(each, Trace) else each
            for each in paths
        ]
        self.moeflow("run", self.write("pipeline.yaml", PIPELINE), *saved)
        return self.read_csv("collectives.csv")

    def cells(self, rows, *columns):
        def value(text):
            return round(float(text), 6) if text[:1].isdigit() else text

        return [tuple(value(row[column]) for column in columns) for row in rows]


class Rates(Case):
    def test_follow_the_definitions_of_nccl_tests(self):
        trace = Trace()
        trace.collective("allreduce", 8 * MB, 100)
        trace.collective("_allgather_base", 2 * MB, 100, 8 * MB)
        trace.collective("_reduce_scatter_base", 8 * MB, 100, 2 * MB)
        trace.collective("all_to_allv", 8 * MB, 100, 9 * MB, kernel="ncclDevKernel_SendRecv")
        trace.collective("broadcast", 8 * MB, 100)
        trace.collective("send", 8 * MB, 100, kernel="ncclDevKernel_SendRecv")
        rows = self.rate(trace)
        self.assertEqual(
            self.read_header("collectives.csv")[:8],
            "rank collective group_size bytes count p50_us algbw_gbps busbw_gbps".split(),
        )
        self.assertEqual(
            set(self.cells(rows, "group_size", "bytes", "algbw_gbps")), {(4, 8 * MB, 80)}
        )
        self.assertEqual(
            dict(self.cells(rows, "collective", "busbw_gbps")),
            {
                "allreduce": 120,
                "allgather": 60,
                "reducescatter": 60,
                "alltoallv": 60,
                "broadcast": 80,
                "send": 80,
            },
        )

    def test_one_rank_estimates_the_transfer_by_the_least_of_equal_calls(self):
        trace = Trace()
        for dur in (100, 400, 160):
            trace.collective("allreduce", 8 * MB, dur)
        trace.collective("allreduce", 4 * MB, 70)
        for dur in (10, 20):
            trace.run(device_case.DISPATCH, dur)
        self.assertEqual(
            self.cells(
                self.rate(trace),
                "collective",
                "count",
                "p50_us",
                "transfer_us",
                "wait_us",
                "transfer_from",
            ),
            [
                ("allreduce", 1, 70, "", "", ""),
                ("allreduce", 3, 160, 100, 360, "least"),
                ("dispatch", 2, 15, "", "", ""),
            ],
        )

    def test_peers_tell_a_steady_wait_from_the_transfer(self):
        traces = [Trace(0), Trace(1)]
        for trace in traces:
            for _ in range(5):
                trace.run(GEMM, 100 + 300 * trace.rank)
                trace.collective("allreduce", 8 * MB, 400 - 300 * trace.rank, ranks=2)
        self.assertEqual(
            self.cells(
                self.rate(*traces), "busbw_gbps", "transfer_busbw_gbps", "wait_us", "transfer_from"
            ),
            [(20, 80, 1500, "peers"), (80, 80, 0, "peers")],
        )

    def test_older_traces_have_the_size_on_the_host(self):
        trace = Trace()
        shape = {"Input Dims": [[1000, 250]], "Input type": ["float"]}
        trace.events.append(
            harness.span("nccl:all_to_all", 10, 5, 100, 100, cat="user_annotation", args=shape)
        )
        trace.kernel("ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t", 20, 50, call=trace.launch(11))
        trace.kernel("ncclKernel_AllReduce_RING_LL_Sum_float", 80, 50, call=trace.launch(16))
        self.assertEqual(
            self.cells(self.rate(trace), "collective", "bytes", "algbw_gbps", "busbw_gbps"),
            [("allreduce", "", "", ""), ("alltoall", MB, 20, "")],
        )

    def test_ascend_counts_a_share_and_its_traffic_shows_the_group(self):
        copies = {0: [model.copy(MB, 100_000, peer) for peer in (1, 2, 3)]}
        profile = model.Profile([model.op("allGather", 0, 100_000, copies)], model.sample().kernels)
        events = profile.events()
        for event in events:
            if event["name"].startswith("hcom_"):
                event["args"] = {"count": MB // 2, "data_type": "BFP16"}
        database = profile.write_unified(self.dir / "msprof_1.db")
        added = "ALTER TABLE COMMUNICATION_OP ADD"
        model.alter(database, f"{added} count DEFAULT {MB // 2}; {added} dataType DEFAULT 11")
        declared = profile.write_torch(
            self.dir / "a_ascend_pt", "timeline", groups={"g": ("tp", [0, 1, 2, 3])}
        )
        declared_hash = {
            "parallel_group_info": {profile.ops[0].group: {"global_ranks": [0, 1, 2, 3]}}
        }
        model.write_json(declared / "profiler_metadata.json", declared_hash)
        for path, origin in (
            (self.write_json("trace_view.json", events), "recorded"),
            (database, "recorded"),
            (declared, "traffic"),
        ):
            with self.subTest(path.name):
                self.assertEqual(
                    self.cells(
                        self.rate(path),
                        "collective",
                        "group_size",
                        "bytes",
                        "busbw_gbps",
                        "bytes_from",
                    ),
                    [("allgather", 4, 4 * MB, 10, origin)],
                )


class Findings(Case):
    def small_messages(self, between, dur):
        trace = Trace()
        for _ in range(100):
            trace.run(between, dur)
            trace.collective("allreduce", 4000, 20.4)
        self.rate(trace)
        return self.findings("comm.small_messages")

    def test_small_messages_in_a_row_could_be_merged(self):
        (found,) = self.small_messages(SCALE, 2)
        self.assertIn("99 allreduce calls of up to 3.906 KiB", found["title"])
        self.assertAlmostEqual(found["impact_us"], 99 * 20, delta=1)
        self.assertEqual(
            (found["severity"], self.read_csv("time_ledger.csv")[0]["cause"]),
            ("high", "small_messages"),
        )

    def test_small_messages_behind_computing_cost_nothing(self):
        trace = Trace()
        trace.kernel(GEMM, trace.now - 10, 30_000, stream=8, call=trace.launch(0))
        for _ in range(100):
            trace.collective("allreduce", 4000, 20.4)
        self.rate(trace)
        self.assertEqual(self.findings("comm.s"), [])

    def test_small_messages_between_layers_promise_no_gain(self):
        (found,) = self.small_messages(GEMM, 15)
        self.assertEqual((found["severity"], found["impact_us"]), ("low", None))
        self.assertEqual(self.small_messages(GEMM, 500), [])

    def sizes(self, rank, times_of_the_middle):
        trace = Trace(rank)
        for dur in times_of_the_middle:
            trace.collective("allreduce", 4 * MB, 50, ranks=2)
            trace.run(GEMM, 1000 - dur)
            trace.collective("allreduce", 8 * MB, dur, ranks=2)
            trace.collective("allreduce", 32 * MB, 300, ranks=2)
        return trace

    def test_a_size_at_which_the_rate_collapses(self):
        self.rate(self.sizes(0, [500] * 4), self.sizes(1, [500] * 4))
        (found,) = self.findings("comm.slow_size")
        self.assertEqual(found["subject"], {"collective": "allreduce", "bytes": 8 * MB})
        self.assertEqual((found["impact_us"], found["confidence"]), (4 * 400, "high"))
        self.assertIn("5.0 times", found["title"])

    def test_waiting_is_no_collapse(self):
        for name, traces in {
            "a late peer": [self.sizes(0, [500] * 4), self.sizes(1, [100] * 4)],
            "one fast call": [self.sizes(0, [500, 500, 100, 500])],
            "unsteady": [self.sizes(0, [300, 900, 600, 700])],
        }.items():
            with self.subTest(name):
                self.rate(*traces)
                self.assertEqual(self.findings("comm.s"), [])


@harness.needs_shared_data
class Shared(Case):
    def test_nccl(self):
        rows = self.rate(harness.SHARED_DATA / "chrome" / "kineto-nccl-args.json.gz")
        (row,) = [row for row in rows if row["bytes"] == str(7_875_584 * 4)]
        self.assertEqual((row["count"], round(float(row["busbw_gbps"]), 2)), ("3", 11.78))
        self.assertEqual(self.findings("comm.s"), [])

    def test_ascend_text_and_database_agree_on_the_sizes(self):
        for form in ("text", "db"):
            rows = self.rate(
                harness.SHARED_DATA / "msprof" / f"torch_910a_{form}_l1" / "rank0_ascend_pt"
            )
            self.assertEqual(
                [int(row["bytes"]) // 4 for row in rows], [2469696, 4097000, 16781312, 37752832]
            )
