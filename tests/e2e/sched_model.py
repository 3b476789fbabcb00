"""Modelled scheduler traces: a small scheduler that knows where each thread's time went, and
writers for each way in which producers spell its events."""

import collections
import json
import random
import sqlite3
from typing import NamedTuple

FIGURES = (
    "run_ns open_ns switches preempted wake_wait_ns preempt_wait_ns max_wait_ns sleep_ns unsplit_ns "
    "migrations cpu_changes hardirq_count hardirq_ns softirq_count softirq_ns"
).split()
AWKWARD_NAMES = ["python3", "acl_thread", "a-7 [3] b-9", "rs:main Q:Reg", "[GT]Handler", "x pid=4"]


class Task(NamedTuple):
    comm: str
    tid: int
    pid: int = 0


class Event(NamedTuple):
    """`task` is on the CPU. `fields` are those of the functions below."""

    time_ns: int
    cpu: int
    task: Task
    name: str
    fields: tuple


IDLE = Task("<idle>", 0)


def switch(time_ns, cpu, previous, state, following):
    return Event(time_ns, cpu, previous, "sched_switch", (state, following))


def wake(time_ns, cpu, waker, woken, target_cpu, name="sched_wakeup"):
    return Event(time_ns, cpu, waker, name, (woken, target_cpu))


def migrate(time_ns, cpu, task, moved, origin, destination):
    return Event(time_ns, cpu, task, "sched_migrate_task", (moved, origin, destination))


def handler(start_ns, end_ns, cpu, task, number, name, kind="irq_handler"):
    return [
        Event(start_ns, cpu, task, f"{kind}_entry", (number, name)),
        Event(end_ns, cpu, task, f"{kind}_exit", (number, name)),
    ]


def payload(event, spelling):
    """`spelling` is kernel, short (trace-cmd's own) or raw (trace-cmd report -R)."""

    def comm(task):
        return task.comm if task.tid else f"swapper/{event.cpu}"

    def short(task):
        return f"{comm(task)}:{task.tid} [120]"

    def keyed(task, prefix=""):
        return f"{prefix}comm={comm(task)} {prefix}pid={task.tid} {prefix}prio=120"

    fields = event.fields
    if event.name == "sched_switch":
        state, following = fields
        if spelling == "short":
            return f"{short(event.task)} {state} ==> {short(following)}"
        if spelling == "raw":
            state = {"R": 0, "R+": 4096, "S": 1, "D|K": 130}[state]
        arrow = " ==>" if spelling == "kernel" else ""
        return f"{keyed(event.task, 'prev_')} prev_state={state}{arrow} {keyed(following, 'next_')}"
    if event.name == "sched_migrate_task":
        return f"{keyed(fields[0])} orig_cpu={fields[1]} dest_cpu={fields[2]}"
    if event.name.startswith("sched_wak"):
        if spelling == "short" and event.name != "sched_waking":
            return f"{short(fields[0])} success=1 CPU:{fields[1]:03}"
        return f"{keyed(fields[0])} target_cpu={fields[1]:03}"
    if event.name.startswith("softirq"):
        return f"vec={fields[0]}" + ("" if spelling == "raw" else f" [action={fields[1]}]")
    if event.name.startswith("irq"):
        return f"irq={fields[0]} " + (
            f"name={fields[1]}" if "entry" in event.name else "ret=handled"
        )
    return fields[0]


LAYOUTS = {
    "tracefs": ("{comm:>16}-{tid:<7} [{cpu:03}] d..2. {s}.{us:06}: {name}: {payload}", "kernel"),
    "tgid": (
        "{comm:>16}-{tid:<7} ({pid:>7}) [{cpu:03}] d..2 {s}.{us:06}: {name}: {payload}",
        "kernel",
    ),
    "no-flags": ("{comm:>16}-{tid} [{cpu:03}] {s}.{us:06}: {name}: {payload}", "kernel"),
    "report": ("{comm:>16}-{tid:<5} [{cpu:03}] {s}.{us:06}: {name}:     {payload}", "short"),
    "report-ns": ("{comm:>16}-{tid:<5} [{cpu:03}] {s}.{ns:09}: {name}:     {payload}", "short"),
    "report-latency": (
        "{comm:>16}-{tid:<5} {cpu:3}d..2. {s}.{us:06}: {name}:   {payload}",
        "short",
    ),
    "report-raw": ("{comm:>16}-{tid:<5} [{cpu:03}] {s}.{us:06}: {name}:     {payload}", "raw"),
    "perf": ("{comm:>16} {tid:5} [{cpu:03}] {s}.{us:06}: {system:>9}:{name}: {payload}", "kernel"),
}


def lines(events, layout="tracefs"):
    """An event may also be a line of text, which is kept as it is."""
    template, spelling = LAYOUTS[layout]
    for event in events:
        if isinstance(event, str):
            yield event + "\n"
            continue
        seconds, fraction = divmod(event.time_ns, 10**9)
        yield template.format(
            comm=event.task.comm,
            tid=event.task.tid,
            pid=event.task.pid or "-------",
            cpu=event.cpu,
            s=seconds,
            us=fraction // 1000,
            ns=fraction,
            system="irq" if "irq" in event.name else "sched",
            name=event.name,
            payload=payload(event, spelling),
        ) + "\n"


def text(events, layout="tracefs"):
    return ("# tracer: nop\n#\n" if layout != "perf" else "") + "".join(lines(events, layout))


class Machine:
    """Threads that sleep, wake, queue, migrate and are interrupted at random, in whole microseconds.

    After `events` is exhausted, `figures` holds each thread's row of host_threads.csv, `irqs` the
    rows of host_irqs.csv, `held` who kept whom waiting, and `slices` what Insight's converter keeps.
    """

    def __init__(self, seed, cpu_count=4, thread_count=12, keeps_details=True):
        self.random = random.Random(seed)
        self.now = 5000 * 10**9
        names = AWKWARD_NAMES + [f"worker_{number % 40}" for number in range(thread_count)]
        self.tasks = [Task(names[i], 31000 + i, 31000 + i // 4 * 4) for i in range(thread_count)]
        self.running = [IDLE] * cpu_count
        self.queues = [collections.deque() for _ in range(cpu_count)]
        self.sleepers = list(self.tasks)
        self.since, self.wait_kind, self.last_cpu = {}, {}, {}
        self.figures = collections.defaultdict(collections.Counter)
        self.irqs = collections.defaultdict(collections.Counter)
        self.keeps_details = keeps_details
        self.held, self.pending_holds = collections.Counter(), collections.defaultdict(
            collections.Counter
        )
        self.slices = []

    def _tick(self):
        step = self.random.randint(1, 9) * 1000
        self.now += step
        for holder, queue in zip(self.running, self.queues) if self.keeps_details else ():
            for waiter in queue:
                self.pending_holds[waiter][waiter.tid, holder.tid] += step
        return self.now

    def _keep(self, process, track, name, start_ns, /, **args):
        if self.keeps_details:
            self.slices.append((process, track, name, start_ns, self.now - start_ns, args))

    def _end_state(self, task, figure, state_name, cpu):
        length = self.now - self.since[task]
        self.figures[task][figure] += length
        self._keep(
            "Process Scheduling", f"{task.comm}:{task.tid}", state_name, self.since[task], cpu=cpu
        )
        self.since[task] = self.now
        return length

    def _wake(self, cpu):
        task = self.sleepers.pop(self.random.randrange(len(self.sleepers)))
        target = self.last_cpu.get(task, cpu)
        yield wake(self._tick(), cpu, self.running[cpu], task, target, "sched_waking")
        yield wake(self._tick(), cpu, self.running[cpu], task, target)
        self.figures[task]["sleep_ns"] += 0
        if task in self.since:
            self._end_state(task, "sleep_ns", "Sleeping", target)
        self.since[task], self.wait_kind[task] = self.now, "wake_wait_ns"
        self.queues[target].append(task)

    def _migrate(self, cpu):
        origin = self.random.randrange(len(self.queues))
        if origin != cpu and self.queues[origin]:
            yield migrate(
                self._tick(), cpu, self.running[cpu], self.queues[origin][-1], origin, cpu
            )
            self.queues[cpu].append(self.queues[origin].pop())
            self.figures[self.queues[cpu][-1]]["migrations"] += 1

    def _switch(self, cpu):
        previous, queue = self.running[cpu], self.queues[cpu]
        if previous is IDLE and not queue:
            return
        state = self.random.choice(["S", "S", "D|K"] + ["R", "R+"] * bool(queue))
        self._tick()
        following = queue.popleft() if queue else IDLE
        yield switch(self.now, cpu, previous, "R" if previous is IDLE else state, following)
        if previous is not IDLE:
            name = f"{previous.comm}:{previous.tid}"
            self._keep(
                "CPU Scheduling", f"CPU {cpu:03}", name, self.since[previous], end_state=state
            )
            self._end_state(previous, "run_ns", "Running", cpu)
            self.figures[previous].update(switches=1, preempted=state[0] == "R")
            self.wait_kind[previous] = "preempt_wait_ns"
            (queue if state[0] == "R" else self.sleepers).append(previous)
        if following is not IDLE:
            figures = self.figures[following]
            waited = self._end_state(following, self.wait_kind[following], "Runnable", cpu)
            figures["max_wait_ns"] = max(figures["max_wait_ns"], waited)
            figures["cpu_changes"] += self.last_cpu.get(following, cpu) != cpu
            self.last_cpu[following] = cpu
            self.held.update(self.pending_holds.pop(following, {}))
        self.running[cpu] = following

    def _interrupt(self, cpu, kind, number, name, nested=None):
        task, event = self.running[cpu], "irq_handler" if kind == "hard" else "softirq"
        start = self._tick()
        yield Event(start, cpu, task, f"{event}_entry", (number, name))
        inner = (yield from self._interrupt(cpu, *nested)) if nested else 0
        yield Event(self._tick(), cpu, task, f"{event}_exit", (number, name))
        own = self.now - start - inner
        self.irqs[kind, number, name].update(count=1, self_ns=own)
        if task is not IDLE:
            self.figures[task].update({f"{kind}irq_count": 1, f"{kind}irq_ns": own})
            args = (
                {"irq": str(number), "name": name}
                if kind == "hard"
                else {"vec": str(number), "action": name}
            )
            slice_name = "irq" if kind == "hard" else "softirq"
            self._keep(
                "CPU Scheduling",
                f"CPU {cpu:03}",
                slice_name,
                start,
                task=f"{task.comm}:{task.tid}",
                **args,
            )
        return self.now - start

    def events(self, step_count):
        for _ in range(step_count):
            cpu, choice = self.random.randrange(len(self.running)), self.random.random()
            if choice < 0.27 and self.sleepers:
                yield from self._wake(cpu)
            elif choice < 0.35:
                yield from self._migrate(cpu)
            elif choice < 0.42:
                yield from self._interrupt(cpu, "hard", 44, "eth0, queue 1")
            elif choice < 0.46:
                yield from self._interrupt(cpu, "soft", 3, "NET_RX", ("hard", 11, "arch_timer"))
            else:
                yield from self._switch(cpu)
        for task in self.running:
            if task is not IDLE:
                self.figures[task]["open_ns"] += self.now - self.since[task]

    def thread_rows(self):
        return [
            {
                "tid": str(task.tid),
                "comm": task.comm,
                **{name: str(int(figures[name])) for name in FIGURES},
            }
            for task, figures in sorted(self.figures.items(), key=lambda item: item[0].tid)
        ]

    def irq_rows(self):
        return [
            dict(
                zip(
                    ("kind", "number", "name", "count", "self_ns"),
                    map(str, (*key, sums["count"], sums["self_ns"])),
                )
            )
            for key, sums in sorted(self.irqs.items())
        ]


def insight_json(slices):
    def microseconds(time_ns):
        return f"{time_ns // 1000}.{time_ns % 1000:03}"

    return json.dumps(
        [
            {"ph": "X", "pid": process, "tid": track, "name": name, "args": args}
            | {"ts": microseconds(start_ns), "dur": microseconds(length_ns)}
            for process, track, name, start_ns, length_ns, args in slices
        ]
    )


def write_insight_database(path, slices):
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE thread (track_id INTEGER PRIMARY KEY, tid, pid, thread_name)")
    database.execute("CREATE TABLE slice (timestamp, duration, end_time, name, track_id, args)")
    tracks = {}
    for process, track, name, start_ns, length_ns, args in slices:
        track_id = tracks.setdefault((process, track), len(tracks))
        row = (start_ns, length_ns, start_ns + length_ns, name, track_id, json.dumps(args))
        database.execute("INSERT INTO slice VALUES (?, ?, ?, ?, ?, ?)", row)
    for (process, track), track_id in tracks.items():
        database.execute(
            "INSERT INTO thread VALUES (?, ?, ?, ?)", (track_id, track, process, track)
        )
    database.commit()
    database.close()
