"""The seeded list of real runs: how each job is built and profiled, and what is planted in it."""

import dataclasses
import random

RANKS = (0, 1)
# Functions of chores.py: those that a job runs now and then, and those of every step.
STALLS = ("save_checkpoint", "write_metrics", "upload_samples", "verify_shards")
SLOW_FUNCTIONS = ("count_prefixes", "match_stop_words", "sort_requests", "poll_scheduler")
PYTHON_LOOPS = ("count_prefixes", "plan_capacity")
READERS = ("read_from_storage", "augment_text")
# fault: the cause that the first finding must name
CAUSES = {
    "garbage": "garbage_collection",
    "garbage-rotating": "garbage_collection",
    "loader": "data_loading",
    "stall": "host_code",
    "function": "host_code",
    "function-everywhere": "host_code",
    "function-rotating": "host_code",
    "tokens": "more_work",
    "hot-expert": "hot_experts",
    "shared-core": "slow_worker",
    "long-stage": "long_stage",
    "recompilation": "compilation",
}
HEALTHY_PER_ROUND = 3
WIDTHS = {"hot-expert": [20, 24], "healthy": [6, 12, 24]}
FACTORS = {
    "tokens": [2.5, 3, 4],
    "hot-expert": [3, 4, 5],
    "shared-core": [0, 0, 1],
    "long-stage": [2],
}


@dataclasses.dataclass
class Scenario:
    name: str
    seed: int
    fault: str  # a key of CAUSES, or "healthy"
    pipeline: bool  # two stages with send and recv; else the experts are spread over the ranks
    overlapped: bool
    training: bool
    annotations: bool
    stacks: bool
    shapes: bool
    marks: bool  # ProfilerStep spans
    steps: int
    layers: int
    top_k: int
    width: int  # of the experts that a token passes, in hidden sizes
    culprit: int
    place: str  # of a chore: "before" the step, in the first "layer", or "after" the step
    function: str = ""
    cost_ms: float = 0  # of each occurrence
    factor: float = 1  # tokens; the router's bias; the neighbour's niceness; the layers moved
    turns: tuple = ()  # for each step, the ranks on which the fault strikes

    def describe(self):
        words = ["training" if self.training else "decoding"]
        words += ["pipeline" if self.pipeline else "expert-parallel"]
        words += ["overlapped" if self.overlapped else "blocking"]
        options = ("annotations", "stacks", "shapes", "marks")
        return ", ".join(words + [option for option in options if getattr(self, option)])

    def truth(self):
        """What the first finding must say."""
        return {
            "cause": CAUSES.get(self.fault),
            "ranks": sorted({rank for ranks in self.turns for rank in ranks}),
            "rotating": self.fault.endswith("-rotating"),
            "function": self.function if CAUSES.get(self.fault) == "host_code" else "",
        }


def choose_turns(scenario, chance):
    steps, culprit = range(scenario.steps), scenario.culprit
    if scenario.fault == "healthy":
        return tuple(() for _ in steps)
    if scenario.fault.endswith("-everywhere"):
        return tuple(RANKS for _ in steps)
    if scenario.fault.endswith("-rotating"):
        return tuple(((culprit + step) % len(RANKS),) for step in steps)
    if scenario.fault in ("garbage", "stall", "recompilation"):
        # A stall at the very end of a capture holds up nobody who is recorded.
        struck = chance.sample(steps[1:-1], chance.randint(1, 2))
        return tuple((culprit,) if step in struck else () for step in steps)
    return tuple((culprit,) for _ in steps)


def make_visible(scenario):
    """Turns on what the profiler needs to tell this fault from the others."""
    if scenario.fault in ("garbage", "garbage-rotating", "function-everywhere"):
        scenario.stacks = True
    if scenario.fault in ("tokens", "shared-core"):
        scenario.shapes = True
    if scenario.fault == "hot-expert" and not scenario.annotations:
        scenario.shapes = True
    if scenario.fault == "recompilation":
        scenario.stacks = False  # the compiler's own frames would be most of the trace


def count_layers(fault, pipeline, training):
    if pipeline:
        return 6 if fault == "long-stage" else 2
    return 1 if training else 2


def make_scenario(name, fault, chance):
    needs_peers = fault in ("tokens", "hot-expert", "shared-core", "function-everywhere")
    pipeline = fault == "long-stage" or (not needs_peers and chance.random() < 0.25)
    training = chance.random() < 0.55
    scenario = Scenario(
        name=name,
        seed=chance.randrange(2**31),
        fault=fault,
        pipeline=pipeline,
        overlapped=chance.random() < 0.5,
        training=training,
        annotations=chance.random() < 0.6,
        stacks=chance.random() < 0.35,
        shapes=chance.random() < 0.5,
        marks=training or chance.random() < 0.6,
        steps=4 if fault == "long-stage" else chance.randint(4, 5 if training else 6),
        layers=count_layers(fault, pipeline, training),
        top_k=chance.randint(1, 2),
        width=4 if pipeline else chance.choice(WIDTHS.get(fault, [6, 8, 12])),
        culprit=0 if pipeline and fault == "loader" else chance.choice(RANKS),
        place=chance.choice(["before", "layer", "after"]),
    )
    make_visible(scenario)
    scenario.turns = choose_turns(scenario, chance)
    struck_steps = sum(map(bool, scenario.turns))
    if struck_steps:
        scenario.cost_ms = round(chance.uniform(12, 30) * scenario.steps / struck_steps, 1)
    functions = {
        "loader": READERS,
        "stall": STALLS,
        "function": SLOW_FUNCTIONS,
        "function-rotating": SLOW_FUNCTIONS + STALLS,
        "function-everywhere": PYTHON_LOOPS,
    }
    scenario.function = chance.choice(functions.get(fault, [""]))
    scenario.factor = chance.choice(FACTORS.get(fault, [1]))
    return scenario


def make_scenarios(seed, rounds):
    """Each round has every fault once, and some healthy runs."""
    faults = [*CAUSES, *["healthy"] * HEALTHY_PER_ROUND] * rounds
    return [
        make_scenario(f"{index:02}-{fault}", fault, random.Random(f"capture {seed} {index}"))
        for index, fault in enumerate(faults)
    ]
