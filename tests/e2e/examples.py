"""What the SDK's examples answer, however they were built."""

import subprocess

import harness


def build(prefix, source, folder, *options):
    """Builds a project of plugins against an installation."""
    configure = ["-G", "Ninja", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}"]
    for arguments in ([*configure, "-DCMAKE_C_FLAGS=-Wall -Werror", *options], ["--build", folder]):
        done = subprocess.run(["cmake", *arguments], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise AssertionError(done.stdout + done.stderr)


class Answers:
    """For a test case with `folder`, where the examples have been built."""

    def test_strace(self):
        log = self.write(
            "calls.log",
            '7  1700000000.000100 read(3, "<a>", 9) = 3 <0.000250>\n'
            "8  1700000000.000200 futex(0x1, FUTEX_WAIT <unfinished ...>\n"
            "7  1700000000.000400 --- SIGCHLD {si_signo=SIGCHLD} ---\n"
            "8  1700000000.000900 <... futex resumed>) = 0 <0.000700>\n",
        )
        self.moeflow("analyze", log, "--plugin", self.folder / "strace.so")
        (source,) = self.read_csv("sources.csv")
        figures = [source[key] for key in ("format", "tracks", "sum_ns", "union_ns")]
        self.assertEqual(figures, ["strace", "2", "950000", "800000"])

    def test_launch_delay(self):
        flow = {"name": "go", "cat": "go", "id": 1, "pid": 0}
        events = [harness.span("launch", 10, 5), harness.span("kernel", 40, 9, tid=7)]
        events += [{**flow, "ph": "s", "tid": 0, "ts": 10}, {**flow, "ph": "f", "tid": 7, "ts": 40}]
        trace = self.write_trace("t.json", events)
        query = ["--sql", "select name, launch_delay_ns from spans"]
        done = self.moeflow("query", trace, "--plugin", self.folder / "launch_delay.so", *query)
        self.assertEqual(done.stdout.split()[1:], ["launch,", "kernel,30000"])

    def test_spikes(self):
        calls = [harness.span("step", 9000 * i, 5100 if i == 7 else 100) for i in range(20)]
        steady = [harness.span("load", 9000 * i, 3000 + i, tid=1) for i in range(20)]
        trace = self.write_trace("t.json", calls + steady)
        self.moeflow("analyze", trace, "--plugin", self.folder / "spikes.so")
        found = [(f["subject"]["name"], f["impact_us"]) for f in self.findings("spikes.")]
        self.assertEqual(found, [("step", 5000)])
        self.assertLess((harness.ROOT / "sdk/examples/spikes.c").read_text().count("\n"), 100)

    def test_folded(self):
        spans = [("a", 0, 10), ("b;c", 1, 2), ("b;c", 5, 3), ("d", 6, 1), ("e", 10, 1)]
        trace = self.write_trace("t.json", [harness.span(*span) for span in spans])
        self.moeflow("analyze", trace, "--plugin", self.folder / "folded.so")
        self.assertEqual(self.read_text("stacks.folded"), "a 5000\na;b c 4000\na;b c;d 1000\ne 1000\n")
