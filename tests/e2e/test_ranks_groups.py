"""Stages and expert groups of timelines whose kernels name no group, and whose timing repeats."""

from device_case import COMBINE, EXPERTS, Trace
from ranks_case import CSV_HEADER, RanksCase, line, times


class Stages(RanksCase):
    def save(self, rank, name=None, layers=3, factor=1, **info):
        trace = Trace().steps(3, layers=layers, slower={EXPERTS: factor})
        info = {"distributedInfo": {"rank": rank, **info}}
        self.write_trace(f"job/{name or rank}.json", trace.events, **info)

    def assert_second_stage_is_heavier(self):
        self.ranks("job")
        self.assertEqual(self.column("slow_ranks", "stage"), ["0", "0", "1", "1"])
        self.assertEqual(self.culprits(), [])
        self.assertEqual(self.findings("ranks.stage_imbalance")[0]["subject"]["stage"], 1)

    def test_from_pytorchs_process_groups(self):
        for rank in range(4):
            members = [rank % 2, rank % 2 + 2]
            pipeline = {
                "pg_desc": "PIPELINE_MODEL_PARALLEL_GROUP",
                "ranks": members if rank % 2 else str(members),
            }
            groups = [{"pg_desc": "default_pg", "ranks": [0, 1, 2, 3]}, pipeline]
            self.save(rank, factor=1 + rank // 2, pg_config=groups)
        self.assert_second_stage_is_heavier()

    def test_from_sglangs_file_names(self):
        for rank in range(4):
            self.save(rank, f"17-TP-{rank % 2}-PP-{rank // 2}.trace", factor=1 + rank // 2)
        self.assert_second_stage_is_heavier()

    def test_from_the_number_of_layers(self):
        for rank in range(4):
            self.save(rank, layers=3 + 2 * (rank // 2))
        self.assert_second_stage_is_heavier()


class Matching(RanksCase):
    def test_a_second_group_is_found_by_its_steps(self):
        """Rank 3 takes 90 us longer in each of 9 layers, and only rank 2 waits for it."""
        for rank, slower in enumerate(({}, {}, {COMBINE: 4}, {EXPERTS: 1.9})):
            trace = Trace().steps(3, slower=slower)
            self.write_trace(f"job/{rank}.json", trace.events, distributedInfo={"rank": rank})
        self.ranks("job")
        self.assertEqual(self.column("rank_matches", "reference_rank"), ["0", "0", "2", "2"])
        self.assertEqual(self.column("rank_waits", "waited_us", float), [0, 0, 810, 0])

    def test_a_few_named_operators_line_up_the_fused_kernels(self):
        """Rank 1 has steps 1 to 4 and rank 0 steps 0 to 3, of four fused kernels each."""
        for rank in range(2):
            rows = ["Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"]
            for step in range(rank, rank + 4):
                start = 10**15 + 70_000 * rank + 1000 * step
                for at in (start, start + 400):
                    rows.append(line("Gmm", "GroupedMatmul", "AI_CORE", at + 60, 200))
                    for kind, offset in (("Dispatch", 0), ("Combine", 300)):
                        name = f"MoeDistribute{kind}"
                        rows.append(line(name, name, "MIX_AIV", at + offset, 50))
                name = f"hcom_allReduce__123_{step}_1"
                rows.append(line(name, "hcom_allReduce_", "COMMUNICATION", start + 900, 30))
            self.write(self.profile(rank) / "kernel_details.csv", "".join(rows))
        self.ranks("job")
        fused = [row for row in self.read_csv("rank_matches.csv") if "fused" in row["channel"]]
        self.assertEqual([(row["method"], row["shift"]) for row in fused][1], ("clock", "4"))


class ClusterTable(RanksCase):
    def table(self, name="cluster_step_trace_time.csv"):
        """Half of a step is communication, and on rank 1 all of that is receives."""
        rows = [line(5, "rank", 0, *times(400, 100))]
        rows.append(line(5, "rank", 1, 400, 500, 0, 500, 100, 500, 500, 0, 0))
        return self.write(f"job/{name}", f"Step,Type,Index,{CSV_HEADER}\n" + "".join(rows))

    def test_analyze_gives_its_verdict_and_bubble(self):
        done = self.moeflow("analyze", self.table())
        self.assertIn("None of the 2 ranks", done.stdout)
        self.assertEqual(self.column("triage", "exposed_comm_pct", float), [50, 50])
        (finding,) = self.findings("device.communication_bound")
        self.assertIn("bubble, take 250.0 us", str(finding["evidence"]))
        self.assertIsNone(finding["next_command"])

    def test_no_device_is_triaged_twice(self):
        self.table()
        self.table("copy.csv")
        self.moeflow("analyze", "job")
        self.assertEqual(self.column("triage", "rank"), ["0", "1"])
        for rank in range(2):
            self.step_csv(rank, (900, 50))
        self.moeflow("analyze", "job")
        self.assertEqual(self.column("triage", "compute_pct", float), [90, 90])

    def test_stored_steps_are_narrowed_like_a_timeline(self):
        paths = [self.table(), self.step_csv(1, *[(400, 100)] * 5)]
        for path, steps in zip(paths, ("5", "1-5"), strict=True):
            done = self.moeflow("analyze", path, "--steps", 5, "--rank", 1)
            self.assertEqual(done.stderr, "")
            self.assertEqual(self.column("step_trace_time", "Step"), ["5"])
            refused = self.moeflow("analyze", path, "--steps", 9, expect=1)
            self.assertIn(f"steps: {steps}", refused.stderr)
