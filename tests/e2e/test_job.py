"""Workers, steps, exchanges and clock offsets, on made jobs whose answers are known."""

import collections
import decimal
import json
import random

from device_case import ALL_REDUCE, ATTENTION, EXPERTS, Trace
from ranks_case import CSV_HEADER, RanksCase, line, times

SKEWS_US = (0, 40_000, -7_500, 300)
UNKNOWN = "void acme::ring_v2<8>(acme::Args)"
SEND_RECV = "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)"
LAYERS = 4


def play(steps=range(1, 5), exchange=ALL_REDUCE, skews_us=SKEWS_US, slow=2, compute=ATTENTION):
    """A trace for each rank of these steps of one run, and the last rank of each exchange."""
    traces, lasts = [Trace(rank) for rank in range(4)], []
    rng, now = random.Random(1), 1_005_000
    for step in range(1, max(steps) + 1):
        begun = now
        recording = list(zip(traces, skews_us)) if step in steps else []
        for layer in range(LAYERS):
            work = [rng.randrange(400, 480) + 300 * (rank == slow) for rank in range(4)]
            end = now + max(work) + 50
            lasts += [work.index(max(work))] * (step in steps)
            for (trace, skew), own in zip(recording, work):
                calls = [trace.launch(begun + skew + 2 * layer + i - 1) for i in range(2)]
                trace.kernel(compute, now + skew, own, call=calls[0])
                trace.kernel(exchange, now + skew + own, end - now - own, call=calls[1])
            now = end
        for trace, skew in recording:
            trace.host("cudaDeviceSynchronize", begun + skew + 10, now - begun - 9, "cuda_runtime")
            trace.host(f"ProfilerStep#{step}", begun + skew - 2, now - begun + 4)
        now += 5
    return traces, lasts


class JobCase(RanksCase):
    def save(self, traces, name="job/{rank}.json", **keys):
        for trace in traces:
            info = {"rank": trace.rank, "world_size": len(traces)}
            self.write_trace(name.format(rank=trace.rank), trace.events, distributedInfo=info, **keys)

    def analyze(self, *arguments, **options):
        lean = self.write("lean.yaml", "extends: analyze\nemitters: [csv, json]\n")
        return self.moeflow("run", lean, *arguments, **options)

    def cells(self, table, columns):
        return [[row[name] for name in columns.split(",")] for row in self.read_csv(f"{table}.csv")]


class OneModel(JobCase):
    """One job as separate files, merged, and in two cycles, through every command."""

    COLUMNS = {
        "workers": "rank,steps,calls,matched_calls",
        "job_steps": "step,ranks",
        "exchanges": "step,ranks,last_rank,transfer_us,end_ns",
        "clock_offsets": "rank,reference_rank,offset_us",
    }

    def setUp(self):
        super().setUp()
        traces, self.lasts = play()
        self.save(traces, "separate/{rank}.json")
        self.save(play((1, 2))[0], "cycles/b{rank}.json")
        self.save(play((3, 4))[0], "cycles/a{rank}.json")
        self.moeflow("merge", "separate", "-o", "merged/")
        self.forms = ("separate", "merged", "cycles")

    def assert_is_the_job(self, read):
        model = {table: read(table, columns) for table, columns in self.COLUMNS.items()}
        self.assertEqual(model["workers"], [[str(rank), "4", "16", "16"] for rank in range(4)])
        self.assertEqual(model["job_steps"], [[str(step), "0-3"] for step in range(1, 5)])
        self.assertEqual(
            [row[:4] for row in model["exchanges"]],
            [[str(1 + i // LAYERS), "0-3", str(last), "50.0"] for i, last in enumerate(self.lasts)],
        )
        offsets = {(rank, base, float(offset)) for rank, base, offset in model["clock_offsets"]}
        self.assertEqual(offsets, {(str(rank), "0", skew) for rank, skew in enumerate(SKEWS_US)})
        return model["exchanges"]

    def queried(self, form):
        def read(table, columns):
            done = self.moeflow("query", form, "--sql", f"SELECT {columns} FROM {table}", "--json")
            rows = json.loads(done.stdout, parse_float=str, parse_int=str)
            return [list(row.values()) for row in rows]

        return read

    def test_analyze_ranks_and_query_agree(self):
        seen = []
        for form in self.forms:
            with self.subTest(form):
                for command in (self.analyze, self.ranks):
                    command(form)
                    seen.append(self.assert_is_the_job(self.cells))
                    self.assertEqual(self.findings()[0]["subject"]["rank"], 2)
                    self.assertEqual(self.findings("data."), [])
                seen.append(self.assert_is_the_job(self.queried(form)))
        self.assertEqual(seen, seen[:1] * 9)
        self.assertEqual(self.column("workers", "cycles"), ["2"] * 4)

    def test_merge_removes_the_same_offsets(self):
        self.moeflow("merge", "separate", "--align", "-o", "aligned/")
        self.ranks("aligned")
        self.assertEqual(self.column("clock_offsets", "offset_us", float), [0] * 4)
        self.assertEqual(self.column("clock_offsets", "method"), ["reference"] + ["same_clock"] * 3)
        ends = self.column("exchanges", "end_ns")
        self.ranks("separate")
        self.assertEqual(self.column("exchanges", "end_ns"), ends)

    def test_diff_sees_one_job(self):
        for form in self.forms[1:]:
            done = self.moeflow("diff", "separate", form)
            self.assertEqual(done.stderr, "")
            self.assertEqual([each for each in self.findings() if each["severity"] != "info"], [])

    def test_a_merged_ascend_job_has_its_ranks(self):
        self.model(ranks=3, cause="slow-compute", skew_us=5000)
        self.moeflow("merge", "job", "-o", "ascend/")
        seen = []
        for form in ("job", "ascend"):
            self.ranks(form)
            seen.append([self.cells(table, columns) for table, columns in self.COLUMNS.items()])
            self.assertEqual(self.column("slow_ranks", "slow"), list("010"))
        self.assertEqual(seen[0], seen[1])


class Workers(JobCase):
    def test_a_rank_that_lacks_the_first_cycle_joins_the_second(self):
        self.save(play((1, 2))[0][:3], "job/a{rank}.json")
        self.save(play((7, 8))[0], "job/b{rank}.json")
        self.ranks("job")
        self.assertEqual(self.cells("captures", "rank,cycle")[-1], ["3", "1"])
        self.assertEqual(self.column("exchanges", "members"), ["3"] * 8 + ["4"] * 8)

    def test_another_run_is_a_duplicate_and_no_cycle(self):
        self.save(play((1, 2))[0], "job/a{rank}.json", host_name="one")
        for steps, host in (((2, 3), "one"), ((7, 8), "two")):
            self.save(play(steps)[0], "job/b{rank}.json", host_name=host)
            self.ranks("job")
            self.assertEqual(self.column("captures", "use"), ["used"] * 4 + ["duplicate"] * 4)
            self.assertEqual(len(self.findings("data.duplicate_rank")), 1)

    def test_cycles_of_a_process_that_names_no_rank_or_steps(self):
        for stamp, steps in ((1, (1, 2)), (2, (7, 8))):
            for trace in play(steps)[0]:
                events = [e for e in trace.events if not e["name"].startswith("ProfilerStep")]
                self.write_trace(f"job/box_70{trace.rank}.{stamp}.pt.trace.json", events)
        self.ranks("job")
        self.assertEqual(self.cells("workers", "rank_origin,cycles"), [["numbered", "2"]] * 4)
        self.assertEqual(self.column("slow_ranks", "slow"), list("0010"))

    def test_a_graph_capture_is_no_run(self):
        traces, _ = play()
        self.save(traces)
        self.save(traces[:1], "job/capture_traces/graph_capture_rank_{rank}.json")
        self.analyze("job")
        self.assertEqual(self.column("captures", "rank"), list("0123"))
        self.assertEqual([each["rule"] for each in self.findings("data.")], ["data.not_a_run"])

    def test_a_rank_without_usable_times_is_named(self):
        for rank in range(3):
            self.step_csv(rank, *[(400, 100)] * (rank < 2))
        self.ranks("job")
        self.assertEqual(self.findings("data.rank_not_compared")[0]["subject"], {"left_out": "2"})

    def test_no_culprit_speaks_for_the_captured_ranks(self):
        for rank in range(2):
            self.step_csv(rank, (400, 100), metadata={"distributed_args": {"world_size": 8}})
        self.assertIn("The job's other 6 are not checked", self.ranks("job").stdout)


class Inferred(JobCase):
    def test_an_unknown_kernel_that_ends_together_is_an_exchange(self):
        for skews_us in (SKEWS_US, (0,) * 4):
            traces, lasts = play(exchange=UNKNOWN, compute="acme_attention", skews_us=skews_us)
            self.save(traces)
            self.ranks("job")
            expected = [["inferred", "acme::ring_v2", str(last)] for last in lasts]
            self.assertEqual(self.cells("exchanges", "type,kind,last_rank"), expected)
            self.assertEqual(self.column("slow_ranks", "slow"), list("0010"))
            self.assertEqual(len(self.findings("data.inferred_exchange")), 1)

    def test_unknown_compute_of_ranks_in_step_is_none(self):
        for slow in (None, 2):
            self.save(play(compute="acme_attention", slow=slow)[0])
            self.ranks("job")
            self.assertEqual(set(self.column("exchanges", "type")), {"collective"})
            self.assertEqual(self.findings("data."), [])
        self.save([Trace(rank).steps(4, extra={"acme_tail": 50}) for rank in range(4)])
        self.ranks("job")
        self.assertEqual(set(self.column("exchanges", "type")), {"fused"})


class Pipelines(JobCase):
    def pipeline(self, skews_us, has_streams):
        """Three stages pass 12 batches forward, and then back. A transfer takes 40 us."""
        rng, traces, free = random.Random(3), [Trace(rank) for rank in range(3)], [10**6] * 3
        group = {"Process_Group_Name": "pp", "Process_Group_Ranks": "[0, 1, 2]"}
        group |= {"In_msg_nelems": 512, "dtype": "BFloat16"}
        for _ in range(12):
            for sender, receiver in ((0, 1), (1, 2), (2, 1), (1, 0)):
                work = rng.randrange(300, 900)
                traces[sender].kernel(EXPERTS, free[sender] + skews_us[sender], work)
                free[sender] += work
                end = max(free[sender], free[receiver]) + 40
                for rank, side in ((sender, "send"), (receiver, "recv")):
                    stream = 20 + has_streams * min(sender, receiver)
                    start, dur = free[rank] + skews_us[rank], end - free[rank]
                    traces[rank].kernel(SEND_RECV, start, dur, stream, Collective_name=side, **group)
                    free[rank] = end
        self.save(traces)
        self.ranks("job")
        found = self.cells("exchanges", "type,ranks,transfer_us,bytes")
        pairs = ["0, 1", "1, 2", "1, 2", "0, 1"] * 12
        self.assertEqual(found, [["p2p", pair, "40.0", "1024"] for pair in pairs])
        self.assertEqual(self.column("workers", "stage"), list("012"))

    def test_sends_meet_their_receives_without_a_common_clock(self):
        self.pipeline((0, 90_000, -4000), has_streams=True)
        self.assertEqual(self.column("clock_offsets", "offset_us", float), [0, 90_000, -4000])

    def test_one_stream_for_two_peers_is_matched_by_its_ends(self):
        self.pipeline((0, 0, 0), has_streams=False)

    def test_unnamed_groups_in_one_series_are_told_apart(self):
        """Rows and columns of a 2 x 2 grid take turns, and the rows do not run in step."""
        rng, traces = random.Random(1), [Trace(rank) for rank in range(4)]
        turns = [((0, 1), 0), ((2, 3), 3000), ((0, 2), 6000), ((1, 3), 9000)]
        for step in range(10):
            for members, at in turns:
                end = 10**6 + 12_000 * step + at + rng.randrange(200)
                for rank in members:
                    dur = rng.randrange(100, 600)
                    traces[rank].kernel(EXPERTS, end - dur - 100, 100)
                    traces[rank].kernel(ALL_REDUCE, end - dur, dur)
            start = 1_010_000 + 12_000 * step + rng.randrange(500)
            for trace in traces:
                trace.kernel(ALL_REDUCE, start, 90, Process_Group_Name="all")
        self.save(traces)
        self.ranks("job")
        counts = collections.Counter(self.column("exchanges", "ranks"))
        self.assertEqual(counts, dict.fromkeys(("0, 1", "2, 3", "0, 2", "1, 3", "0-3"), 10))


class Captures(JobCase):
    def delayed(self, is_recorded):
        """Rank 3 comes 200 ms late to the first exchange."""
        traces, _ = play(slow=None, skews_us=(0,) * 4)
        for trace in traces:
            if trace.rank < 3:
                trace.kernel(ALL_REDUCE, 800_000, 200_050, call=trace.launch(799_999))
            else:
                trace.kernel(ALL_REDUCE, 1_000_000, 50, call=trace.launch(999_999))
            if is_recorded:
                trace.host("load", 799_000, 10)
        self.save(traces)
        self.ranks("job")

    def test_a_late_profiler_is_no_late_rank(self):
        self.delayed(is_recorded=False)
        (finding,) = self.findings("data.")
        self.assertEqual((finding["rule"], finding["subject"]), ("data.start_skew", {"late_rank": 3}))
        self.assertEqual(self.column("exchanges", "start_up"), ["1"] + ["0"] * 16)
        self.assertLess(max(self.column("rank_waits", "caused_us", float)), 5000)

    def test_a_rank_that_was_recording_is_really_late(self):
        self.delayed(is_recorded=True)
        self.assertEqual(self.findings("data."), [])
        self.assertGreater(self.column("rank_waits", "caused_us", float)[3], 600_000)

    def test_a_list_cut_short_yields_to_the_step_table(self):
        for rank, count in enumerate((20, 3)):
            rows = ["Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"]
            for i in range(count):
                start, name = 10**15 + 50 * i, f"hcom_allReduce__123_{i}_1"
                rows.append(line(1, "mm", "MatMul", "AI_CORE", start, 30 - 20 * rank))
                wait = (name, "hcom_allReduce_", "COMMUNICATION", start + 30 - 20 * rank)
                rows.append(line(1, *wait, 15 + 20 * rank))
            self.write(self.profile(rank) / "kernel_details.csv", "".join(rows))
            table = f"Step,{CSV_HEADER}\n" + line(1, *times(600, 100))
            self.write(self.profile(rank) / "step_trace_time.csv", table)
        self.ranks("job")
        self.assertEqual(self.findings("data.cut_short")[0]["subject"], {"cut_ranks": "1"})
        self.assertEqual(self.cells("slow_ranks", "slow,basis"), [["0", "steps"]] * 2)

    def test_both_step_tables_have_one_bubble(self):
        traces = [Trace(rank) for rank in range(2)]
        for trace in traces:
            for step in range(3):
                start = 1000 * step
                trace.host(f"ProfilerStep#{step}", start, 990)
                trace.kernel(EXPERTS, start + 20, 400, call=trace.launch(start + 1))
                call = trace.launch(start + 2)
                trace.kernel(SEND_RECV, start + 430, 300, call=call, Collective_name="recv")
        self.save(traces)
        self.analyze("job")
        columns = "Step,Computing,Free,Stage,Bubble"
        cluster = [row[1:] for row in self.cells("cluster_step_trace_time", f"Type,{columns}") if row[0] == "rank"]
        self.assertCountEqual(cluster, self.cells("step_trace_time", columns))
        self.assertEqual({decimal.Decimal(row[-1]) for row in cluster}, {300})

    def test_of_too_many_exchanges_the_longest_waits_are_listed(self):
        self.save(play()[0])
        self.ranks("job")
        longest = sorted(self.column("exchanges", "longest_wait_us", float))[-3:]
        done = self.ranks("job", "--set", "job.max_exchanges=3")
        self.assertIn("3 of 16 exchanges", done.stdout)
        self.assertEqual(sorted(self.column("exchanges", "longest_wait_us", float)), longest)
