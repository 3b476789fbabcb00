"""Gap blame, on a made story whose every microsecond is known.

The device idles from 1000 to 2000 us. The main thread issues the next task at 1700, and the
dispatch thread launches it at 1900:

    main      runs | 1100 loader holds its CPU | 1300 runs, eth0 from 1400 to 1450 | 1500 sleeps |
              1600 woken by the loader, beside an idle CPU | 1610 runs
    dispatch  sleeps | 1720 woken by main, behind cron | 1800 runs
"""

import harness
import sched_model as model
from sched_model import IDLE, Event, Task, handler, switch, wake

EPOCH_NS, BOOT_NS = 1_750_000_000 * 10**9, 4000 * 10**9
OFFSET_NS = EPOCH_NS - BOOT_NS
MAIN, DISPATCH = Task("python3", 100), Task("acl_thread", 101)
LOADER, CRON = Task("loader", 200), Task("cron", 300)
# When the main thread starts an operator: never while it is off its CPU.
BUSY_US = [*range(10, 1100, 20), *range(1310, 1400, 20), *range(1620, 2600, 20)]
BLAME = {
    ("descheduled", "100", "200", ""): 200,
    ("descheduled", "100", "0", ""): 10,
    ("descheduled", "101", "300", ""): 80,
    ("interrupted", "100", "", "eth0"): 50,
    ("asleep", "100", "200", ""): 100,
    ("asleep", "101", "100", ""): 20,
    ("host_code", "100", "", ""): 340,
    ("host_code", "101", "", ""): 100,
    ("after_launch", "", "", ""): 100,
    ("queued", "", "", ""): 50,
}


def at(time_us):
    return BOOT_NS + time_us * 1000


def story(main=MAIN, dispatch=DISPATCH):
    return [
        switch(at(-3000), 0, IDLE, "R", main),
        switch(at(-3000), 1, IDLE, "R", dispatch),
        switch(at(-3000), 2, IDLE, "R", CRON),
        switch(at(-2999), 2, CRON, "S", IDLE),
        switch(at(900), 1, dispatch, "S", CRON),
        switch(at(1100), 0, main, "R+", LOADER),
        switch(at(1300), 0, LOADER, "S", main),
        *handler(at(1400), at(1450), 0, main, 44, "eth0"),
        switch(at(1500), 0, main, "S", IDLE),
        switch(at(1550), 2, IDLE, "R", LOADER),
        wake(at(1595), 2, LOADER, main, 0, "sched_waking"),
        wake(at(1600), 0, IDLE, main, 0),
        switch(at(1610), 0, IDLE, "R", main),
        switch(at(1620), 2, LOADER, "S", IDLE),
        wake(at(1720), 0, main, dispatch, 1),
        switch(at(1800), 1, CRON, "S", dispatch),
        switch(at(6000), 0, main, "S", IDLE),
    ]


def ascend_timeline():
    def stamp(time_us):
        return str(EPOCH_NS // 1000 + time_us)

    def flow(cat, number, pid, tid, start_us, task_us):
        common = {"cat": cat, "name": cat, "id": f"{cat}{number}"}
        yield {**common, "ph": "s", "pid": pid, "tid": tid, "ts": stamp(start_us)}
        yield {**common, "ph": "f", "pid": 3, "tid": 7, "ts": stamp(task_us), "bp": "e"}

    for pid, name in enumerate(("Python", "CANN", "Ascend Hardware"), 1):
        yield {"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}}
    for time_us in BUSY_US:
        yield harness.span("aten::mm", stamp(time_us), 5, 1, 100, cat="cpu_op")
    tasks = [(10, 50, 100, 900), (1700, 1900, 2000, 300), (1720, 1950, 2350, 300)]
    for number, (issue_us, launch_us, start_us, length_us) in enumerate(tasks):
        yield harness.span("Node@launch", stamp(launch_us), 5, 2, 101)
        yield harness.span(
            "MatMul", stamp(start_us), length_us, 3, 7, args={"Task Type": "AI_CORE"}
        )
        yield from flow("async_npu", number, 1, 100, issue_us, start_us)
        yield from flow("HostToDevice", number, 2, 101, launch_us, start_us)


def marker(text, time_us=0):
    return Event(at(time_us), 0, MAIN, "tracing_mark_write", (f"trace_event_clock_sync: {text}",))


class GapBlame(harness.TestCase):
    def profile(self, mono_ns=OFFSET_NS, raw_ns=None, rank=0):
        folder = f"rank{rank}_ascend_pt"
        self.write_json(f"{folder}/ASCEND_PROFILER_OUTPUT/trace_view.json", list(ascend_timeline()))
        info = {"rank_id": rank}
        if mono_ns:
            info["end_info"] = {
                "collectionTimeEnd": EPOCH_NS,
                "MonotonicTimeEnd": EPOCH_NS - mono_ns,
            }
        self.write_json(f"{folder}/profiler_info_{rank}.json", info)
        if raw_ns:
            start = {
                "collectionTimeBegin": str(EPOCH_NS // 1000),
                "clockMonotonicRaw": str(EPOCH_NS - raw_ns),
            }
            self.write_json(f"{folder}/PROF_000001_20250615150640000_A/host/start_info", start)
        return folder

    def blame(self, *arguments, events=None, command="host"):
        self.done = self.moeflow(
            command, self.write("t.txt", model.text(events or story())), *arguments
        )
        self.alignment = self.read_csv("host_alignment.csv")[0]
        if not (self.out / "host_blame.csv").exists():
            return None
        return {
            (row["cause"], row["tid"], row["by_tid"], row["irq_name"]): float(row["time_us"])
            for row in self.read_csv("host_blame.csv")
        }

    def assert_clock(self, clock, offset_ns=OFFSET_NS):
        self.assertEqual(
            (self.alignment["clock"], int(self.alignment["offset_ns"])), (clock, offset_ns)
        )

    def assert_not_blamed(self, status, words, *arguments, **options):
        self.assertIsNone(self.blame(*arguments, **options))
        self.assertEqual(self.findings("data.not_aligned")[0]["subject"]["status"], status)
        self.assertIn(words, self.done.stderr)
        self.assertEqual(self.findings("host.descheduled"), [])
        self.assertTrue(self.read_csv("host_threads.csv"))

    def test_the_gap_is_split_and_added_up(self):
        self.assertEqual(self.blame(self.profile()), BLAME)
        self.assert_clock("mono")
        (gap,) = self.read_csv("host_gaps.csv")
        parts = {
            "descheduled": 290,
            "interrupted": 50,
            "asleep": 120,
            "host_code": 440,
            "unknown": 0,
        }
        self.assertEqual({cause: float(gap[f"{cause}_us"]) for cause in parts}, parts)
        self.assertEqual((gap["gap_us"], gap["by_tid"]), ("1000.0", "200"))
        (idle,) = self.read_csv("host_idle.csv")
        self.assertEqual((idle["idle_us"], idle["descheduled_us"]), ("1050.0", "290.0"))

    def test_findings_name_the_threads_and_the_interrupt(self):
        for command in ("host", "analyze"):
            self.blame(self.profile(), command=command)
            first, second, _ = self.findings("host.descheduled")
            self.assertEqual(
                (first["subject"], first["impact_us"]), ({"tid": 100, "by_tid": 200}, 200)
            )
            self.assertEqual(second["subject"], {"tid": 101, "by_tid": 300})
            self.assertIn("taskset -pc 2 100", first["advice"])
            self.assertIn("/proc/irq/44/", self.findings("host.interrupted")[0]["advice"])
            self.assertEqual(
                self.findings("host.asleep")[0]["subject"], {"tid": 100, "by_tid": 200}
            )

    def test_many_small_displacers_add_up(self):
        workers = [Task("omp", 500 + number) for number in range(100)]
        events = [switch(at(-3000), 0, IDLE, "R", MAIN)]
        for number, worker in enumerate(workers):
            events.append(switch(at(1100 + 5 * number), 0, MAIN, "R", worker))
            events.append(switch(at(1104 + 5 * number), 0, worker, "S", MAIN))
        events.append(switch(at(6000), 0, MAIN, "S", IDLE))
        self.blame(self.profile(), events=events)
        (finding,) = self.findings("host.descheduled")
        self.assertEqual((finding["severity"], finding["subject"]["by_tid"]), ("high", 500))
        self.assertIn("400.0 us", finding["evidence"][1]["text"])

    def test_a_thread_that_keeps_its_cpu_is_only_slow(self):
        events = [switch(at(-3000), 0, IDLE, "R", MAIN), switch(at(-3000), 1, IDLE, "R", DISPATCH)]
        self.blame(self.profile(), events=[*events, switch(at(6000), 0, MAIN, "S", IDLE)])
        found = [(finding["rule"], finding["impact_us"]) for finding in self.findings("host.")]
        self.assertEqual(found, [("host.slow_code", 700), ("host.slow_code", 200)])
        self.assertIn("interrupted: unknown; asleep: unknown", self.done.stdout)

    def test_thread_activity_chooses_between_the_anchors(self):
        self.assertEqual(self.blame(self.profile(raw_ns=OFFSET_NS + 300_000)), BLAME)
        self.assert_clock("mono")
        self.assertEqual(self.blame(self.profile(OFFSET_NS + 300_000, raw_ns=OFFSET_NS)), BLAME)
        self.assert_clock("mono_raw")

    def test_a_monotonic_marker_carries_the_anchor_to_another_clock(self):
        events = [marker("parent_ts=77.000000"), *story()]
        self.assertEqual(self.blame(self.profile(EPOCH_NS - 77 * 10**9), events=events), BLAME)
        self.assert_clock("parent_ts")

    def test_a_millisecond_marker_is_refined_by_thread_activity(self):
        events = [marker(f"realtime_ts={EPOCH_NS // 10**6}", time_us=400), *story()]
        blame = self.blame(self.profile(mono_ns=None), events=events)
        self.assertEqual(
            (self.alignment["clock"], self.alignment["confidence"]), ("realtime_ts", "medium")
        )
        self.assertLessEqual(abs(int(self.alignment["offset_ns"]) - OFFSET_NS), 10_000)
        self.assertEqual(blame["descheduled", "100", "200", ""], 200)

    def test_a_given_offset_overrides_the_anchor(self):
        profile = self.profile(OFFSET_NS + 10**12)
        self.assert_not_blamed("no_overlap", "do not overlap", profile)
        for text in (str(OFFSET_NS), f"{OFFSET_NS // 10**9}s"):
            self.assertEqual(self.blame(profile, "--clock-offset", text), BLAME)
            self.assert_clock("given")

    def test_an_offset_that_the_threads_contradict_is_used_only_when_given(self):
        asleep = [switch(at(-3000), 0, MAIN, "S", IDLE), switch(at(6000), 0, IDLE, "R", MAIN)]
        self.assert_not_blamed("mismatch", "contradicts", self.profile(), events=asleep)
        self.assertIsNotNone(self.blame(self.profile(), "--clock-offset", OFFSET_NS, events=asleep))
        self.assertEqual(len(self.findings("data.doubtful_offset")), 1)

    def test_without_any_anchor_it_asks_for_the_offset(self):
        self.assert_not_blamed("no_anchor", "offset", self.profile(mono_ns=None))
        self.assertIn("--clock-offset", self.findings("data.not_aligned")[0]["advice"])

    def test_a_pid_mapping_finds_the_threads_of_a_container(self):
        events = story(Task("python3", 9100), Task("acl_thread", 9101))
        self.assert_not_blamed("no_threads", "none of the threads", self.profile(), events=events)
        # The loader has the main thread's id in another container.
        mapping = {"200": {"NSpid": "100"}, "9100": {"NSpid": "100"}, "9101": {"NSpid": 101}}
        self.blame(
            self.profile(), "--pid-mapping", self.write_json("m.json", mapping), events=events
        )
        subjects = [finding["subject"] for finding in self.findings("host.descheduled")]
        self.assertEqual(subjects[:2], [{"tid": 9100, "by_tid": 200}, {"tid": 9101, "by_tid": 300}])

    def test_a_piped_trace_is_blamed_as_a_file_is(self):
        self.moeflow("host", self.write("t.txt", model.text(story())), self.profile())
        blamed = [finding["subject"] for finding in self.findings("host.descheduled")]
        self.moeflow("host", "-", self.profile(), stdin=model.text(story()))
        self.assertTrue(blamed)
        self.assertEqual([each["subject"] for each in self.findings("host.descheduled")], blamed)
        self.assertEqual(len(self.read_csv("host_threads.csv")), 4)

    def test_wrong_overrides_are_refused(self):
        self.write("t.txt", model.text(story()))
        for flag, value in (
            ("--clock-offset", "1.5"),
            ("--pid-mapping", self.write("m.json", "[]")),
        ):
            self.assertIn("hint:", self.moeflow("host", "t.txt", flag, value, expect=2).stderr)

    def test_a_thread_that_is_never_switched_out_ran_throughout(self):
        events = [
            switch(at(-3000), 1, IDLE, "R", CRON),
            *handler(at(1400), at(1450), 0, MAIN, 44, "eth0"),
        ]
        blame = self.blame(self.profile(), events=events + [switch(at(6000), 1, CRON, "S", IDLE)])
        self.assertEqual(blame["host_code", "100", "", ""], 650)
        self.assertEqual(blame["unknown", "101", "", ""], 200)
        self.assertEqual(self.findings("data.blame_unknown")[0]["subject"], {"tid": 101})
        self.assertEqual(self.findings("host.descheduled"), [])

    def test_a_hole_makes_time_unknown(self):
        events = story()
        events.insert(9, "CPU:0 [LOST 3 EVENTS]")
        blame = self.blame(self.profile(), events=events)
        self.assertEqual(
            (blame["unknown", "100", "", ""], blame["host_code", "100", "", ""]), (200, 190)
        )

    def test_ranks_of_another_host_are_set_aside_whatever_the_job_count(self):
        profiles = [self.profile(OFFSET_NS + 10**12, rank=0), self.profile(rank=1)]
        results = []
        for jobs in (1, 3):
            self.assertEqual(self.blame(*profiles, "--jobs", jobs), BLAME)
            results.append(self.read_text("findings.json"))
        self.assertEqual(results[0], results[1])
        statuses = [(row["rank"], row["status"]) for row in self.read_csv("host_alignment.csv")]
        self.assertEqual(statuses, [("0", "no_overlap"), ("1", "aligned")])
        self.assertEqual(self.findings("data.not_aligned")[0]["severity"], "low")

    def test_a_kineto_trace_counts_from_its_base_time(self):
        events = []
        for number, (launch_us, start_us) in enumerate([(50, 100), (1700, 2000)]):
            args = {"correlation": number + 1, "device": 0, "stream": 7}
            events += [
                harness.span(
                    "cudaLaunchKernel", launch_us, 5, 100, 100, cat="cuda_runtime", args=args
                ),
                harness.span("gemm", start_us, 900, 0, 7, cat="kernel", args=args),
            ]
        trace = self.write_trace("gpu.json", events, baseTimeNanoseconds=EPOCH_NS)
        blame = self.blame(trace, events=[marker(f"realtime_ts={EPOCH_NS // 10**6}"), *story()])
        self.assert_clock("realtime_ts")
        self.assertEqual(
            (blame["descheduled", "100", "200", ""], blame["after_launch", "", "", ""]), (200, 300)
        )
