"""The msprof input on captured profiles, against counts made with other tools."""

import csv

import harness
from msprof_case import MsprofCase

DATA = harness.SHARED_DATA / "msprof"
BY_PROCESS = """SELECT process_name, count(*) FROM spans JOIN tracks ON tracks.rowid = spans.track
                GROUP BY 1"""
EVENTS = "SELECT value FROM metadata WHERE key = 'events'"
TORCH = {"Python": 2899, "CANN": 3973, "Ascend Hardware": 1749, "HCCL": 376}
PROF = {"Ascend Hardware": 535, "HCCL": 300, "Overlap Analysis": 382}
LEVEL_0 = {"Python": 2899, "Ascend Hardware": 1749, "HCCL": 4, "Overlap Analysis": 701}
OLD = {"CANN": 1, "Ascend Hardware": 494, "HCCL": 338, "Overlap Analysis": 216}


def only(pattern):
    (path,) = DATA.glob(pattern)
    return path


@harness.needs_shared_data
class Counts(MsprofCase):
    def test_events_by_process(self):
        for pattern, events, spans in [
            ("torch_910a_text_l1/rank0*", 12374, TORCH | {"Overlap Analysis": 697}),
            ("torch_910a_text_l1/rank1*", 12351, TORCH | {"Overlap Analysis": 699}),
            ("torch_910a_text_l0/rank0*", 7969, LEVEL_0),
            ("prof_910b_derived/input/*HRIO", 7215, PROF | {"CANN": 1134}),
            ("prof_910b_derived/input/*CNHM", 3753 + 3754, PROF | {"CANN": 1139}),
            ("prof_2023_timeline/*/*/timeline/msprof_0_2_1.json", 1108, OLD),
        ]:
            with self.subTest(pattern):
                counts = {
                    name: int(count) for name, count in self.select(BY_PROCESS, only(pattern))
                }
                self.assertEqual(counts, spans)
                self.assertEqual(self.select(EVENTS, only(pattern)), [(str(events),)])

    def test_csv_rows_and_their_durations(self):
        for pattern, rows, sum_us in [
            ("torch_910a_text_l1/rank0*/*/kernel_details.csv", 349, 80749.400),
            ("torch_910a_text_l1/rank1*/*/kernel_details.csv", 349, 65037.006),
            ("torch_910a_text_l0/rank0*/*/kernel_details.csv", 349, 45446.127),
            ("prof_910b_derived/input/*HRIO/*/op_summary*", 191, 108841.491),
            ("prof_910b_derived/input/*CNHM/*/op_summary*", 191, 106357.602),
            ("torch_cann83_4rank/rank_0*", 2463, 651464.360),
            ("torch_2023_rdma/*", 21, 37370.9655),
            ("csv_2026/a3_*", 8, 132.178),
            ("csv_2026/op_summary_slice.csv", 15, 33.527),
            ("csv_2026/task_time_slice.csv", 15, 33.527),
        ]:
            with self.subTest(pattern):
                (found,) = self.select("SELECT intervals, sum_ns FROM sources", only(pattern))
                self.assertEqual(int(found[0]), rows)
                self.assertAlmostEqual(int(found[1]), sum_us * 1000, delta=1)

    def test_a_timeline_alone_has_the_work_that_its_csv_lists(self):
        sql = "SELECT name FROM spans WHERE cat IN ('kernel', 'comm_op') ORDER BY name"
        for timeline, table in [
            ("torch_910a_text_l1/rank0*/*/trace_view.json", "kernel_details.csv"),
            ("torch_910a_text_l0/rank0*/*/trace_view.json", "kernel_details.csv"),
            ("prof_910b_derived/input/*HRIO/*/msprof_*.json", "op_summary_20250109084754.csv"),
        ]:
            with open(only(timeline).with_name(table), newline="", encoding="utf-8") as file:
                names = sorted((row.get("Name") or row["Op Name"],) for row in csv.DictReader(file))
            self.assertEqual(self.select(sql, only(timeline)), names, timeline)
            self.assertEqual(self.select(sql, only(timeline).parents[1]), names, timeline)

    def test_tables_of_the_unified_database(self):
        folder = only("torch_910a_db_l1/rank0*")
        self.assertEqual(
            dict(self.select(BY_PROCESS, folder)),
            {"Ascend Hardware": "1742", "Communication": "376", "CANN": "3972", "Python": "2899"},
        )
        counts = dict(self.select("SELECT cat, count(*) FROM spans GROUP BY 1", folder))
        self.assertEqual(
            [counts[cat] for cat in ("kernel", "comm_op", "comm_task")], ["345", "4", "372"]
        )

    def test_ranks(self):
        sql = "SELECT rank FROM sources ORDER BY path"
        self.assertEqual(
            self.select(sql, DATA / "made_4rank" / "input"), [("2",), ("3",), ("1",), ("0",)]
        )
        self.assertEqual(
            self.select(sql, DATA / "torch_cann83_4rank"), [("0",), ("1",), ("2",), ("3",)]
        )
