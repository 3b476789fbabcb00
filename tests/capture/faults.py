"""Plants a scenario's fault in a job, and takes it out again."""

import contextlib
import functools
import gc
import os
import subprocess
import sys
import time

import torch

import chores

# Spins from one byte on its input to the next, and ends with its input.
NEIGHBOUR = """
import os, select
while os.read(0, 1):
    while not select.select([0], [], [], 0)[0]:
        sum(range(2000))
    os.read(0, 1)
"""
SAMPLE_AMOUNT = 10
SAMPLE_OBJECTS = 200_000


def best_ms(function):
    times_ms = []
    for _ in range(3):
        start_s = time.perf_counter()
        function()
        times_ms.append(1000 * (time.perf_counter() - start_s))
    return min(times_ms)


def make_heap(cost_ms):
    """Live objects, so many that a full collection takes about that long."""
    heap = [[] for _ in range(SAMPLE_OBJECTS)]
    wanted = round(SAMPLE_OBJECTS * cost_ms / best_ms(gc.collect))
    return heap[:wanted] + [[] for _ in range(wanted - SAMPLE_OBJECTS)]


@functools.cache
def amount_per_ms(function):
    return SAMPLE_AMOUNT / best_ms(lambda: function(SAMPLE_AMOUNT))


def rescale(x, length):
    for _ in range(6):
        x = torch.tanh(x * length) + x.mean()
    return x


class Fault:
    """The healthy job. A subclass overrides what it needs."""

    def __init__(self, job):
        self.job, self.scenario = job, job.scenario
        self.is_culprit = any(job.rank in ranks for ranks in job.scenario.turns)

    def switch(self, is_on):
        """Before and after a whole run, on every rank."""

    def strike(self, is_struck):
        """Before each step."""

    def close(self):
        pass


class Chore(Fault):
    def __init__(self, job):
        super().__init__(job)
        self.place = "read" if self.scenario.fault == "loader" else self.scenario.place
        self.chore = self.make_chore()

    def make_chore(self):
        function = getattr(chores, self.scenario.function)
        amount = max(1, round(self.scenario.cost_ms * amount_per_ms(function)))
        if not self.scenario.annotations or self.scenario.seed % 2:
            return functools.partial(function, amount)
        annotated = torch.profiler.record_function(function.__name__)(function)
        return functools.partial(annotated, amount)

    def strike(self, is_struck):
        self.job.callbacks = {self.place: self.chore} if is_struck else {}


class Garbage(Chore):
    def make_chore(self):
        self.heap = make_heap(self.scenario.cost_ms) if self.is_culprit else []
        gc.collect()
        return gc.collect


class Recompilation(Fault):
    """Every rank calls a compiled function, which is specialized on a length."""

    def __init__(self, job):
        super().__init__(job)
        torch.compiler.reset()
        torch._dynamo.config.recompile_limit = 64
        self.compiled = torch.compile(rescale, backend="eager", dynamic=False)
        self.values, self.longest = torch.ones(64, device=job.device), 2
        self.compiled(self.values, 2)

    def strike(self, is_struck):
        self.longest += is_struck
        call = functools.partial(self.compiled, self.values, self.longest if is_struck else 2)
        self.job.callbacks = {self.scenario.place: call}


class Tokens(Fault):
    """Without the fault, the rank has as many tokens as its peer."""

    def strike(self, is_struck):
        self.job.token_factor = self.scenario.factor if is_struck else 1


class HotExpert(Fault):
    """Without the fault, the same tokens are spread over all experts."""

    def switch(self, is_on):
        for block in self.job.model.blocks:
            first = self.scenario.culprit * len(block.moe.experts)
            hot = slice(first, first + self.scenario.top_k)
            block.moe.router.bias[hot] = is_on * self.scenario.factor


class LongStage(Fault):
    """Without the fault, the same layers are split evenly."""

    def switch(self, is_on):
        moved = is_on * self.scenario.factor * (-1 if self.scenario.culprit else 1)
        self.job.split = self.scenario.layers // 2 + moved


class SharedCore(Fault):
    """Another process, which inherits the rank's core."""

    def __init__(self, job):
        super().__init__(job)
        self.is_spinning = False
        command = [sys.executable, "-S", "-c", NEIGHBOUR]
        self.neighbour = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
        os.setpriority(os.PRIO_PROCESS, self.neighbour.pid, os.nice(0) + self.scenario.factor)

    def switch(self, is_on):
        if self.is_culprit and is_on != self.is_spinning:
            self.neighbour.stdin.write(b".")
            self.is_spinning = is_on

    def close(self):
        self.neighbour.communicate()


KINDS = {
    "healthy": Fault,
    "garbage": Garbage,
    "garbage-rotating": Garbage,
    "recompilation": Recompilation,
    "tokens": Tokens,
    "hot-expert": HotExpert,
    "long-stage": LongStage,
    "shared-core": SharedCore,
}


def plant(job):
    return contextlib.closing(KINDS.get(job.scenario.fault, Chore)(job))
