"""PyPTO's records, and the three limits of a task graph."""

import harness

CORES = ["aic", "aic", "aiv", "aiv"]
FIRST_ID = 2**63


class TaskGraph(harness.TestCase):
    def write_run(self, blocks, edges):
        """A block is (task, core, start, end), in microseconds. Tasks are named by their number."""
        rows = [[core, FIRST_ID + task, 0, 50 * start + 7, 50 * end + 7, 3] for task, core, start, end in blocks]
        metadata = {"clock_freq_hz": 50_000_000, "core_types": CORES}
        records = {"l2_swimlane_level": 1, "metadata": metadata, "aicore_tasks": rows}
        numbers = sorted({block[0] for block in blocks})
        tasks = [{"task_id": str(FIRST_ID + n), "kernel_ids": [n, -1, n]} for n in numbers]
        edges = [{"pred": str(FIRST_ID + a), "succ": str(FIRST_ID + b)} for a, b in edges]
        self.write_json("run/deps.json", {"tasks": tasks, "edges": edges})
        self.write_json("run/name_map_x.json", {"callable_id_to_name": {n: f"t{n}" for n in numbers}})
        return self.write_json("run/l2_swimlane_records.json", records)

    def verdict(self, blocks, edges):
        self.write_run(blocks, edges)
        self.moeflow("analyze", "run")
        return [(finding["rule"], finding["impact_us"]) for finding in self.findings("tasks.")]

    def ledger(self):
        return {(row["cause"], row["detail"]): int(row["time_ns"]) // 1000 for row in self.read_csv("time_ledger.csv")}

    def test_busy_cubes(self):
        # Six independent tasks of 30 us share two cubes; the edge passes through task 99.
        blocks = [(0, 2, 0, 10)] + [(n, n % 2, 10 + (n - 1) // 2 * 30, 40 + (n - 1) // 2 * 30) for n in range(1, 7)]
        edges = [(0, 99)] + [(99, n) for n in range(1, 7)]
        self.assertEqual(self.verdict(blocks, edges), [("tasks.capacity", 60)])
        self.assertEqual(self.findings()[0]["subject"], {"core_group": "cube"})
        self.assertEqual(self.ledger(), {("busy_cores", "cube"): 60, ("compute", "t6"): 30, ("compute", "t0"): 10})

    def test_a_long_chain(self):
        # One of two cubes works, so an even spread would take half the time.
        blocks = [(n, 0, 21 * n, 21 * n + 20) for n in range(5)]
        self.assertEqual(
            self.verdict(blocks, [(n, n + 1) for n in range(4)]), [("tasks.dependencies", 50), ("tasks.dispatch", 4)]
        )

    def test_slow_dispatch(self):
        blocks = [(n, core, 10 * n, 10 * n + 2) for n in range(5) for core in (0, 1)]
        self.assertEqual(self.verdict(blocks, [(n, n + 1) for n in range(4)])[0], ("tasks.dispatch", 32))
        self.assertEqual(self.ledger()["task_dispatch", ""], 32)

    def test_what_if_shortens_tasks_or_dispatch_and_repeats_the_listed_gains(self):
        # t1 and t2 both wait for t0, and t3 for both of them. Each dispatch takes 2 us.
        blocks = [(0, 0, 0, 10), (1, 0, 12, 52), (2, 1, 12, 42), (3, 2, 54, 60)]
        self.verdict(blocks, [(0, 1), (0, 2), (1, 3), (2, 3)])
        gains = {row["detail"]: int(row["gone_ns"]) for row in self.read_csv("cause_gains.csv")}
        self.assertEqual(gains, {"t1": 50_000, "t0": 50_000, "t3": 54_000, "": 56_000})
        for change, after_us in (("detail=t1:0", 50), ("name=t[12]:0.5", 40), ("cause=task_dispatch:2", 64)):
            self.moeflow("what-if", "run", "--scale", change)
            self.assertEqual([int(row["after_ns"]) for row in self.read_csv("what_if.csv")], [1000 * after_us])
        self.assertIn("no task fits", self.moeflow("what-if", "run", "--scale", "name=x:0", expect=2).stderr)
        self.assertIn("--scale or --like-peers is missing", self.moeflow("what-if", "run", expect=2).stderr)

    def test_a_cycle_and_a_task_before_its_input_still_cover_the_wall_time(self):
        self.verdict([(0, 0, 0, 10), (1, 1, 5, 30), (2, 2, 40, 50)], [(0, 1), (1, 2), (2, 0), (8, 9), (9, 8), (9, 2)])
        self.assertEqual(sum(self.ledger().values()), 50)

    def test_the_files_of_a_run_are_one_source_and_what_is_absent_is_named(self):
        records = self.write_run([(0, 0, 0, 10), (1, 9, 10, 20)], [])
        done = self.moeflow("analyze", *sorted(records.parent.iterdir()))
        self.assertIn("1 row(s) of aicore_tasks", done.stderr)
        self.assertEqual([row["phase"] for row in self.read_csv("phase_summary.csv")], ["t0"])
        (records.parent / "deps.json").unlink()
        self.moeflow("analyze", records)
        self.assertIn("deps.json", self.findings("data.not_recorded")[0]["advice"])
        records.write_text(records.read_text().replace("clock_freq_hz", "rate"))
        self.assertIn("no clock_freq_hz", self.moeflow("analyze", records, expect=1).stderr)
