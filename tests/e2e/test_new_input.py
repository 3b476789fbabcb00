"""A stranger's timeline input gets every analysis from roles and links alone."""

import shutil

import harness
from test_plugins import EXAMPLES

INPUT = ("--plugin", EXAMPLES / "device_log.so")
STEPS, WORK_US, EXCHANGE_US = 6, 1000, 100


class DeviceLog(harness.TestCase):
    def write_log(self, name, stall_us):
        """Three ranks work and then meet. In every step, rank 2 first spends `stall_us` on its host."""
        rows, step_us = ["rank,what,lane,start_ns,end_ns,launch,name"], stall_us + WORK_US + EXCHANGE_US + 10

        def add(rank, what, start_us, end_us, launch, label):
            rows.append(f"{rank},{what},1,{1000 * start_us},{1000 * end_us},{launch},{label}")

        for step in range(STEPS):
            begin, end = step * step_us, (step + 1) * step_us
            for rank in range(3):
                at = begin + stall_us * (rank == 2)
                add(rank, "region", begin, end, "", f"ProfilerStep#{step}")
                if at > begin:
                    add(rank, "region", begin, at, "", "plan_routes")
                add(rank, "submit", at, at + 10, 2 * step, "xpuSubmit")
                add(rank, "submit", at + 10, at + 20, 2 * step + 1, "xpuSubmit")
                add(rank, "work", at + 10, at + 10 + WORK_US, 2 * step, "grouped_gemm")
                add(rank, "exchange", at + 10 + WORK_US, end, 2 * step + 1, "meet")
                add(rank, "submit", at + 20, end, "", "xpuStreamSynchronize")
        return self.write(name, "\n".join(rows))

    def test_steps_ranks_the_cause_and_a_replay(self):
        log = self.write_log("log.csv", 2000)
        self.moeflow("analyze", log, *INPUT)
        self.assertEqual(len(self.read_csv("steps.csv")), 3 * STEPS)
        first = self.findings()[0]
        self.assertIn("plan_routes", first["title"])
        self.assertEqual(first["subject"]["rank"], 2)
        self.assertAlmostEqual(first["impact_us"], STEPS * 2000, delta=STEPS * 100)
        self.moeflow("what-if", log, *INPUT, "--scale", "stage=expert_matmul:0.5")
        self.assertEqual(int(self.read_csv("what_if.csv")[0]["gain_ns"]), STEPS * WORK_US * 500)

    def test_diff_and_merge(self):
        (self.dir / "plugins").mkdir()
        shutil.copy(INPUT[1], self.dir / "plugins")
        found = {"MOEFLOW_PLUGIN_PATH": str(self.dir / "plugins")}
        logs = self.write_log("a.csv", 2000), self.write_log("b.csv", 0)
        self.assertIn("3.11 ms before, 1.11 ms after", self.moeflow("diff", *logs, env=found).stdout)
        self.assertIn("rank 0-2", self.moeflow("merge", logs[0], "-o", "m.json", env=found).stdout)

    def test_an_analyzer_reads_the_ledger(self):
        plugins = (*INPUT, "--plugin", EXAMPLES / "budget.so")
        self.moeflow("analyze", self.write_log("slow.csv", 2000), *plugins, expect=4)
        self.assertEqual([f["subject"] for f in self.findings("budget.")], [{"cause": "host_code"}])
        self.moeflow("analyze", self.write_log("fast.csv", 0), *plugins)
