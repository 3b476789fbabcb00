"""The files of `moeflow comm`, its flags, and what it does with bad input."""

import collections
import dataclasses
import os
import random

import ascend_model as model
from ascend_model import copy, handshake, op, payload, wait
from comm_case import DATABASE, MATRIX, TIMES, TOTAL, CommCase, load, read_tables

GROUP = "5862276093215481612"
REDUCE, SEND = f"hcom_allReduce__612_0_1@{GROUP}", f"hcom_send__612_1_1@{GROUP}"
TIME_FIELDS = ("Elapse", "Transit", "Wait", "Synchronization", "Idle")
ALL_TABLES = ["CommAnalyzerBandwidth", "CommAnalyzerMatrix", "CommAnalyzerTime"]


def times_ms(entry):
    return [entry["Communication Time Info"][f"{field} Time(ms)"] for field in TIME_FIELDS]


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


class Figures(CommCase):
    def results(self, profile, *flags, forms=("sqlite",)):
        folder = profile.write_prof(self.dir / "-".join(("PROF_1", *forms, *flags)), *forms)
        self.done = self.moeflow("comm", folder, *flags)
        self.results_folder = folder / "analyze"
        return load(folder / "analyze" / TIMES), load(folder / "analyze" / MATRIX)

    def test_worked_example(self):
        times, matrix = self.results(model.sample())
        self.assertEqual(list(times), [REDUCE, SEND, TOTAL])
        self.assertEqual(times_ms(times[REDUCE]), [0.4, 0.1, 0.29, 0.2, 0.01])
        self.assertEqual(times_ms(times[SEND]), [0.104, 0.1, 0.004, 0, 0])
        self.assertEqual(times_ms(times[TOTAL]), [0.504, 0.2, 0.294, 0.2, 0.01])
        info = times[REDUCE]["Communication Time Info"]
        self.assertEqual(info["Start Timestamp(us)"], model.EPOCH_NS // 1000 + 100)
        self.assertEqual(
            (info["Wait Time Ratio"], info["Synchronization Time Ratio"]), (0.7436, 0.6667)
        )
        buckets = times[TOTAL]["Communication Bandwidth Info"]
        self.assertEqual(
            {name: list(bucket.values()) for name, bucket in buckets.items()},
            {
                "RDMA": [1, 0.1, 10, 1, {"1.0": [1, 0.1]}],
                "HCCS": [2, 0.1, 20, 0, {"2.0": [1, 0.1]}],
                "PCIE": [1, 0.08, 12.5, 0, {"1.0": [1, 0.08]}],
                "SDMA": [3, 0.18, 16.6667, 0, {}],
                "SIO": [0, 0, 0, 0, {}],
            },
        )
        self.assertEqual(
            {link: list(figures.values()) for link, figures in matrix[TOTAL].items()},
            {
                "0-0": ["LOCAL", 0.5, 0.01, 50],
                "0-1": ["HCCS", 2, 0.1, 20],
                "0-2": ["PCIE", 1, 0.08, 12.5],
                "0-3": ["RDMA", 1, 0.1, 10],
            },
        )
        self.assertEqual(self.done.stderr, "")
        self.assertFalse(self.out.exists())

    def test_database_rows(self):
        self.results(model.sample())
        tables = read_tables(self.results_folder / DATABASE)
        rows = {
            name: [list(row.values())[2:] for row in table["rows"]]
            for name, table in tables.items()
        }
        self.assertEqual(
            rows["CommAnalyzerTime"][1], [model.EPOCH_NS // 1000 + 550, 0.104, 0.1, 0.004, 0, 0]
        )
        self.assertEqual(
            rows["CommAnalyzerBandwidth"],
            [
                ["HCCS", 2, 0.1, 20, 0, 2, 1, 0.1],
                ["PCIE", 1, 0.08, 12.5, 0, 1, 1, 0.08],
                ["SDMA", 3, 0.18, 16.6667, 0, 0, 0, 0],
                ["RDMA", 1, 0.1, 10, 1, 1, 1, 0.1],
            ],
        )
        self.assertEqual(rows["CommAnalyzerMatrix"][-1], ["0", "3", "RDMA", 1, 0.1, 10])

    def test_every_form_gives_the_same(self):
        expected = self.results(model.sample())
        for forms in (["timeline"], ["database"], ["sqlite", "timeline", "csv", "database"]):
            with self.subTest(forms):
                self.assertEqual(self.results(model.sample(), forms=forms), expected)

    def test_master_is_inferred_where_it_is_not_recorded(self):
        planes = {0: [wait(1_000)], 1: [copy(9, 2_000, 1)], 2: [wait(3_000), copy(9, 4_000, 2)]}
        profile = model.Profile([op("allGather", 0, 9_000, planes, master=2)])
        profile.write_unified(self.dir / "a" / "old.db", has_masters=False)
        profile.write_timeline(self.dir / "b" / "renamed.json")
        for path in ("a/old.db", "b/renamed.json"):
            self.moeflow("comm", path)
            total = load((self.dir / path).parent / "analyze" / TIMES)[TOTAL]
            self.assertEqual(times_ms(total), [0.007, 0.004, 0.003, 0.003, 0])

    def test_legacy_rule_and_the_warning(self):
        planes = {0: [copy(8, 90_000, 0, "ON_CHIP")], 1: [wait(20_000), copy(10**6, 80_000, 1)]}
        profile = model.Profile([op("allReduce", 0, 1_000, planes)])
        self.assertEqual(times_ms(self.results(profile)[0][TOTAL]), [0.09, 0, 0, 0, 0.09])
        self.assertRegex(self.done.stderr, "warning: 1 of 1 .* no transit.*--plane-rule legacy")
        times, _ = self.results(profile, "--plane-rule=legacy")
        self.assertEqual(times_ms(times[TOTAL]), [0.1001, 0.08, 0.02, 0.02, 0.0001])
        self.assertEqual(self.done.stderr, "")

    def test_legacy_rule_takes_plane_0_when_it_has_rdma(self):
        rdma = [payload(10**6, 1), *handshake(1, 5_000), *handshake(1, 2_000)]
        profile = model.Profile([op("allReduce", 0, 1_000, {0: rdma, 1: [wait(9_900)]}, master=1)])
        times, _ = self.results(profile, "--plane-rule=legacy")
        self.assertEqual(times_ms(times[TOTAL]), [0.0101, 0.01, 0, 0, 0.0001])

    def test_an_op_without_master_is_timed_and_reported(self):
        profile = model.Profile([op("allReduce", 0, 1_000, {1: [copy(8, 5_000, 1)]}, master=0)])
        self.assertEqual(times_ms(self.results(profile)[0][TOTAL]), [0.005, 0.005, 0, 0, 0])
        self.assertIn("1 op(s) name no master stream", self.done.stderr)

    def test_size_keys_and_large_packets(self):
        sizes = [0, 4, 99, 100, 512_128, 32_000_000, 32_000_001]
        profile = model.Profile(
            [op("allReduce", 0, 1_000, {0: [copy(size, 10, 1) for size in sizes]})]
        )
        bucket = self.results(profile)[0][TOTAL]["Communication Bandwidth Info"]["HCCS"]
        self.assertEqual(list(bucket["Size Distribution"]), [repr(size / 1e6) for size in sizes])
        self.assertEqual(bucket["Large Packet Ratio"], 0.1429)

    def test_warm_up_tasks_and_later_iterations(self):
        early, first, again = (
            op("allReduce", 0, start, {0: [copy(10**6, 1_000, 1)]})
            for start in (-5_000, 0, 9_000)
        )
        again.tasks[0].iteration = 1
        times, matrix = self.results(model.Profile([early, first, again]))
        self.assertEqual(times_ms(times[REDUCE]), [0.001, 0.001, 0, 0, 0])
        self.assertEqual(matrix[REDUCE]["0-1"]["Transit Size(MB)"], 2)
        self.assertIn("1 task(s) from before the collection", self.done.stderr)
        self.assertIn("1 op(s) repeat the name", self.done.stderr)

    def test_tasks_of_the_ai_cpu_follow_the_others(self):
        folder = self.dir / "PROF_1"
        model.alter(
            model.sample().write_device(folder),
            "CREATE TABLE KfcTask AS SELECT * FROM HCCLTaskSingleDevice WHERE op_name LIKE '%Reduce%';"
            "DELETE FROM HCCLTaskSingleDevice WHERE op_name LIKE '%Reduce%'",
        )
        self.moeflow("comm", folder)
        self.assertEqual(list(load(folder / "analyze" / TIMES)), [SEND, REDUCE, TOTAL])

    def test_names_stay_text(self):
        profile = model.sample()
        profile.ops[0].name = name = "a\"b'); DROP TABLE x; --\\\n\u4e13"
        self.assertIn(f"{name}@{GROUP}", self.results(profile)[0])
        rows = read_tables(self.results_folder / DATABASE)["CommAnalyzerTime"]["rows"]
        self.assertEqual(rows[0]["hccl_op_name"], name)

    def test_random_ops_against_an_oracle(self):
        seeded = random.Random(4)
        ops = [random_op(seeded, index) for index in range(150)]
        times, matrix = self.results(model.Profile(ops))
        for one in ops:
            key = f"{one.name}@{one.group}"
            items = walk(one, [task for task in one.tasks if task.is_master])
            waits = [time for kind, _, _, time in items if kind == "wait"]
            moves = [
                place for place, item in enumerate(items) if item[0] not in ("wait", "ON_CHIP")
            ]
            first_move = moves[0] if moves else len(items)
            sync = sum(item[3] for item in items[:first_move] if item[0] == "wait")
            expected = [sum(items[place][3] for place in moves), sum(waits), sync]
            self.assertEqual([round(ms * 1e6) for ms in times_ms(times[key])[1:4]], expected, key)
            links = collections.Counter()
            for plane in range(3):
                tasks = [task for task in one.tasks if task.plane == plane]
                for kind, task, size, _ in walk(one, tasks, needs_ranks=True):
                    if kind != "wait":
                        links[
                            f"{task.src}-{task.src if task.dst == model.NONE else task.dst}"
                        ] += size
            ours = {
                link: round(item["Transit Size(MB)"] * 1e6) for link, item in matrix[key].items()
            }
            self.assertEqual(list(ours.items()), list(links.items()), key)


def random_op(seeded, index):
    def task():
        size, time = seeded.randrange(1, 10**7), seeded.randrange(10**5)
        dst = seeded.choice([1, 2, model.NONE, None])
        name = seeded.choice(["Memcpy", "Reduce_Inline", "Reduce_TBE"])
        moved = copy(size, time, dst, seeded.choice(model.LINKS), name)
        return seeded.choice([wait(time), moved, payload(size, dst), handshake(dst, 0)[0]])

    planes = {plane: [task() for _ in range(seeded.randrange(1, 14))] for plane in range(3)}
    kind = seeded.choice(["allReduce", "batchSendRecv", "receive", "alltoallv"])
    made = op(kind, index, index * 10**7, planes, master=seeded.randrange(3))
    for task_made in seeded.sample(made.tasks, 2):
        task_made.src = model.NONE
    return made


def walk(one, tasks, needs_ranks=False):
    """The items of a plane, as (kind or link, first task, bytes, nanoseconds)."""
    tail = 2 if "send" in one.name.lower() or "receive" in one.name else 4
    items, rest = [], list(tasks)
    while rest:
        task, used = rest[0], 1
        if needs_ranks and (task.src == model.NONE or task.dst is None):
            pass
        elif task.name in ("Memcpy", "Reduce_Inline"):
            items.append((task.link, task, task.size, task.duration))
        elif task.is_payload:
            used = ([later.is_payload for later in rest] + [False]).index(False)
            if used + tail <= len(rest):
                size = sum(later.size for later in rest[:used])
                used += tail
                items.append(("RDMA", task, size, sum(later.duration for later in rest[:used])))
        elif task.name == "Notify_Wait":
            items.append(("wait", task, 0, task.duration))
        rest = rest[used:]
    return items


class Flags(CommCase):
    def setUp(self):
        super().setUp()
        self.folder = model.sample().write_prof(self.dir / "PROF_1", "sqlite")
        self.results = self.folder / "analyze"

    def test_both_spellings(self):
        for flags in (
            ["--analyze=on", "--output=PROF_1", "--clear=off", "--type=text"],
            ["-dir", "PROF_1", "-r", "communication,communication_matrix"],
            ["--dir", "PROF_1", "--rule", "communication_matrix", "--rule=communication"],
            ["--collection-dir=PROF_1/"],
        ):
            with self.subTest(flags):
                self.moeflow("comm", *flags)
                self.assertEqual(listing(self.results), [TIMES, DATABASE, MATRIX])
                for path in self.results.iterdir():
                    path.unlink()

    def test_a_rule_keeps_the_results_of_the_other(self):
        self.moeflow("comm", self.folder, "--rule=communication_matrix")
        self.assertEqual(listing(self.results), [DATABASE, MATRIX])
        matrix = read_tables(self.results / DATABASE)
        self.assertEqual(list(matrix), ["CommAnalyzerMatrix"])
        for _ in range(2):
            self.moeflow("comm", self.folder, "--rule=communication")
        tables = read_tables(self.results / DATABASE)
        self.assertEqual(sorted(tables), ALL_TABLES)
        self.assertEqual(tables["CommAnalyzerMatrix"], matrix["CommAnalyzerMatrix"])
        self.assertEqual(len(tables["CommAnalyzerTime"]["rows"]), 2)

    def test_a_damaged_earlier_database_is_replaced(self):
        self.write(self.results / DATABASE, "not a database, though long enough to be one" * 9)
        done = self.moeflow("comm", self.folder, "--rule=communication")
        self.assertIn("CommAnalyzerMatrix cannot be kept", done.stderr)
        self.assertEqual(len(read_tables(self.results / DATABASE)), 2)

    def test_type_db(self):
        self.moeflow("comm", self.folder, "--type", "db")
        self.assertEqual(listing(self.results), [DATABASE])
        self.assertEqual(sorted(read_tables(self.results / DATABASE)), ALL_TABLES)

    def test_wrong_usage(self):
        for flag in ("--rule=matrix", "--rule=", "--type=csv", "--clear=maybe", "--analyze=off"):
            with self.subTest(flag):
                self.moeflow("comm", self.folder, flag, expect=2)
                self.assertFalse(self.results.exists())


class Places(CommCase):
    def test_each_rank_has_its_own_results_whatever_the_jobs(self):
        for rank in range(3):
            ops = [op("allReduce", 0, 1_000, {0: [wait(1_000 * (rank + 1))]})]
            model.Profile(ops, rank=rank).write_prof(self.dir / "job" / f"PROF_{rank}", "sqlite")
        contents = []
        for jobs in (1, 3):
            self.moeflow("comm", "job", "--jobs", jobs)
            contents.append(
                [path.read_bytes() for path in sorted(self.dir.glob("job/*/analyze/*"))]
            )
        self.assertEqual(contents[0], contents[1])
        waits = [
            times_ms(load(path)[TOTAL])[2]
            for path in sorted(self.dir.glob(f"job/*/analyze/{TIMES}"))
        ]
        self.assertEqual(waits, [0.001, 0.002, 0.003])

    def test_devices_of_one_folder_stay_apart(self):
        model.sample(rank=4, device=0).write_device(self.dir / "PROF_1")
        dataclasses.replace(
            model.sample(rank=5, device=1), ops=model.sample().ops[:1]
        ).write_device(self.dir / "PROF_1")
        self.moeflow("comm", "PROF_1")
        keys = [
            list(load(self.dir / f"PROF_1/analyze/device_{device}" / TIMES)) for device in (0, 1)
        ]
        self.assertEqual(keys, [[REDUCE, SEND, TOTAL], [REDUCE, TOTAL]])

    def test_a_torch_folder_keeps_its_own_results(self):
        folder = model.sample().write_torch(self.dir / "a_ascend_pt", "timeline")
        stored = self.write(folder / "ASCEND_PROFILER_OUTPUT" / TIMES, "{}")
        self.moeflow("comm", folder)
        self.assertEqual(
            (list(load(folder / "analyze" / TIMES)), load(stored)), ([REDUCE, SEND, TOTAL], {})
        )

    def test_loose_files_do_not_share_results(self):
        for name in ("first.json", "second.json"):
            model.sample().write_timeline(self.dir / "loose" / name)
        self.moeflow("comm", "loose")
        self.assertEqual(len(list(self.dir.glob(f"loose/analyze/*/{TIMES}"))), 2)


class Clear(CommCase):
    def setUp(self):
        super().setUp()
        self.folder = model.sample().write_prof(self.dir / "job" / "PROF_1", "sqlite", "timeline")

    def test_removes_only_the_listed_folders(self):
        for name in ("host/sqlite/.hidden", "host/sqlite/deep/er/x", "host/data/x", "sqlite/x"):
            self.write(self.folder / name, "x")
        for spared in (".profiler", "HCCL_PROF", "timeline", "query", "sqlite", "log", "analyze"):
            self.write(self.folder / spared / "sqlite" / "x", "x")
        self.write(self.folder / "host" / "data" / "sqlite" / "x", "x")
        self.write(self.folder / "other" / "sqlite", "a file")
        self.moeflow("comm", self.folder)
        before = listing(self.folder)
        done = self.moeflow("comm", self.folder, "--clear")
        kept = [name for name in before if not name.startswith(("host/sqlite", "device_0/sqlite"))]
        self.assertEqual(listing(self.folder), kept)
        self.assertIn("device_0/sqlite", done.stdout)
        expected = (self.folder / "analyze" / TIMES).read_text()
        self.moeflow("comm", self.folder, "--clear=on")
        self.assertEqual((self.folder / "analyze" / TIMES).read_text(), expected)

    def test_follows_no_link(self):
        outside = model.sample(rank=1).write_prof(self.dir / "outside" / "PROF_2", "sqlite")
        self.moeflow("comm", outside)
        before = listing(outside)
        (self.folder / "host").mkdir()
        os.symlink(outside / "device_0" / "sqlite", self.folder / "host" / "sqlite")
        os.symlink(outside / "device_0", self.folder / "linked")
        os.symlink(outside / "device_0", self.folder / "device_0" / "sqlite" / "inner")
        os.symlink(outside.parent, self.dir / "job" / "more")
        done = self.moeflow("comm", "job", "--clear")
        self.assertEqual(listing(outside), before)
        self.assertFalse((self.folder / "device_0" / "sqlite").exists())
        self.assertEqual(done.stderr.count("symbolic link"), 3)

    def test_a_named_link_is_the_folder_itself(self):
        os.symlink(self.folder, self.dir / "latest")
        self.moeflow("comm", "latest", "--clear")
        self.assertFalse((self.folder / "device_0" / "sqlite").exists())

    def test_a_named_file_clears_nothing(self):
        database = self.folder / "device_0" / "sqlite" / "hccl_single_device.db"
        self.assertIn("nothing is cleared", self.moeflow("comm", database, "--clear").stderr)
        self.assertTrue(database.exists())

    def test_only_after_success(self):
        self.write(self.folder / "analyze", "a file in the way")
        self.moeflow("comm", self.folder, "--clear", expect=1)
        self.assertTrue((self.folder / "device_0" / "sqlite").exists())

    def test_a_broken_rank_keeps_its_sqlite_and_stops_no_other(self):
        broken = model.sample(rank=1).write_device(self.dir / "job" / "PROF_2")
        broken.write_bytes(broken.read_bytes()[:5000])
        done = self.moeflow("comm", "job", "--clear", expect=3)
        self.assertRegex(done.stderr, "PROF_2.*hccl_single_device.db")
        self.assertEqual(
            (broken.exists(), (self.folder / "device_0" / "sqlite").exists()), (True, False)
        )
        self.assertEqual(
            [path.parts[-3] for path in self.dir.glob(f"job/*/analyze/{TIMES}")], ["PROF_1"]
        )


class BadInput(CommCase):
    def assert_refused(self, folder, *words):
        before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        done = self.moeflow("comm", folder, "--clear", expect=1)
        for word in (*words, "hint:"):
            self.assertIn(word, done.stderr)
        self.assertEqual(
            {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}, before
        )

    def test_not_exported(self):
        folder = model.sample().write_prof(self.dir / "PROF_1")
        self.assert_refused(folder, "not exported", f"msprof --export=on --output={folder}")

    def test_level_0(self):
        folder = model.sample(level=0).write_prof(self.dir / "PROF_1", "sqlite", "timeline")
        self.assert_refused(folder, "level 0", "Level1", "moeflow analyze")

    def test_ops_without_tasks(self):
        model.sample(level=0).write_timeline(self.dir / "copy" / "trace_view.json")
        self.assert_refused(self.dir / "copy", "none of their tasks", "level 0")

    def test_no_communication(self):
        profile = dataclasses.replace(model.sample(), ops=[])
        self.assert_refused(profile.write_prof(self.dir / "PROF_1", "database"), "no communication")

    def test_damaged_task_database(self):
        for number, (script, cause) in enumerate(
            [
                ("ALTER TABLE HCCLTaskSingleDevice RENAME TO other", "HCCLTaskSingleDevice"),
                ("ALTER TABLE HCCLTaskSingleDevice DROP COLUMN plane_id", "no column plane_id"),
                ("DELETE FROM HCCLTaskSingleDevice", "no task"),
            ]
        ):
            folder = model.sample().write_prof(self.dir / f"PROF_{number}", "sqlite", "timeline")
            self.moeflow("comm", folder)
            model.alter(folder / "device_0" / "sqlite" / "hccl_single_device.db", script)
            self.assert_refused(folder, cause, "mindstudio_profiler_output")

    def test_missing_table_of_the_unified_database(self):
        for table in ("TASK", "COMMUNICATION_OP", "COMMUNICATION_TASK_INFO", "STRING_IDS"):
            folder = model.sample().write_prof(self.dir / f"PROF_{table}", "database")
            model.alter(next(folder.glob("*.db")), f"DROP TABLE {table}")
            self.assert_refused(folder, table)

    def test_absurd_cells(self):
        folder = self.dir / "PROF_1"
        model.alter(
            model.sample().write_device(folder),
            "UPDATE HCCLTaskSingleDevice SET duration = 1e308, size = 9223372036854775807;"
            "UPDATE HCCLTaskSingleDevice SET timestamp = 1e300, plane_id = NULL WHERE rowid = 2;"
            "UPDATE HCCLTaskSingleDevice SET timestamp = 'soon' WHERE rowid = 1",
        )
        done = self.moeflow("comm", folder, "--output-dir", self.out)
        self.assertIn("1 task(s) without an op, a start or a duration", done.stderr)
        self.assertEqual(list(load(folder / "analyze" / TIMES)), [REDUCE, SEND, TOTAL])
