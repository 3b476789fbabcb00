"""The findings and the workbook of `moeflow host`, on made stories."""

import harness
import sched_model as model
from sched_model import IDLE, Task, handler, migrate, switch, wake
from workbook import Workbook

US, MS = 1000, 1000000
MAIN, LOADER, CRON = Task("python3", 100), Task("loader", 200), Task("cron", 300)
FIGURES = "running_s sleeping_s runnable_s cs_count migrate_count irq_total_count irq_total_time_s"
IRQS = "irq_type irq_id irq_name irq_count irq_time_s"


def second(*events, victim=MAIN):
    """One second with `victim` on CPU 0, a busy CPU 1 and a quiet CPU 2."""
    start = [switch(0, 0, IDLE, "R", victim), switch(0, 1, IDLE, "R", Task("busy", 400))]
    start += [switch(0, 2, IDLE, "R", CRON), switch(MS, 2, CRON, "S", IDLE)]
    return [*start, *events, wake(1000 * MS, 2, IDLE, CRON, 2)]


def turns(count, length_ns, state="R+", by=LOADER, victim=MAIN):
    """`victim` leaves its CPU so many times, spread over the second."""
    for turn in range(count):
        start_ns = 2 * MS + turn * (990 * MS // count) // US * US
        yield switch(start_ns, 0, victim, state, by)
        yield switch(start_ns + length_ns, 0, by, "R" if by is IDLE else "S", victim)


def interrupts(count, length_ns, *irq):
    for turn in range(count):
        yield from handler((2 + turn) * MS, (2 + turn) * MS + length_ns, 0, MAIN, *irq)


class Findings(harness.TestCase):
    def judge(self, events):
        self.done = self.moeflow("host", self.write("t.txt", model.text(events)))
        return self.findings("host.")

    def test_a_healthy_trace_names_nobody(self):
        self.assertEqual(
            self.judge(second(*turns(20, 50 * US), *interrupts(100, 5 * US, 9, "nic"))), []
        )
        self.assertIn("no host thread is short of CPU", self.done.stdout)

    def test_a_starved_thread_comes_first_with_its_displacer_and_a_quiet_cpu(self):
        first, *others = self.judge(second(*turns(6000, 50 * US)))
        self.assertEqual(first["rule"], "host.runnable_wait")
        self.assertEqual(first["subject"], {"tid": 100, "by_tid": 200})
        self.assertEqual((first["severity"], first["impact_us"]), ("high", 300000))
        self.assertIn("taskset -pc 2 100", first["advice"])
        self.assertIn("loader (200)", first["advice"])
        self.assertEqual({other["rule"] for other in others}, {"host.context_switches"})

    def test_a_wait_beside_an_idle_cpu_points_to_a_quota(self):
        (finding,) = self.judge(second(*turns(10, 5 * MS, by=IDLE)))
        self.assertEqual((finding["severity"], finding["subject"]["by_tid"]), ("medium", 0))
        self.assertIn("cgroup", finding["advice"])

    def test_sleep_and_kernel_workers_are_not_starvation(self):
        self.assertEqual(self.judge(second(*turns(10, 50 * MS, state="S"))), [])
        worker = Task("kworker/0:1", 9)
        self.assertEqual(self.judge(second(*turns(10, 50 * MS, victim=worker), victim=worker)), [])

    def severities(self, events, rule):
        found = self.judge(second(*events))
        return [finding["severity"] for finding in found if finding["rule"] == rule]

    def test_switches_are_judged_by_rate(self):
        for count, wanted in ((999, []), (1000, ["low"]), (5001, ["medium"])):
            found = self.severities(turns(count, US, "S", IDLE), "host.context_switches")
            self.assertEqual(found, wanted, count)

    def test_migrations_are_judged_by_rate(self):
        for count, wanted in ((9, []), (10, ["low"]), (51, ["medium"])):
            moves = [migrate((2 + turn) * MS, 0, MAIN, MAIN, 1, 0) for turn in range(count)]
            self.assertEqual(self.severities(moves, "host.migrations"), wanted, count)

    def test_interrupts_are_judged_by_share_and_named(self):
        for length_us, wanted in ((90, []), (110, ["low"]), (510, ["medium"])):
            found = self.severities(
                interrupts(100, length_us * US, 44, "eth0"), "host.interrupt_share"
            )
            self.assertEqual(found, wanted, length_us)
        self.assertIn(
            "echo 2 > /proc/irq/44/smp_affinity_list", self.findings("host.")[0]["advice"]
        )
        (timer,) = self.judge(second(*interrupts(100, 510 * US, 11, "arch_timer")))
        self.assertIn("nohz_full=0", timer["advice"])

    def test_a_few_events_in_a_short_trace_make_no_rate(self):
        events = [switch(0, 0, IDLE, "R", MAIN), *handler(US, 50 * US, 0, MAIN, 9, "nic")]
        self.assertEqual(self.judge(events + [switch(99 * US, 0, MAIN, "S", IDLE)]), [])

    def test_analyze_runs_it_on_each_trace_of_a_folder(self):
        self.write("traces/a.txt", model.text(second()))
        self.write("traces/b.txt", model.text(second(*turns(10, 50 * MS))))
        self.write("traces/trace.dat", b"\x17\x08\x44tracing")
        self.moeflow("analyze", "traces")
        (finding,) = self.findings("host.")
        self.assertEqual(finding["subject"], {"tid": 100, "by_tid": 200, "path": "traces/b.txt"})
        self.assertEqual(
            [row["file"] for row in self.read_csv("host_summary.csv")], ["a.txt", "b.txt"]
        )
        self.assertTrue((self.out / "host_schedule.png").is_file())


class OldFlags(harness.TestCase):
    def setUp(self):
        super().setUp()
        events = second(*turns(10, 5 * MS))
        events[-1:-1] = [
            *handler(995 * MS, 996 * MS, 0, MAIN, 44, "eth0"),
            switch(997 * MS, 0, MAIN, "R", LOADER),
            migrate(998 * MS, 2, IDLE, MAIN, 0, 2),
            switch(998 * MS, 2, IDLE, "R", MAIN),
        ]
        self.write("logs/run.1.txt", model.text(events))

    def test_the_workbook_has_the_five_sheets_and_their_charts(self):
        self.moeflow("host", "--input", "logs/run.1.txt", "--output", "x.xlsx")
        book = Workbook(self.dir / "x.xlsx")
        self.assertEqual(
            [(name, " ".join(rows[0])) for name, rows in book.sheets.items()],
            [
                ("task_summary", f"cpu comm pid {FIGURES}"),
                ("task_summary_by_comm", f"comm {FIGURES}"),
                ("task_summary_by_process_pid", f"comm pid {FIGURES}"),
                ("task_irq_detail", f"cpu comm pid {IRQS}"),
                ("proc_irq_detail", f"comm pid {IRQS} chart_label"),
            ],
        )
        self.assertEqual(
            [row for row in book.sheets["task_summary"] if row[1] == "python3"],
            [
                [0, "python3", 100, 0.946, 0, 0.05, 11, 0, 1, 0.001],
                [2, "python3", 100, 0.002, 0, 0.001, 0, 1, 0, 0],
            ],
        )
        self.assertIn(
            ["python3", 0.948, 0, 0.051, 11, 1, 1, 0.001], book.sheets["task_summary_by_comm"]
        )
        self.assertEqual(
            book.sheets["task_irq_detail"][1], [0, "python3", 100, "hard", 44, "eth0", 1, 0.001]
        )
        self.assertEqual(
            book.charts["Top 10 by Running Time"][:2], [("busy", 1), ("python3", 0.948)]
        )
        self.assertEqual(book.charts["python3: Context Switches"], [(100, 11)])
        self.assertEqual(book.charts["python3: Migrations"], [(100, 1)])
        self.assertEqual(book.charts["python3: Interrupt Time"], [(100, 0.001)])
        self.assertEqual(book.charts["Top 10 Interrupts by Count"], [("python3 100: eth0", 1)])
        self.assertEqual(book.charts["Top 10 Interrupts by Time"], [("python3 100: eth0", 0.001)])

    def test_input_alone_names_the_workbook_and_changes_no_result(self):
        self.moeflow("host", "logs/run.1.txt")
        self.assertEqual(list(self.dir.glob("*.xlsx")), [])
        threads = self.read_text("host_threads.csv")
        self.moeflow("host", "--input", "logs/run.1.txt")
        self.assertEqual([path.name for path in self.dir.glob("*.xlsx")], ["run.1_analysis.xlsx"])
        self.assertEqual(self.read_text("host_threads.csv"), threads)
