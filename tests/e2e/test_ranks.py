"""`moeflow ranks` on step tables and operator lists whose answers can be worked out by hand."""

import json
import statistics

from ranks_case import CSV_HEADER, RanksCase, line, times
from workbook import Workbook


class OwnTime(RanksCase):
    def test_blames_the_rank_that_waits_least(self):
        for rank, step in enumerate([(400, 100), (410, 100), (700, 120), (400, 320), (400, 90)]):
            self.step_csv(rank, step)
        self.ranks("job")
        self.assertEqual(self.column("slow_ranks", "own_us", float), [500, 510, 820, 720, 490])
        self.assertEqual(
            self.column("slow_ranks", "excess_us", float), [-115, -100, 315, 215, -125]
        )
        self.assertEqual(self.column("slow_ranks", "threshold_us", float), [50] * 5)
        self.assertEqual(self.blamed(), [(2, "compute"), (3, "host")])
        first = self.findings()[0]
        self.assertEqual((first["severity"], first["impact_us"]), ("high", 315))
        self.assertEqual(first["subject"]["device"], 2)
        self.assertIn("stages are unknown", json.dumps(first["evidence"]))

    def test_two_ranks_are_enough_and_the_threshold_is_exclusive(self):
        self.step_csv(0, (400, 100))
        for free, expected in ((150, []), (150.01, [(1, "host")])):
            self.step_csv(1, (400, free))
            self.ranks("job")
            self.assertEqual(self.blamed(), expected)
        self.ranks("job", "--min-difference", "6%")
        self.assertEqual(self.blamed(), [])

    def test_counts_the_slow_steps(self):
        self.step_csv(0, (400, 100), (400, 100), (400, 100))
        self.step_csv(1, (600, 100), (400, 100), (700, 100))
        self.ranks("job")
        self.assertEqual(self.column("slow_ranks", "slow_steps"), ["0", "2"])
        self.assertEqual(self.column("slow_rank_steps", "slow"), list("010001"))
        self.assertIn("slow in 2 of 3 steps", json.dumps(self.findings()[0]))
        self.assertAlmostEqual(self.findings()[0]["impact_us"], 500, delta=0.01)
        self.ranks("job", "--steps", "2")
        self.assertEqual(self.blamed(), [])

    def test_ranks_that_take_turns_are_no_culprits(self):
        for rank in range(4):
            self.step_csv(rank, *[(400, 200 if step == rank else 100) for step in range(4)])
        self.ranks("job")
        self.assertEqual([finding["rule"] for finding in self.findings()], ["ranks.slow_steps"])

    def test_a_step_cut_by_the_capture_is_not_compared(self):
        self.step_csv(0, (200, 50, 500), (400, 100), (400, 100))
        self.step_csv(1, (400, 100), (400, 100), (400, 100))
        self.ranks("job")
        self.assertEqual(self.column("slow_ranks", "excess_us", float), [0, 0])

    def test_folds_the_slow_ranks_of_one_host(self):
        for rank in range(12):
            free = {4: 300, 5: 400, 7: 300, 9: 250}.get(rank, 100)
            root = f"node{rank // 4}_{700 + rank}_20260101000000000_ascend_pt"
            self.step_csv(rank, (400, free), root=root)
        self.ranks("job")
        self.assertEqual(
            [finding["subject"] for finding in self.findings()],
            [
                {"rank": 5, "cause": "host", "host": "node1", "device": 5, "ranks": [4, 5, 7]},
                {"rank": 9, "cause": "host", "host": "node2", "device": 1},
            ],
        )


class Stages(RanksCase):
    def assert_two_stages(self):
        self.assertEqual(self.column("slow_ranks", "stage"), list("0011"))
        self.assertEqual(
            [finding["rule"] for finding in self.findings()], ["ranks.stage_imbalance"]
        )
        self.assertEqual(self.findings()[0]["subject"], {"stage": 1})
        self.assertEqual(self.findings()[0]["impact_us"], 300)

    def test_from_the_declared_layout(self):
        sizes = {"pipeline_model_parallel_size": 2, "data_parallel_size": 2, "world_size": 4}
        for rank, step in enumerate([(300, 100), (310, 90), (600, 100), (610, 80)]):
            self.step_csv(rank, step, metadata={"distributed_args": sizes})
        self.ranks("job")
        self.assert_two_stages()
        rows = self.read_csv("cluster_step_trace_time.csv")
        self.assertEqual(
            [
                [row[name] for name in ("Index", "Computing", "Free", "DP Index", "PP Index")]
                for row in rows[2:]
            ],
            [
                ["2", "600.0", "100.0", "0", "1"],
                ["3", "610.0", "80.0", "1", "1"],
                ["(0, 1)", "310.0", "100.0", "NA", "NA"],
                ["(2, 3)", "610.0", "100.0", "NA", "NA"],
            ],
        )

    def test_from_the_operators(self):
        for rank in range(4):
            self.step_csv(rank, (300 + 300 * (rank // 2), 100))
            pipeline, stage = f"{7001 + rank % 2}", f"{8001 + rank // 2}"
            send = (
                f"hcom_batchSendRecv__{pipeline[1:]}_0_1@{pipeline}",
                0,
                350 if rank < 2 else 50,
            )
            reduce = (f"hcom_allReduce__{stage[1:]}_0_1@{stage}", 500, 10 + rank)
            self.operators(rank, [send, reduce, ("hcom_allGather__009_0_1@9009", 900, 20)])
        self.ranks("job")
        self.assert_two_stages()
        waits = [list(row.values())[:6] for row in self.read_csv("rank_waits.csv")]
        self.assertEqual(waits[0], ["0", "collective", "2", "2", "0.0", "1.0"])
        self.assertEqual(waits[4], ["0", "p2p", "1", "0", "300.0", "0.0"])
        self.assertEqual(waits[6], ["2", "p2p", "1", "1", "0.0", "300.0"])

    def cluster_rows(self):
        return [(5, "rank", rank, *times(300 + 300 * (rank // 2), 100)) for rank in (3, 0, 2, 1)]

    def test_from_a_cluster_database(self):
        stages = [(5, "stage", ranks, *times(1, 1)) for ranks in ("(2, 3)", "(0, 1)")]
        name = "cluster_analysis_output/cluster_analysis.db"
        self.database(
            name, "ClusterStepTraceTime", "step,type,[index]", self.cluster_rows() + stages
        )
        self.ranks(".")
        self.assert_two_stages()

    def test_from_either_form_of_the_groups_file(self):
        rows = "".join(line(*row) for row in self.cluster_rows())
        table = self.write("cluster_step_trace_time.csv", f"Step,Type,Index,{CSV_HEADER}\n{rows}")
        stages = [[1, 0], [2, 3]]
        newer = {"collective": stages, "p2p": [[0, 2], [1, 3]], "comm_group_parallel_info": []}
        for groups in (newer, {"collective": [[0, 2], [1, 3]], "p2p": stages}):
            self.write_json("communication_group.json", groups)
            self.ranks(table)
            self.assert_two_stages()


class Links(RanksCase):
    def run_links(self, links, group_ranks=(0, 1, 2, 3), **options):
        """`links` maps (src, dst) within the group to (transport, MB, ms); the rest are usual."""
        for src, rank in enumerate(group_ranks):
            entries = {}
            for dst in set(range(4)) - {src}:
                transport, size, time = links.get((src, dst), ("HCCS", 2.0, 0.1))
                entries[f"{src}-{dst}"] = {
                    "Transport Type": transport,
                    "Transit Size(MB)": size,
                    "Transit Time(ms)": time,
                    "Bandwidth(GB/s)": size / time,
                }
            matrix = {"step1": {"collective": {"hcom_allReduce__001_0_1@7001": entries}}}
            self.write_json(self.profile(rank) / "communication_matrix.json", matrix)
            self.step_csv(rank, (400, 100))
        self.ranks("job", **options)
        return self.findings("ranks.slow_link")

    def test_names_global_ranks(self):
        found = self.run_links({(1, 2): ("HCCS", 2.0, 0.4)}, group_ranks=(2, 3, 0, 1))
        self.assertEqual([each["subject"] for each in found], [{"src_rank": 3, "dst_rank": 0}])
        self.assertEqual(found[0]["impact_us"], 300)
        worst = self.read_csv("rank_links.csv")[0]
        self.assertEqual((worst["bandwidth_gb_s"], worst["usual_gb_s"]), ("5.0", "20.0"))

    def test_other_transports_and_small_packets_are_not_slow(self):
        links = {
            (0, 1): ("RDMA", 2.0, 0.4),
            (1, 0): ("RDMA", 2.0, 0.41),
            (2, 3): ("HCCS", 0.01, 0.09),
        }
        self.assertEqual(self.run_links(links), [])

    def test_folds_the_links_of_one_rank(self):
        found = self.run_links({(3, dst): ("HCCS", 2.0, 0.3 + dst / 10) for dst in range(3)})
        self.assertEqual([each["subject"] for each in found], [{"src_rank": 3, "dst_rank": 2}])
        self.assertIn("2 more link(s) of rank 3", json.dumps(found))


class SlowCardTool(RanksCase):
    COMPUTING = (400, 400, 400, 400, 520, 700, 200)

    def databases(self, computing):
        return [
            self.database(
                f"card{card}/analysis.db",
                "StepTraceTime",
                "deviceId,step",
                [(card, str(step), *times(time + step, 100)) for step in (1, 3)],
            )
            for card, time in enumerate(computing)
        ]

    def test_speed_threshold_counts_standard_deviations(self):
        paths = self.databases(self.COMPUTING)
        for flag, k, speeds in (
            ("--db-path", 0.2, "nnnnssf"),
            ("--db-paths", 1, "nnnnnsf"),
            ("--db-path", 2, "n" * 7),
        ):
            self.ranks(flag, *paths, "--speed-threshold", k)
            self.assertEqual(
                "".join(name[0] for name in self.column("rank_speeds", "speed")), speeds
            )
        mean, sigma = statistics.mean(self.COMPUTING), statistics.stdev(self.COMPUTING)
        row = self.read_csv("rank_speeds.csv")[5]
        self.assertAlmostEqual(float(row["computing_sigmas"]), (700 - mean) / sigma, delta=0.006)
        self.assertAlmostEqual(
            float(row["computing_pct"]), 100 * (700 - mean) / (mean + 2), delta=0.006
        )
        self.assertIn("negative", self.ranks(*paths, "--speed-threshold=-1", expect=2).stderr)

    def test_a_negligible_difference_flags_nothing(self):
        done = self.ranks(*self.databases([400 + card / 100 for card in range(8)]))
        self.assertEqual(set(self.column("rank_speeds", "speed")), {"normal"})
        self.assertIn("Slow ranks: none. Fast ranks: none.", done.stdout)

    def test_equal_devices_of_two_hosts_stay_apart(self):
        for host in "ab":
            rows = [
                (card, "1", *times(700 if (host, card) == ("b", 1) else 400, 100))
                for card in range(4)
            ]
            self.database(f"{host}/analysis.db", "StepTraceTime", "deviceId,step", rows)
        self.ranks("a/analysis.db", "b/analysis.db")
        self.assertEqual(self.column("slow_ranks", "device"), list("01230123"))
        self.assertEqual(self.blamed(), [(5, "compute")])
        self.assertEqual(len(self.findings("data.ranks_numbered")), 1)

    def test_output_is_a_workbook_or_the_report(self):
        paths = self.databases(self.COMPUTING)
        self.moeflow("ranks", *paths, "--output", "cards.xlsx")
        book = Workbook(self.dir / "cards.xlsx")
        summary = {row["item"]: (row["value"], row["status"]) for row in book.records("summary")}
        self.assertEqual(summary["Imbalance"], ("yes", "abnormal"))
        self.assertEqual(summary["Slow ranks"], ("4, 5", "abnormal"))
        self.assertEqual(summary["Fast by communication"], ("6", "abnormal"))
        self.assertEqual(
            dict(list(book.records("detail")[5].items())[:6]),
            {
                "device_id": 5,
                "avg_computing": 702,
                "std_computing": 1.414,
                "task_count": 2,
                "avg_communication": 198,
                "std_communication": 1.414,
            },
        )
        self.moeflow("ranks", *paths, "--output", "cards.md")
        self.assertIn("Rank 5 (device 5) holds", (self.dir / "cards.md").read_text())
        self.moeflow("ranks", *paths, "--output", "cards.txt", expect=2)


class BadInput(RanksCase):
    def top_of_report(self):
        return self.read_text("report.md").split("\n## ")[0]

    def test_missing_ranks_are_named(self):
        for rank in (0, 1, 5):
            self.step_csv(rank, (400, 100), metadata={"distributed_args": {"world_size": 8}})
        self.ranks("job")
        self.assertIn("Missing ranks: 2-4, 6, 7", self.top_of_report())
        self.ranks("job", "--rank", "0,1")
        self.assertEqual((self.findings(), self.column("slow_ranks", "rank")), ([], ["0", "1"]))
        self.assertIn("ranks: 0-1,5", self.ranks("job", "--rank", "3", expect=1).stderr)

    def test_a_duplicate_rank_is_named_and_not_averaged(self):
        self.step_csv(0, (400, 100))
        self.step_csv(1, (400, 100))
        self.step_csv(1, (800, 100), root="second_ascend_pt")
        self.ranks("job")
        self.assertIn("Duplicate rank 1", self.top_of_report())
        self.assertEqual(self.column("slow_ranks", "own_us", float), [500, 500])

    def test_mixed_runs_give_one_warning_and_no_sure_culprit(self):
        for rank in range(2):
            self.step_csv(rank, (400, 100))
            self.step_csv(rank, (400, 100), root=f"second{rank}_ascend_pt")
        self.step_csv(2, (700, 100))
        self.ranks("job")
        self.assertIn("Duplicate rank(s) 0, 1: 2 sources", self.top_of_report())
        self.assertEqual(len(self.findings("data.duplicate_rank")), 1)
        [slow] = self.findings("ranks.slow_rank")
        self.assertEqual((slow["severity"], slow["confidence"]), ("low", "low"))

    def test_a_rank_with_another_pace_is_doubted(self):
        for rank, (own_us, step_us) in enumerate([(500, 1000), (500, 1000), (3000, 3500)]):
            row = f"{rank},1,{own_us},500,0,500,0,{step_us},0,500,0\n"
            text = f"Device_id,Step,{CSV_HEADER}\n{row}"
            self.write(self.profile(rank) / "step_trace_time.csv", text)
        self.ranks("job")
        [slow] = self.findings("ranks.slow_rank")
        self.assertIn("(83 %)", slow["title"])
        self.assertNotEqual(slow["confidence"], "high")
        self.assertIn("come from the same run", self.read_text("report.md"))

    def test_files_of_one_profile_are_one_rank(self):
        for rank in range(2):
            self.step_csv(rank, (400 + 200 * rank, 100))
            self.operators(rank, [("hcom_allReduce__001_0_1@7001", 200 * rank, 500 - 200 * rank)])
        self.ranks(*sorted(self.dir.glob("job/*/*/*")))
        self.assertEqual((self.blamed(), self.findings("data.")), ([(1, "compute")], []))
        self.assertEqual(self.column("rank_waits", "caused_us", float), [0, 200])

    def test_one_rank_cannot_be_compared(self):
        done = self.ranks(self.step_csv(0, (400, 100)))
        self.assertIn("cannot be compared", done.stdout)
        self.assertIn("cannot be compared", self.top_of_report())
        self.assertIn("unknown", self.read_csv("rank_speed_summary.csv")[0]["value"])

    def test_a_damaged_table_costs_its_rank_only(self):
        paths = [self.step_csv(rank, (400, 100)) for rank in range(3)]
        for bad, words in (("4o0", "not a number"), ("-400", "negative"), ("", "missing")):
            self.write(paths[1], paths[0].read_text().replace(",400,", f",{bad},"))
            done = self.ranks("job", expect=3)
            self.assertRegex(done.stderr, rf"step_trace_time.csv:2: Computing is .*{words}")
            self.assertEqual(self.column("slow_ranks", "rank"), ["0", "2"])

    def test_an_empty_table_is_named(self):
        self.step_csv(0, (400, 100))
        self.step_csv(1, (400, 100))
        self.step_csv(2)
        self.assertRegex(self.ranks("job").stderr, r"r2_ascend_pt has no .* step times")

    def test_a_cluster_table_with_a_rank_twice_is_refused(self):
        rows = line(1, "rank", 3, *times(400, 100)) * 2
        table = self.write("cluster.csv", f"Step,Type,Index,{CSV_HEADER}\n{rows}")
        self.assertIn("duplicate rank 3", self.ranks(table, expect=1).stderr)

    def test_a_trace_without_device_work_is_refused(self):
        trace = self.write_trace("t.json", [{"name": "f", "ph": "X", "ts": 0, "dur": 1}])
        self.assertIn("no kernels, step times or communication", self.ranks(trace, expect=1).stderr)
