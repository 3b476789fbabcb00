"""Made PyTorch traces for the tests of the wait graph, played call by call in whole microseconds.

A healthy step launches four kernels, each in LAUNCH_US, and waits for them. The device starts with
the first launch and never pauses, so the step takes STEP_US.
"""

import collections
import contextlib
import shlex

import device_case
import harness
from device_case import ALL_REDUCE, ATTENTION, EXPERTS, HOST

LAUNCH_US, ATTENTION_US, EXPERTS_US, TRANSFER_US = 5, 1000, 2000, 200
STEP_US = LAUNCH_US + ATTENTION_US + EXPERTS_US + 2 * TRANSFER_US
STEPS = 4
STREAM = 7
FRAME, NOTE, OPERATOR, CALL = "python_function", "user_annotation", "cpu_op", "cuda_runtime"
FUNCTION = "orchard/press.py(73): weigh_apples"
GRAPH_ALONE = """\
params: {paths: {type: paths, positional: true}, scale: {type: list}, like_peers: {type: list}}
input: {use: auto, path: "${paths}"}
analyzers: [{use: wait-graph, scale: "${scale}", like_peers: "${like_peers}"}]
emitters: [csv, json]
"""


class Rank:
    def __init__(self, rank=0):
        self.rank, self.events, self.now, self.correlation = rank, [], 10_000, 0
        self.free = collections.defaultdict(int)  # by stream

    @contextlib.contextmanager
    def inside(self, name, cat=FRAME, **args):
        event = harness.span(name, self.now, 0, HOST, HOST, cat=cat, args=args)
        self.events.append(event)
        yield
        event["dur"] = self.now - event["ts"]

    def spend(self, name, time_us, cat=FRAME, **args):
        with self.inside(name, cat, **args):
            self.now += time_us

    def call(self, name, time_us=LAUNCH_US):
        self.correlation += 1
        self.spend(name, time_us, CALL, correlation=self.correlation)

    def task(self, name, time_us, stream=STREAM, cat="kernel", **args):
        """Of the last call. Returns its event."""
        start = max(self.now, self.free[stream])
        self.free[stream] = start + time_us
        args |= {"correlation": self.correlation, "stream": stream}
        self.events.append(harness.span(name, start, time_us, 0, stream, cat=cat, args=args))
        return self.events[-1]

    def launch(self, name, time_us, stream=STREAM, **args):
        self.call("cudaLaunchKernel")
        return self.task(name, time_us, stream, **args)

    def synchronize(self, name="cudaDeviceSynchronize"):
        self.call(name, max(*self.free.values(), self.now) - self.now)

    def wait_for_stream(self, stream, other):
        """`stream` goes on once `other` has done what it was given so far."""
        self.call("cudaEventRecord", 1)
        args = {"wait_on_stream": other, "wait_on_cuda_event_record_corr_id": self.correlation}
        self.call("cudaStreamWaitEvent", 1)
        args |= {"correlation": self.correlation, "stream": stream}
        record = harness.span("Stream Wait Event", self.now - 1, 1, 0, stream, cat="cuda_sync")
        self.events.append(record | {"args": args})
        self.free[stream] = max(self.free[stream], self.free[other])

    def kernels(self, name):
        return [event for event in self.events if event["name"] == name]


def end_together(ranks, kernels, time_us):
    end = max(kernel["ts"] for kernel in kernels) + time_us
    for each, kernel in zip(ranks, kernels):
        kernel["dur"], each.free[kernel["tid"]] = end - kernel["ts"], end


def exchange(ranks, stream=STREAM, group="0", time_us=TRANSFER_US):
    """An all-reduce, which ends `time_us` after the last rank has reached it."""
    args = {"Collective name": "allreduce", "Process Group Name": group, "dtype": "BFloat16"}
    args |= {"Process Group Ranks": str([each.rank for each in ranks]), "In msg nelems": 1 << 23}
    end_together(ranks, [each.launch(ALL_REDUCE, 0, stream, **args) for each in ranks], time_us)


def steps_of(ranks, count=STEPS):
    """Marks each turn of the loop as a step, and gives its number."""
    for step in range(1, count + 1):
        with contextlib.ExitStack() as marks:
            for each in ranks:
                marks.enter_context(each.inside(f"ProfilerStep#{step}", NOTE))
            yield step


def play(count=4, before=None, behind=None, factors=None, tokens=None):
    """`before` and `behind` are called with each rank and step, before its launches and after.

    `factors` and `tokens` map (rank, kernel) to a factor on its time and on its recorded shape.
    """
    ranks = [Rank(number) for number in range(count)]
    for step in steps_of(ranks):
        for each in ranks if before else ():
            before(each, step)
        for name, operator, time_us in (
            (ATTENTION, "aten::_flash_attention_forward", ATTENTION_US),
            (EXPERTS, "aten::_grouped_mm", EXPERTS_US),
        ):
            for each in ranks:
                rows = round(1024 * (tokens or {}).get((each.rank, name), 1))
                with each.inside(operator, OPERATOR, **{"Input Dims": [[rows, 4096]]}):
                    each.launch(name, round(time_us * (factors or {}).get((each.rank, name), 1)))
            exchange(ranks)
        for each in ranks:
            if behind:
                behind(each, step)
            each.synchronize()
    return ranks


def stall(name, time_us, cat=FRAME, rank=2, steps=(2, 3)):
    """For `play`: one span on one rank, or on all if `rank` is None."""

    def spend(each, step):
        if rank in (None, each.rank) and step in steps:
            each.spend(name, time_us, cat)

    return spend


class Case(device_case.Case):
    def save_job(self, ranks, folder="job", world_size=None):
        for each in ranks:
            info = {"rank": each.rank, "world_size": world_size or len(ranks)}
            self.write_trace(f"{folder}/rank{each.rank}.json", each.events, distributedInfo=info)
        return folder

    def run_graph(self, *arguments, **options):
        """The graph without the other analyzers, which would double the time."""
        pipeline = self.write("graph.yaml", GRAPH_ALONE)
        return self.moeflow("run", pipeline, "--jobs=1", *arguments, **options)

    def say_of_ranks(self):
        """What the comparison of the saved job's ranks prints."""
        pipeline = self.write("compare.yaml", "extends: ranks\nemitters: [json]\n")
        return self.moeflow("run", pipeline, "job").stdout

    def judge(self, ranks, **options):
        return self.run_graph(self.save_job(ranks, **options))

    def ledger_us(self, *columns, table="time_ledger.csv"):
        """The time by these columns, or by cause."""
        totals = collections.Counter()
        for row in self.read_csv(table):
            key = tuple(row[column] for column in columns) if columns else row["cause"]
            totals[key] += int(row["time_ns"])
        return {key: time_ns / 1000 for key, time_ns in totals.items()}

    def assert_ledger_covers(self, wall_us, table="time_ledger.csv"):
        rows = self.read_csv(table)
        times_ns = [int(row["time_ns"]) for row in rows]
        self.assertEqual(times_ns, sorted(times_ns, reverse=True))
        self.assertGreater(times_ns[-1], 0)
        self.assertEqual(sum(times_ns), 1000 * wall_us)
        self.assertAlmostEqual(sum(float(row["share"]) for row in rows), 1, delta=1e-4)

    def assert_first(self, rule, gain_us, *words, delta_us=0, **subject):
        """Returns the first finding, which has these words in its title."""
        first = self.findings()[0]
        self.assertEqual(first["rule"], rule, first["title"])
        self.assertEqual({key: first["subject"].get(key) for key in subject}, subject)
        self.assertAlmostEqual(first["impact_us"], gain_us, delta=delta_us)
        for word in words:
            self.assertIn(word, first["title"])
        return first

    def culprits(self):
        """The findings of some weight that blame a rank or a cause."""
        found = self.findings("cause.") + self.findings("ranks.")
        return [each for each in found if each["severity"] in ("high", "medium")]

    def gain_us(self, *flags):
        self.run_graph("job", *flags)
        return self.replayed_gain_us()

    def replayed_gain_us(self):
        (row,) = self.read_csv("what_if.csv")
        self.assertEqual(int(row["before_ns"]) - int(row["after_ns"]), int(row["gain_ns"]))
        return int(row["gain_ns"]) / 1000

    def gain_of_next_command_us(self, finding):
        """Runs it as a user would, through a shell."""
        alias = f'moeflow() {{ {shlex.quote(str(harness.MOEFLOW))} "$@"; }}; '
        self.run_program("sh", "-c", alias + finding["next_command"])
        return self.replayed_gain_us()
