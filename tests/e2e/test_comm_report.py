"""The report on communication: its tables, global ranks, findings, and stored results."""

import shutil

import ascend_model as model
from ascend_model import copy, op, sample, wait
from comm_case import DATABASE, MATRIX, TIMES, TOTAL, CommCase, load

MB = 1_000_000
PP_NAME, PP_HASH = "group_name_19", "3985310405473756128"


class ReportCase(CommCase):
    def report(self, *arguments, **options):
        return self.moeflow("comm", *arguments, "--output-dir", self.out, **options)

    def rows(self, name, *columns):
        return [tuple(row[column] for column in columns) for row in self.read_csv(name)]

    def write_rank(self, rank, *ops):
        return model.Profile(list(ops), rank=rank).write_prof(
            self.dir / "job" / f"PROF_{rank}", "sqlite"
        )


class Tables(ReportCase):
    def test_worked_example(self):
        self.report(sample().write_prof(self.dir / "PROF_1", "sqlite"))
        (summary,) = self.read_csv("comm_summary.csv")
        self.assertEqual(
            list(summary.values())[:8],
            ["0", "2", "504.0", "200.0", "294.0", "200.0", "10.0", "4000000"],
        )
        self.assertEqual(
            self.rows(
                "comm_bandwidth.csv", "transport", "packet_size", "packets", "bandwidth_gb_s"
            ),
            [
                ("HCCS", "0.5 to 2 MB", "1", "20.0"),
                ("PCIE", "0.5 to 2 MB", "1", "12.5"),
                ("RDMA", "0.5 to 2 MB", "1", "10.0"),
            ],
        )
        self.assertEqual(
            self.rows("comm_kinds.csv", "kind", "elapse_us"),
            [("allreduce", "400.0"), ("send", "104.0")],
        )
        for name in ("comm_times.png", "comm_bandwidth.png", "comm_links.png"):
            self.assertIn(name, self.read_text("report.md"))

    def test_analyze_agrees_and_can_be_narrowed(self):
        folder = sample(step=7).write_torch(self.dir / "a_ascend_pt", "timeline")
        self.moeflow("analyze", folder, "--steps", 7)
        self.assertEqual(
            self.rows("comm_longest_ops.csv", "step", "wait_us"), [("7", "290.0"), ("7", "4.0")]
        )
        self.assertFalse((folder / "analyze").exists())
        self.moeflow("analyze", folder, "--window", "520us..800us")
        self.assertEqual(self.rows("comm_summary.csv", "ops", "elapse_us"), [("1", "104.0")])


class GlobalRanks(ReportCase):
    def links(self):
        return self.rows("comm_links.csv", "src_rank", "dst_rank", "dst_in_group")

    def exchange(self, number, peer, group=PP_HASH):
        return op("allGather", 0, 1_000, {0: [copy(MB, 50_000, peer)]}, group=group, src=number)

    def test_from_the_metadata(self):
        profile = model.Profile([self.exchange(1, 0, group=PP_NAME)], rank=6)
        self.report(
            profile.write_torch(
                self.dir / "a_ascend_pt", "database", groups={PP_NAME: ("pp", [2, 6])}
            )
        )
        self.assertEqual(self.links(), [("6", "2", "")])
        self.assertEqual(self.rows("comm_kinds.csv", "group", "group_name"), [(PP_HASH, "pp")])

    def test_from_the_other_members(self):
        self.write_rank(4, self.exchange(0, 1))
        self.write_rank(9, self.exchange(1, 0), self.exchange(1, 2))
        self.report("job")
        self.assertEqual(self.links(), [("4", "9", ""), ("9", "4", ""), ("9", "", "2")])
        self.assertIn("number 2 of the group", self.read_text("report.html"))

    def test_a_group_of_all_ranks(self):
        for world_size, link in ((4, ("1", "3", "")), (8, ("1", "", "3"))):
            profile = model.Profile([self.exchange(1, 3)], rank=1)
            self.report(
                profile.write_torch(
                    self.dir / f"{world_size}_ascend_pt", "database", world_size=world_size
                )
            )
            self.assertEqual(self.links(), [link])

    def test_groups_that_share_a_name_are_not_guessed(self):
        for rank in range(3):
            self.write_rank(rank, self.exchange(rank % 2, 1 - rank % 2))
        self.report("job")
        self.assertEqual([link[1] for link in self.links()], ["", "", ""])


class Findings(ReportCase):
    def write_job(self, waits_ns):
        for rank, wait_ns in enumerate(waits_ns):
            self.write_rank(
                rank, op("allReduce", 0, 1_000, {0: [wait(wait_ns), copy(MB, 50_000, 0)]}, src=rank)
            )

    def test_a_healthy_job_has_none(self):
        self.write_job([2_000, 1_000, 3_000, 100])
        self.report("job")
        self.assertEqual(self.findings(), [])

    def test_waiting_points_at_the_rank_that_waits_least(self):
        self.write_job([900_000, 900_000, 1_000, 900_000])
        self.report("job")
        (finding,) = self.findings()
        self.assertEqual((finding["rule"], finding["impact_us"]), ("comm.waiting", 900))
        self.assertIn("Rank 2 waits least", finding["evidence"][1]["text"])
        self.assertEqual(finding["next_command"], "moeflow ranks job")

    def test_even_waiting_points_at_no_rank(self):
        self.write_job([900_000, 800_000, 850_000])
        self.assertNotIn("Rank", self.report("job").stdout)
        self.assertEqual(len(self.findings("comm.waiting")), 1)

    def test_small_packets(self):
        self.write_rank(
            0,
            op(
                "allReduce",
                0,
                1_000,
                {0: [copy(8 * MB, 400_000, 1)] + [copy(4_000, 2_000, 1)] * 100},
            ),
        )
        self.report("job")
        (finding,) = self.findings()
        self.assertEqual(
            (finding["rule"], finding["subject"]), ("comm.small_packets", {"transport": "HCCS"})
        )
        self.assertAlmostEqual(finding["impact_us"], 180, places=2)


class StoredResults(ReportCase):
    TABLES = ("comm_summary.csv", "comm_bandwidth.csv", "comm_links.csv", "comm_kinds.csv")

    def setUp(self):
        super().setUp()
        prof = sample().write_prof(self.dir / "PROF_1", "sqlite")
        self.report(prof)
        self.expected = self.tables()
        self.results = prof / "analyze"
        self.torch = sample().write_torch(self.dir / "a_ascend_pt")
        self.exports = self.torch / "ASCEND_PROFILER_OUTPUT"

    def tables(self):
        return [self.read_text(name).replace("stored", "current") for name in self.TABLES]

    def test_each_form_of_msprof_gives_the_report_of_the_tasks(self):
        for names in ([TIMES, MATRIX], [DATABASE]):
            folder = self.dir / names[0].replace(".", "_")
            folder.mkdir()
            for name in names:
                shutil.copy(self.results / name, folder)
            self.report(folder)
            self.assertEqual(self.tables(), self.expected, names)
            self.assertIn("--output-dir", self.moeflow("comm", folder, expect=1).stderr)

    def test_the_condensed_form_of_pytorch_counts_nothing_twice(self):
        times, matrix = load(self.results / TIMES), load(self.results / MATRIX)
        times["Total Op Info"] = times.pop(TOTAL)
        group = sample().ops[0].group
        condensed = {
            f"allreduce-{part}@{group}": matrix[TOTAL]
            for part in ("top1", "middle", "bottom2", "total")
        }
        self.write_json(self.exports / TIMES, {"step3": {"p2p": {}, "collective": times}})
        self.write_json(self.exports / MATRIX, {"step3": {"p2p": {}, "collective": condensed}})
        self.report(self.torch)
        self.assertEqual(self.tables(), self.expected)
        self.assertEqual(self.rows("comm_longest_ops.csv", "step"), [("3",), ("3",)])

    def test_damaged_json_gives_way_to_the_database(self):
        self.write(self.exports / TIMES, (self.results / TIMES).read_text()[:300])
        self.assertIn("ends early", self.report(self.torch, expect=1).stderr)
        shutil.copy(self.results / DATABASE, self.exports / "analysis.db")
        self.assertIn("analysis.db is used instead", self.report(self.torch).stderr)
        self.assertEqual(self.tables(), self.expected)

    def test_entries_without_a_figure_are_counted(self):
        times = load(self.results / TIMES)
        del next(iter(times.values()))["Communication Time Info"]["Elapse Time(ms)"]
        self.write_json(self.exports / TIMES, times)
        self.assertIn("1 communication result(s)", self.report(self.torch).stderr)
        self.assertEqual(self.rows("comm_summary.csv", "ops"), [("1",)])
