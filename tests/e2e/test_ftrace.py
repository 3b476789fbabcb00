"""The ftrace input and the accounts of `moeflow host`, against a scheduler model."""

import gzip
import json
import random

import harness
import sched_model as model
from sched_model import IDLE, Task, handler, switch, wake

US = 1000
MAIN, LOADER = Task("python3", 100, 100), Task("loader", 200, 200)


def by_tid(rows):
    return {int(row["tid"]): row for row in rows}


class Modelled(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.machine = model.Machine(seed=7)
        cls.events = list(cls.machine.events(1500))
        cls.text = model.text(cls.events)

    def host(self, *arguments, **options):
        return self.moeflow("run", self.bare_pipeline(), *arguments, **options)

    def bare_pipeline(self):
        return self.write("bare.yaml", "extends: host\nemitters: [csv, json]\n")

    def assert_matches_model(self, *arguments, **options):
        self.assertEqual(self.host(*arguments, **options).stderr, "")
        self.assertEqual(self.read_csv("host_threads.csv"), self.machine.thread_rows())
        self.assertEqual(self.read_csv("host_irqs.csv"), self.machine.irq_rows())

    def test_every_line_format_gives_the_models_figures(self):
        for layout in model.LAYOUTS:
            with self.subTest(layout):
                self.assert_matches_model(self.write("t.txt", model.text(self.events, layout)))

    def test_every_container_gives_them_too(self):
        page = (
            '<!DOCTYPE html>\n<script>var x = "a-1 [000] 1.0: sched_switch: no";</script>\n'
            '<script class="trace-data" type="application/text">\nPROCESS DUMP\n</script>\n'
            f'<script class="trace-data" type="application/text">\n{self.text}  </script>\n'
        )
        escaped = self.text.replace("\n", "\\n\\\n")
        embedded = json.dumps({"traceEvents": [], "systemTraceEvents": self.text})
        files = {
            "t.gz": gzip.compress(self.text.encode()),
            "crlf.txt": "\ufeff" + self.text.replace("\n", "\r\n\r\n"),
            "utf16.txt": self.text.encode("utf-16"),
            "atrace.txt": "capturing trace... done\nTRACE:\n" + self.text,
            "t.json": embedded,
            "t.json.gz": gzip.compress(embedded.encode()),
            "t.html": page,
            "old.html": f'<html>\n<script>\nvar linuxPerfData = "\\\n{escaped}\\n";\n</script>\n',
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assert_matches_model(self.write(name, content))
        self.assert_matches_model("-", stdin=self.text)

    def test_text_after_the_events_of_a_chrome_trace_is_found(self):
        spans = [harness.span("work", ts, 1) for ts in range(3000)]
        self.assert_matches_model(self.write_trace("t.json", spans, systemTraceEvents=self.text))

    def test_cpus_written_one_after_another_are_sorted(self):
        events = sorted(self.events, key=lambda event: event.cpu)
        self.assert_matches_model(self.write("t.txt", model.text(events)))

    def test_other_lines_are_skipped(self):
        others = [
            "cpus=4",
            " => schedule_timeout",
            "\tffffffff8100 do_idle ([kernel.kallsyms])",
            "  bash-9 [000] .... 5000.000100: schedule <-sys_futex",
            "  bash-9 [000] .... 5000.000100: sys_read(fd: 3, buf: 7ffc, count: 1)",
            "  bash-9 [000] .... 5000.000100: tracing_mark_write: x-1 [001] 2.0: sched_switch: y",
        ]
        self.assert_matches_model(
            self.write("t.txt", model.text(self.events[:50] + others + self.events[50:]))
        )

    def test_converted_slices_give_the_figures_of_whole_slices(self):
        slices = list(self.machine.slices)
        random.Random(1).shuffle(slices)
        model.write_insight_database(self.dir / "ftrace_data.db", slices)
        self.write("ftrace.json", model.insight_json(slices))
        wanted = by_tid(self.machine.thread_rows())
        for name in ("ftrace.json", "ftrace_data.db"):
            self.host(name)
            for tid, row in by_tid(self.read_csv("host_threads.csv")).items():
                columns = ["comm", "run_ns", "switches", "preempted", "sleep_ns", "softirq_ns"]
                # The switch into an unfinished slice is not in the file.
                if tid not in [task.tid for task in self.machine.running]:
                    columns += ["wake_wait_ns", "preempt_wait_ns", "hardirq_count", "hardirq_ns"]
                for column in columns:
                    self.assertEqual(row[column], wanted[tid][column], (name, tid, column))
            self.assertEqual(self.read_csv("host_summary.csv")[0]["threads"], str(len(wanted)))
            self.assertEqual(len(self.findings("data.converted")), 1)

    def test_holders_and_sums(self):
        self.host(self.write("t.txt", model.text(self.events, "tgid")))
        held = {
            (int(row["tid"]), int(row["by_tid"])): round(float(row["held_us"]) * US)
            for row in self.read_csv("host_holders.csv")
        }
        self.assertEqual(held, self.machine.held)
        run_ns = {task: figures["run_ns"] for task, figures in self.machine.figures.items()}
        for table, column in (("host_processes.csv", "pid"), ("host_names.csv", "comm")):
            wanted = {}
            for task, time_ns in run_ns.items():
                key = str(getattr(task, column))
                wanted[key] = wanted.get(key, 0) + time_ns
            self.assertEqual(
                {row[column]: int(row["run_ns"]) for row in self.read_csv(table)}, wanted
            )
        busy_ns = sum(round(float(row["busy_us"]) * US) for row in self.read_csv("host_cpus.csv"))
        open_ns = sum(figures["open_ns"] for figures in self.machine.figures.values())
        self.assertEqual(busy_ns, sum(run_ns.values()) + open_ns)

    def test_damaged_bytes_never_crash_it(self):
        chance = random.Random(3)
        for layout in ("tgid", "report-latency", "perf"):
            data = bytearray(model.text(self.events, layout).encode())
            for _ in range(4000):
                data[chance.randrange(2000, len(data))] = chance.choice(b"\0\n\xff 9:-[]().=")
            self.host(self.write("t.txt", bytes(data)))
            self.assertEqual(len(self.findings("data.dropped")), 1)


class Definitions(harness.TestCase):
    def threads(self, events):
        self.done = self.moeflow("host", self.write("t.txt", model.text(events)))
        self.summary = self.read_csv("host_summary.csv")[0]
        return by_tid(self.read_csv("host_threads.csv"))

    def assert_figures(self, row, **wanted):
        self.assertEqual(
            {name: row[name] for name in wanted}, {k: str(v) for k, v in wanted.items()}
        )

    def nap(self, *wakes, idle_state="R"):
        return [
            switch(0, 0, IDLE, idle_state, MAIN),
            switch(10 * US, 0, MAIN, "S", IDLE),
            *wakes,
            switch(100 * US, 0, IDLE, idle_state, MAIN),
            switch(130 * US, 0, MAIN, "S", IDLE),
        ]

    def test_waking_ends_a_sleep_only_where_no_wakeup_is_recorded(self):
        waking = wake(60 * US, 0, IDLE, MAIN, 0, "sched_waking")
        self.assert_figures(self.threads(self.nap(waking))[100], sleep_ns=50000, wake_wait_ns=40000)
        both = self.nap(waking, wake(70 * US, 0, IDLE, MAIN, 0), wake(80 * US, 0, IDLE, MAIN, 0))
        self.assert_figures(self.threads(both)[100], sleep_ns=60000, wake_wait_ns=30000)

    def test_what_was_not_recorded_is_0_in_the_csv_and_unknown_in_the_report(self):
        row = self.threads(self.nap())[100]
        self.assert_figures(row, unsplit_ns=90000, sleep_ns=0, migrations=0, hardirq_ns=0)
        self.assertEqual(self.read_csv("host_irqs.csv"), [])
        report = self.read_text("report.md")
        for figure in ("sleep and wake-up wait", "migrations", "hard interrupts"):
            self.assertIn(f"| {figure} | unknown |", report)
        self.assertNotIn("| migrations | cpu_changes |", report)

    def test_shifted_states_leave_only_run_times_and_counts(self):
        row = self.threads(self.nap(wake(60 * US, 0, IDLE, MAIN, 0), idle_state="S"))[100]
        self.assert_figures(
            row, run_ns=40000, switches=2, preempted="", wake_wait_ns="", sleep_ns=""
        )
        self.assertEqual(len(self.findings("data.shifted_states")), 1)
        self.assertEqual(self.read_csv("host_waits.csv"), [])

    def test_a_hole_drops_the_open_slice_and_is_reported(self):
        holes = {
            "CPU:0 [LOST 77 EVENTS]": 77,
            "CPU:0 [5 EVENTS DROPPED]": 5,
            "CPU:0 [EVENTS DROPPED]": 0,
        }
        for line, count in holes.items():
            events = self.nap()
            events[1:1] = [handler(US, 2 * US, 0, MAIN, 9, "nic")[0], line]
            events.insert(3, handler(US, 2 * US, 0, MAIN, 9, "nic")[1])
            self.assert_figures(
                self.threads(events)[100], run_ns=30000, switches=2, hardirq_count=0
            )
            self.assert_figures(self.summary, lost_markers=1, dropped_slices=1, orphan_irq_exits=1)
            self.assertEqual(self.findings("data.lost_events")[0]["subject"]["count"], count)
            self.assertIn("lost", self.done.stderr)

    def test_an_unmarked_hole_and_an_overrun_are_reported(self):
        events = ["# entries-in-buffer/entries-written: 2/12   #P:1", *self.nap()[:1]]
        rows = self.threads(events + [switch(9 * US, 0, LOADER, "S", IDLE)])
        self.assertEqual([row["run_ns"] for row in rows.values()], ["0", "0"])
        self.assert_figures(self.summary, lost_markers=0, dropped_slices=1)
        self.assertEqual(len(self.findings("data.lost_events")), 1)
        self.assertEqual(self.findings("data.overwritten_events")[0]["subject"]["count"], 10)

    def test_a_renamed_thread_is_one_thread(self):
        events = self.nap()
        events[-1] = switch(130 * US, 0, Task("=acl_thread", 100), "S", IDLE)
        self.assert_figures(self.threads(events)[100], comm="'=acl_thread", run_ns=40000)

    def test_entries_without_exits_leave_interrupts_unknown(self):
        entries = [handler(US, 0, 0, IDLE, number, "nic")[0] for number in range(100)]
        self.threads(entries + self.nap())
        self.assertIn("| hard interrupts | unknown |", self.read_text("report.md"))


class BadInput(harness.TestCase):
    def refuse(self, content, *words, name="trace.txt", command="host"):
        error = self.moeflow(command, self.write(name, content), expect=1).stderr
        for word in (name, "hint:", *words):
            self.assertIn(word, error)
        self.assertFalse(self.out.exists())

    def test_binary_traces_are_refused_with_the_command_that_converts_them(self):
        for command in ("host", "analyze"):
            binary = b"\x17\x08\x44tracing6\0\0\x08"
            self.refuse(binary, "trace-cmd report", name="trace.dat", command=command)
        self.refuse(b"PERFILE2h\0\0", "perf script", name="perf.data")

    def test_no_scheduler_events(self):
        for content in ("", "hello\n", "# tracer: nop\n a-1 [000] 1.5: cpu_idle: state=1\n"):
            self.refuse(content, "no scheduler events")

    def test_a_counter_clock(self):
        text = model.text([switch(5 * 10**9, 0, IDLE, "R", MAIN)]).replace("5.000000", "5")
        self.refuse(text, "trace.txt:3", "counter clock", "mono_raw")

    def test_json_after_other_text_is_not_read_as_a_line(self):
        text = model.text([switch(0, 0, IDLE, "R", MAIN)])
        self.refuse("// saved\n" + json.dumps({"systemTraceEvents": text}), "trace.txt:2", "JSON")

    def test_a_trace_of_another_kind(self):
        trace = self.write_trace("t.json", [harness.span("work", 0, 5)])
        self.assertIn("no scheduler events", self.moeflow("host", trace, expect=1).stderr)

    def test_a_cut_line_is_counted(self):
        text = model.text([switch(0, 0, IDLE, "R", MAIN), switch(US, 0, MAIN, "S", LOADER)])
        self.assertIn("line 4", self.moeflow("host", self.write("t.txt", text[:-17])).stderr)
        self.assertEqual(self.read_csv("sources.csv")[0]["dropped"], "1")
