"""The msprof input: layouts, forms, identity and bad input, on modelled profiles."""

import gzip
import json
import shutil

import ascend_model as model
from ascend_model import EPOCH_NS, STAMP, sample
from msprof_case import MsprofCase

WORK = (
    """SELECT cat, name, start_ns - %d, end_ns - start_ns FROM spans
          WHERE cat IN ('kernel', 'comm_op') ORDER BY start_ns"""
    % EPOCH_NS
)
OPS = [
    ("comm_op", "hcom_allReduce__612_0_1", "100000", "400000"),
    ("comm_op", "hcom_send__612_1_1", "550000", "104000"),
]
SAMPLE_WORK = [
    ("kernel", "aclnnMatmul_MatMulV3", "10000", "30000"),
    ("kernel", "aclnnAdd_Add", "50000", "10000"),
    *OPS,
    ("kernel", "aclnnMatmul_MatMulV3", "700000", "20000"),
]
TYPES = "SELECT op_type, core_type FROM spans WHERE cat = 'kernel' ORDER BY start_ns"
SAMPLE_TYPES = [("MatMulV3", "AI_CORE"), ("Add", "AI_VECTOR_CORE"), ("MatMulV3", "AI_CORE")]
RANKS = "SELECT rank FROM sources ORDER BY path"
EXPORTS = "mindstudio_profiler_output"


class Forms(MsprofCase):
    def test_each_form_alone_and_all_together_hold_the_same_work(self):
        everything = ["timeline", "csv", "database", "sqlite"]
        for forms in (["timeline"], ["csv"], ["database"], ["csv", "database"], everything):
            with self.subTest(forms):
                name = "_".join(forms)
                prof = sample().write_prof(self.dir / f"PROF_{name}", *forms)
                self.assertEqual(self.select(WORK, prof), SAMPLE_WORK)
                self.assertEqual(self.warnings, "")
                for suffix in ("pt", "ms"):
                    folder = sample().write_torch(self.dir / f"{name}_ascend_{suffix}", *forms)
                    sample().write_prof(folder / "PROF_1", *forms)
                    self.assertEqual(self.select(WORK, folder), SAMPLE_WORK)

    def test_the_task_database_alone_gives_the_ops(self):
        self.assertEqual(self.select(WORK, sample().write_prof(self.dir / "PROF_1", "sqlite")), OPS)

    def test_types_come_from_the_csv_or_the_database(self):
        for forms in (["timeline", "csv"], ["csv"], ["database"]):
            prof = sample().write_prof(self.dir / f"PROF_{len(forms)}{forms[0]}", *forms)
            self.assertEqual(self.select(TYPES, prof), SAMPLE_TYPES, forms)

    def test_launches_are_linked_by_connection_id(self):
        sql = """SELECT call.name, task.start_ns - call.start_ns FROM links
                 JOIN spans call ON call.rowid = from_span JOIN spans task ON task.rowid = to_span"""
        for form in ("timeline", "database"):
            prof = sample().write_prof(self.dir / f"PROF_{form}", form)
            self.assertEqual(self.select(sql, prof), [("Node@launch", "500")] * 3, form)

    def test_any_single_file_or_folder_knows_its_rank(self):
        prof = sample(rank=6).write_prof(
            self.dir / "PROF_1", "timeline", "csv", "database", "sqlite"
        )
        parts = [
            *prof.glob("**/*.db"),
            *(prof / EXPORTS).iterdir(),
            prof / EXPORTS,
            prof / "device_0",
        ]
        self.assertEqual(len(parts), 6)
        for part in parts:
            sql = "SELECT rank, (SELECT count(*) FROM spans WHERE cat = 'comm_op') FROM sources"
            self.assertEqual(self.select(sql, part), [("6", "2")], part)

    def test_renamed_and_compressed_files_are_known_by_content(self):
        timeline = sample().write_timeline(self.dir / "one.json")
        packed = self.write("two.gz", gzip.compress(timeline.read_bytes()))
        for path in (
            timeline,
            packed,
            sample().write_csv(self.dir / "3.txt"),
            sample().write_unified(self.dir / "4"),
        ):
            self.assertEqual(self.select(WORK, path), SAMPLE_WORK, path)

    def test_a_vector_collective_counts_once(self):
        path = sample().write_csv(self.dir / "kernel_details.csv")
        (row,) = [line for line in path.read_text().splitlines() if "hcom_allReduce__" in line]
        with open(path, "a", encoding="utf-8") as file:
            file.write(row.replace("N/A,N/A,hcom_allReduce__612_0_1", "7,3,AivKernel") + "\n")
        self.assertEqual(self.select(WORK, path), SAMPLE_WORK)

    def test_the_input_is_left_alone(self):
        prof = sample().write_prof(self.dir / "PROF_1", "database", "sqlite")
        for database in prof.glob("**/*.db"):
            model.alter(database, "PRAGMA journal_mode = WAL")
        before = {path: path.is_file() and path.read_bytes() for path in prof.rglob("*")}
        self.moeflow("analyze", prof)
        self.assertEqual(
            {path: path.is_file() and path.read_bytes() for path in prof.rglob("*")}, before
        )


class Exports(MsprofCase):
    def setUp(self):
        super().setUp()
        self.prof = sample().write_prof(self.dir / "PROF_1")

    def write_slices(self, count):
        events = sample().events()
        names = [event for event in events if event["ph"] == "M"]
        spans = [event for event in events if event["ph"] != "M"]
        paths = [
            self.prof / EXPORTS / f"msprof_slice_{n}_{int(STAMP) + n}.json" for n in range(count)
        ]
        return [model.write_json(path, names + spans[n::count]) for n, path in enumerate(paths)]

    def test_all_slices_are_read(self):
        self.write_slices(11)
        self.assertEqual(self.select(WORK, self.prof), SAMPLE_WORK)
        self.assertEqual(self.warnings, "")

    def test_a_missing_slice_is_named(self):
        self.write_slices(3)[1].unlink()
        self.select(WORK, self.prof)
        self.assertIn("slice 1", self.warnings)

    def test_the_newest_export_wins(self):
        model.Profile([], sample().kernels).write_timeline(
            self.prof / EXPORTS / "msprof_20240101000000.json"
        )
        sample().write_timeline(self.prof / EXPORTS / f"msprof_{STAMP}.json")
        self.assertEqual(self.select(WORK, self.prof), SAMPLE_WORK)
        self.assertIn("newest export", self.warnings)

    def test_the_old_layout_moves_to_epoch_time(self):
        events = sample().events()
        for event in events:
            if "ts" in event:
                event["ts"] = (
                    int(event["ts"].replace(".", "")) - EPOCH_NS + model.MONOTONIC_NS
                ) / 1000
        folder = self.prof / "device_0" / "timeline"
        for name in ("msprof_0_1.json", "hccl_0_1.json", "task_time_0_1.json"):
            model.write_json(folder / name, events)
        self.assertEqual(self.select(WORK, self.prof), SAMPLE_WORK)


class Identity(MsprofCase):
    def test_the_rank_is_neither_the_device_nor_the_folder_name(self):
        sample(rank=2, device=4).write_torch(self.dir / "job" / "a_rank7_ascend_pt", "csv")
        sample(rank=9, device=4).write_prof(self.dir / "job" / "b" / "PROF_3", "timeline")
        sample(rank=5, device=1).write_unified(self.dir / "job" / "c_rank8.db")
        self.assertEqual(self.select(RANKS, "job"), [("2",), ("9",), ("5",)])

    def test_unknown_ranks_are_numbered_by_host_and_device(self):
        for name, host, device in (("a", "node10", 0), ("b", "node2", 1), ("c", "node2", 0)):
            sample(rank=None, host=host, device=device).write_prof(
                self.dir / "job" / f"PROF_{name}", "csv"
            )
        self.assertEqual(self.select(RANKS, "job"), [("2",), ("1",), ("0",)])
        self.assertEqual(self.warnings.count("names no rank"), 3)

    def test_a_name_gives_the_rank_when_nothing_else_does(self):
        for name in ("rank_3", "rank7"):
            sample().write_csv(self.dir / "job" / name / "kernel_details.csv")
        self.assertEqual(self.select(RANKS, "job"), [("7",), ("3",)])

    def test_devices_of_one_timeline_have_their_own_ranks(self):
        devices = [sample(rank=8, device=2), sample(rank=3, device=5)]
        for device in devices:
            device.write_device(self.dir / "PROF_1", has_sqlite=False)
        events = [event for device in devices for event in device.events()]
        model.write_json(self.dir / "PROF_1" / EXPORTS / f"msprof_{STAMP}.json", events)
        sql = "SELECT DISTINCT device, rank FROM tracks WHERE device IS NOT NULL ORDER BY 1"
        self.assertEqual(self.select(sql, "PROF_1"), [("2", "8"), ("5", "3")])


class BadInput(MsprofCase):
    def assert_refused(self, path, *words):
        stderr = self.moeflow("analyze", path, expect=1).stderr
        for word in (*words, "hint:"):
            self.assertIn(word, stderr)
        self.assertFalse(self.out.exists())

    def test_not_exported(self):
        prof = sample().write_prof(self.dir / "my job" / "PROF_1")
        self.assert_refused(prof.parent, "not exported", f"msprof --export=on --output='{prof}'")
        torch = sample().write_torch(self.dir / "a_ascend_pt")
        shutil.move(prof, torch)
        self.assert_refused(torch, "not exported", "analyse()", f"--output={torch}/PROF_1")

    def test_level_0_is_analyzed_as_far_as_it_goes(self):
        done = self.moeflow(
            "analyze", sample(level=0).write_torch(self.dir / "a_ascend_pt", "timeline")
        )
        self.assertIn("level 0", done.stderr)
        self.assertIn("level 1", self.findings("data.level0")[0]["advice"])
        self.assertEqual(self.read_csv("device_breakdown.csv")[0]["comm_ns"], "504000")

    def test_a_corrupt_database_names_another_form(self):
        prof = sample().write_prof(self.dir / "PROF_1", "database", "csv")
        database = prof / f"msprof_{STAMP}.db"
        whole = database.read_bytes()
        for content in (b"", whole[:5000], whole[:100] + b"\xff" * (len(whole) - 100)):
            database.write_bytes(content)
            self.assert_refused(prof, database.name, f"op_summary_{STAMP}.csv")

    def test_a_missing_table_or_column_is_named(self):
        scripts = {"TASK": "DROP TABLE TASK", "streamId": "ALTER TABLE TASK DROP COLUMN streamId"}
        for missing, script in scripts.items():
            path = sample().write_unified(self.dir / missing / f"msprof_{STAMP}.db")
            model.alter(path, script)
            self.assert_refused(path, missing)

    def test_damage_beside_the_timeline_costs_only_itself(self):
        prof = sample().write_prof(self.dir / "PROF_1", "timeline", "csv", "sqlite")
        for name in (
            "device_0/sqlite/hccl_single_device.db",
            f"{EXPORTS}/op_summary_{STAMP}.csv",
            "device_0/sample.json",
        ):
            self.write(prof / name, "damaged\n")
        stderr = self.moeflow("analyze", prof).stderr
        for name in ("hccl_single_device.db", "op_summary", "sample.json"):
            self.assertIn(name, stderr)
        self.assertEqual(self.read_csv("comm_summary.csv")[0]["wait_us"], "294.0")

    def test_bad_rows_are_counted(self):
        path = sample().write_csv(self.dir / "kernel_details.csv")
        path.write_text(path.read_text().replace(",10.0", ",N/A"))
        self.assertEqual(self.select("SELECT intervals, dropped FROM sources", path), [("4", "1")])
        self.assertIn('line 3 has "N/A"', self.warnings)

    def test_a_task_time_without_starts_is_named(self):
        path = self.write("task_time_0_1.csv", "Time(%),Time(us),Count,Op Name\n100,5,1,Add\n")
        self.assert_refused(path, "Start Time(us)")

    def test_decimal_commas_are_named(self):
        path = sample().write_csv(self.dir / "kernel_details.csv")
        path.write_text(path.read_text().replace(",", ";").replace(".", ","))
        self.assert_refused(path, 'line 2 has "30,0"', "decimal point")

    def test_a_csv_of_another_export_is_noticed(self):
        prof = sample().write_prof(self.dir / "PROF_1", "timeline")
        other = sample()
        other.kernels[1].start += 5_000
        other.write_csv(prof / EXPORTS / f"op_summary_{STAMP}.csv")
        self.assertEqual(self.select(WORK, prof), SAMPLE_WORK)
        self.assertIn("1 of its 5 rows", self.warnings)

    def test_one_broken_rank_does_not_stop_the_others(self):
        for rank in range(4):
            sample(rank=rank).write_torch(self.dir / "job" / f"w{rank}_ascend_pt", "timeline")
        self.write("job/w1_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", "\0" * 99)
        shutil.rmtree(self.dir / "job/w2_ascend_pt/ASCEND_PROFILER_OUTPUT")
        done = self.moeflow("analyze", "job", expect=3)
        self.assertRegex(done.stderr, "w2_ascend_pt is left out: .*msprof --export=on")
        self.assertEqual([row["rank"] for row in self.read_csv("sources.csv")], ["0", "3"])
        failed = [json.dumps(finding["subject"]) for finding in self.findings("data.source_failed")]
        self.assertRegex(" ".join(failed), "w1_ascend_pt.*w2_ascend_pt")
