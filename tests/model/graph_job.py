"""A timing model of a MoE job on GPUs, which writes one modelled PyTorch trace per rank.

    python3 tests/model/graph_job.py --output job --training --fault hot_experts,rank=2,us=900

Host calls, kernels and transfers have lengths and dependencies; every wait follows from those.
The same job is played again without each fault, and with the changes of --scale and --like-peers,
under the same noise. The truth, with these exact gains, is printed as JSON.
"""

import argparse
import contextlib
import dataclasses
import json
import random
import re
from pathlib import Path

import timing
from cuda_rank import AUTOGRAD_THREAD, COMPUTE_STREAM, Rank

# What the second play does about each cause.
CAUSES = {
    "garbage_collection": "no pause",
    "data_loading": "no wait for the batch",
    "compilation": "no compilation",
    "host_code": "no call of the function",
    "allocator": "no cudaFree and cudaMalloc",
    "read_back": "no values read within a layer",
    "blocking_copy": "no copy from pageable memory",
    "eager_launches": "every step replays a graph",
    "more_work": "as many tokens as the peers",
    "hot_experts": "the same tokens, spread over the group",
    "slow_worker": "as fast as the peers",
    "long_stage": "the extra work, spread over the stages",
}
OCCASIONAL = ("garbage_collection", "compilation", "allocator", "eager_launches")
FUNCTIONS = (
    "serve/sampling.py(212): apply_penalties",
    "trainer/hooks.py(88): log_histograms",
    "moe/plan.py(41): assign_slots",
)
# role: (operator, kernel, share of the attention or expert time)
ATTENTION = {
    "norm": ("aten::rms_norm", "void vllm::rms_norm_kernel<bf16>(bf16*)", 0.1),
    "project": ("aten::mm", "nvjet_tst_128x256_64x4_h_bz", 0.35),
    "attend": ("aten::_flash_attention_forward", "void flash::flash_fwd_kernel<8>(P)", 0.45),
    "route": ("aten::topk", "void vllm::moe::topkGatingSoftmax<8>(float*)", 0.1),
}
EXPERTS = {
    "up": ("vllm::fused_experts", "fused_moe_kernel", 0.6),
    "activate": ("_C::silu_and_mul", "void vllm::act_and_mul_kernel<bf16>(bf16*)", 0.1),
    "down": ("vllm::fused_experts", "fused_moe_kernel", 0.3),
}
SHARED_EXPERT = ("aten::linear", "nvjet_tst_192x128_64x5_h_bz", 0.3)
HEAD = ("aten::addmm", "nvjet_tst_256x128_64x4_h_bz")
UPDATE = ("aten::_fused_adam_", "void at::native::multi_tensor_apply_kernel<Adam>(T)", 0.5)
SEND_RECV = "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
# Collective name: (operator, annotation, kernel)
EXCHANGES = {
    "all_to_allv": ("c10d::alltoall_base_", "nccl:all_to_all", SEND_RECV),
    "allreduce": ("c10d::allreduce_", "nccl:all_reduce", ALL_REDUCE),
    "send": ("c10d::send", "nccl:send", SEND_RECV),
    "recv": ("c10d::recv_", "nccl:recv", SEND_RECV),
}
TOKENS, HIDDEN = 2048, 4096
FLOPS_PER_US = 650e6
READ_US = 22  # about what one value read back costs
PAGEABLE_BYTES_PER_US = 6000


@dataclasses.dataclass(frozen=True)
class Fault:
    cause: str
    rank: int = 0  # for long_stage, any rank of the stage; eager_launches strikes all
    us: int = 1000  # added to the rank's own work in a mean step
    rotating: bool = False  # in each step it strikes the next rank

    @classmethod
    def parse(cls, text):
        cause, *pairs = text.split(",")
        if cause not in CAUSES:
            raise ValueError(cause)
        return cls(cause, **{key: int(value) for key, value in (p.split("=") for p in pairs)})

    def __str__(self):
        return f"{self.cause},rank={self.rank},us={self.us}" + ",rotating=1" * self.rotating


@dataclasses.dataclass
class Job:
    seed: int = 0
    group_size: int = 4  # ranks that share their experts
    stages: int = 1
    microbatches: int = 1
    interleaved: bool = False  # one forward, one backward; else all forwards first
    layers: int = 3  # of each stage
    steps: int = 5
    training: bool = False
    overlapped: bool = False  # compute goes on during the dispatch and the gradients' reduction
    graphs: bool = False  # only for decoding without a pipeline
    runs_ahead: bool = False  # the host waits for the step before the one that it has launched
    attention_us: float = 700.0
    experts_us: float = 900.0
    transfer_us: float = 120.0
    noise: float = 0.01
    skew_us: float = 0.0
    drift_ppm: float = 0.0
    stacks: bool = True
    shapes: bool = True
    annotations: bool = True
    sync_events: bool = True  # cuda_sync
    group_args: bool = True  # on NCCL kernels
    faults: tuple = ()

    @property
    def ranks(self):
        return self.group_size * self.stages

    def group_of(self, rank):
        first = rank - rank % self.group_size
        return range(first, first + self.group_size)

    def struck_steps(self, fault):
        if fault.cause in OCCASIONAL and not fault.rotating:
            chance = random.Random(f"steps {self.seed} {fault.cause}")
            return chance.sample(range(1, self.steps), min(2, self.steps - 2))
        return range(self.steps)

    def struck_ranks(self, fault, step):
        if step not in self.struck_steps(fault):
            return ()
        if fault.cause == "eager_launches":
            return range(self.ranks)
        if fault.cause == "long_stage":
            return self.group_of(fault.rank)
        return ((fault.rank + step * fault.rotating) % self.ranks,)


def dims_of(time_us, token_factor=1):
    """Of a matrix product that takes that long on the usual tokens."""
    columns = 128 * max(1, round(time_us * FLOPS_PER_US / (2 * TOKENS * HIDDEN * 128)))
    return [[round(TOKENS * token_factor), HIDDEN], [HIDDEN, columns]]


class Program(Rank):
    """What one rank does."""

    def __init__(self, model, rank):
        super().__init__(model.job, rank, model.works)
        self.model, self.stage = model, rank // model.job.group_size
        self.speed = self.jitter(1 / 8)
        self.streams, self.serials = {}, {}
        self.step_event = None
        self.due = {}
        for self.step in range(self.job.steps):
            with self.span("user_annotation", f"ProfilerStep#{self.step + 3}"):
                with self.frame("main.py(57): run_step"):
                    self.run_step()

    def costs_us(self, rank):
        """Of the faults that strike this rank in this step, by cause."""
        job = self.job
        return {
            fault.cause: fault.us * job.steps / len(job.struck_steps(fault))
            for fault in job.faults
            if rank in job.struck_ranks(fault, self.step)
        }

    def stall(self, cause):
        if cause not in self.due:
            return
        time_us = self.due.pop(cause)
        with self.setting(fault=cause), contextlib.ExitStack() as spans:
            if cause == "garbage_collection":
                spans.enter_context(self.frame("Python GC"))
            if cause == "compilation":
                name = "_compile.compile_inner (dynamo_timed)"
                spans.enter_context(self.span("user_annotation", name))
            if cause == "host_code":
                spans.enter_context(self.frame(FUNCTIONS[self.job.seed % len(FUNCTIONS)]))
            if cause == "allocator":
                with self.operator("aten::empty"):
                    with self.runtime("cudaFree"):
                        self.block_on(list(self.tails.values()), cause)
                        self.spend(0.4 * time_us)
                    self.call("cudaMalloc", 0.6 * time_us)
            elif cause == "blocking_copy":
                with self.operator("aten::_to_copy"), self.operator("aten::copy_"):
                    size_bytes = round(time_us * PAGEABLE_BYTES_PER_US)
                    self.copy("Memcpy HtoD (Pageable -> Device)", time_us, size_bytes, blocks=True)
            else:
                self.spend(time_us)

    def stall_anywhere(self):
        for cause in ("garbage_collection", "compilation", "host_code", "allocator"):
            self.stall(cause)

    def weigh_faults(self):
        """Sets by how much each fault lengthens this step's kernels, as a share of their time."""
        job, own = self.job, self.costs_us(self.rank)
        passes = job.layers * job.microbatches * (3 if job.training else 1)
        dense_us = passes * job.attention_us * (1 + SHARED_EXPERT[2])
        experts_us = passes * job.experts_us
        self.slowness = own.get("slow_worker", 0) / (dense_us + experts_us)
        self.extra_tokens = own.get("more_work", 0) / dense_us
        tokens = sum(self.costs_us(peer).get("more_work", 0) for peer in job.group_of(self.rank))
        self.routed_tokens = tokens / dense_us / job.group_size  # they reach every rank's experts
        hot = sum(self.costs_us(peer).get("hot_experts", 0) for peer in job.group_of(self.rank))
        hot = min(hot / experts_us, 0.9 * (job.group_size - 1))
        self.extra_load = hot if "hot_experts" in own else -hot / max(job.group_size - 1, 1)

    def compute(self, kernel, time_us, is_expert=False, spared_us=0):
        operator, name, share = kernel
        cause = "hot_experts" if is_expert else "more_work"
        extra = self.extra_load if is_expert else self.extra_tokens
        even = share * time_us * self.speed * self.jitter()
        excess = {cause: even * extra, "slow_worker": even * (1 + extra) * self.slowness}
        if is_expert and self.routed_tokens:
            excess["more_work"] = even * self.routed_tokens
        dims = dims_of(share * time_us, 1 + extra + is_expert * self.routed_tokens)
        length = even + sum(excess.values())
        self.kernel(operator, name, length, dims, excess | {"long_stage": -spared_us})

    def exchange(self, kind, group, members, scale=1, **args):
        """A send and its receive are the same exchange of their two `members`."""
        key = (group, tuple(sorted(members)))
        serial = self.serials[key] = self.serials.get(key, -1) + 1
        stream = self.streams.setdefault(key, 20 + 4 * len(self.streams))
        ranks, count = self.model.groups[group], round(scale * TOKENS * HIDDEN / 4)
        args |= {"Collective name": kind, "In msg nelems": count, "Out msg nelems": count}
        args |= {"Group size": len(ranks), "dtype": "BFloat16", "Process Group Name": group}
        args["Process Group Ranks"] = str(list(ranks))
        transfer = self.model.transfer((key, serial), scale)
        return self.communicate(EXCHANGES[kind], stream, transfer, args)

    def exchange_in_group(self, kind, scale=1):
        return self.exchange(kind, str(1 + self.stage), self.job.group_of(self.rank), scale)

    def pass_on(self, kind, direction, is_backward):
        job = self.job
        peer = self.rank + direction * job.group_size
        if not 0 <= peer < job.ranks:
            return
        group = self.model.pipeline_group(self.rank, is_backward and job.interleaved)
        args = {"Dst Rank" if kind == "send" else "Src Rank": peer}
        event = self.exchange(kind, group, (self.rank, peer), 0.5, **args)
        if kind == "recv":
            self.wait_event(COMPUTE_STREAM, event)

    def attention(self, scale):
        with self.frame("model.py(88): attention"), self.annotation("attention"):
            for kernel in ATTENTION.values():
                self.compute(kernel, scale * self.job.attention_us)

    def read_counts(self):
        job = self.job
        count = self.due.get("read_back", 0) / READ_US / job.layers / job.microbatches
        with self.setting(fault="read_back"):
            for _ in range(round(count)):
                with self.frame("model.py(171): tokens_of_expert"):
                    self.read_value()

    def moe(self, scale, spared_us=0):
        job = self.job
        with self.frame("model.py(140): moe"):
            with self.annotation("dispatch"):
                event = self.exchange_in_group("all_to_allv")
            if not job.overlapped:
                self.wait_event(COMPUTE_STREAM, event)
            self.compute(SHARED_EXPERT, scale * job.attention_us, spared_us=spared_us)
            if job.overlapped:
                self.wait_event(COMPUTE_STREAM, event)
            with self.annotation("experts"):
                for kernel in EXPERTS.values():
                    self.compute(kernel, scale * job.experts_us, is_expert=True)
            with self.annotation("combine"):
                self.wait_event(COMPUTE_STREAM, self.exchange_in_group("all_to_allv"))

    def head(self, scale):
        """Runs what only a long stage has. Returns the share of it that this stage is spared."""
        job = self.job
        passes = job.microbatches * (3 if job.training else 1)
        extra_us = sum(f.us for f in job.faults if f.cause == "long_stage") * scale / passes
        if "long_stage" not in self.due:
            return extra_us / job.stages
        with self.frame("model.py(230): project_to_vocabulary"):
            excess = {"long_stage": extra_us * (1 - 1 / job.stages)}
            self.kernel(*HEAD, extra_us, dims_of(extra_us), excess)
        return 0

    def forward(self):
        self.pass_on("recv", -1, is_backward=False)
        with self.frame("model.py(260): forward"):
            spared_us = self.head(1)
            for layer in range(self.job.layers):
                self.attention(1)
                self.read_counts()
                if layer == self.job.seed % self.job.layers:
                    self.stall_anywhere()
                self.moe(1, spared_us / self.job.layers)
        self.pass_on("send", 1, is_backward=False)

    def backward(self):
        self.pass_on("recv", 1, is_backward=True)
        with self.frame("torch/autograd/graph.py(824): _engine_run_backward"):
            self.spend(15)
            plain = dataclasses.replace(self.job, stacks=False, annotations=False)
            with self.setting(thread=AUTOGRAD_THREAD, job=plain):
                spared_us = self.head(2)
                for _ in range(self.job.layers):
                    with self.operator("autograd::engine::evaluate_function: BlockBackward"):
                        self.moe(2, spared_us / self.job.layers)
                        self.attention(2)
            self.spend(15)
        self.pass_on("send", -1, is_backward=True)

    def train(self):
        job = self.job
        ahead = job.microbatches
        if job.interleaved:
            ahead = min(job.stages - self.stage, ahead)
        for index in range(job.microbatches + ahead):
            if index >= ahead:
                self.backward()
            if index < job.microbatches:
                self.forward()
        event = self.exchange_in_group("allreduce", 2)
        with self.span("user_annotation", "Optimizer.step#AdamW.step"):
            for is_dense in (False, True):
                if is_dense == job.overlapped:
                    self.wait_event(COMPUTE_STREAM, event)
                with self.setting(extra_tokens=0):
                    self.compute(UPDATE, job.attention_us)

    def decode_with_graphs(self):
        self.stall_anywhere()
        if "eager_launches" in self.due:
            calls = self.job.layers * (len(ATTENTION) + len(EXPERTS) + 3)
            self.spend(30)
            with self.setting(fault="eager_launches", call_us=self.due["eager_launches"] / calls):
                self.forward()
        else:
            self.call("cudaGraphLaunch", 30)
            with self.setting(graph=self.host):
                self.forward()

    def end_step(self):
        job = self.job
        if job.runs_ahead:
            earlier, self.step_event = self.step_event, self.record_event(COMPUTE_STREAM)
            if earlier:
                self.synchronize_event(earlier)
        elif job.seed % 2:
            self.read_value()
        if self.step == job.steps - 1 or not (job.runs_ahead or job.seed % 2):
            self.synchronize_device()
        self.spend(20)

    def run_step(self):
        job = self.job
        self.due = self.costs_us(self.rank)
        self.weigh_faults()
        name = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"
        with self.span("user_annotation", name):
            self.spend(25)
            self.stall("data_loading")
        self.stall("blocking_copy")
        if job.graphs:
            self.decode_with_graphs()
        elif job.training:
            self.train()
        else:
            for _ in range(job.microbatches):
                self.forward()
        self.end_step()


class Model:
    def __init__(self, job):
        if job.graphs and (job.training or job.stages > 1):
            raise ValueError("graphs are modelled only for decoding without a pipeline")
        self.job, self.works, self.transfers = job, [], {}
        self.random = random.Random(f"transfers {job.seed}")
        self.groups = {"0": range(job.ranks)}
        for stage in range(job.stages):
            self.groups[str(1 + stage)] = job.group_of(stage * job.group_size)
        self.programs = [Program(self, rank) for rank in range(job.ranks)]
        self.order = timing.in_order(self.works)

    def pipeline_group(self, rank, is_second):
        job = self.job
        first = rank % job.group_size
        name = str(1 + job.stages + first + is_second * job.group_size)
        self.groups[name] = range(first, job.ranks, job.group_size)
        return name

    def transfer(self, key, scale):
        if key not in self.transfers:
            length = scale * self.job.transfer_us * self.random.gauss(1, self.job.noise)
            self.transfers[key] = timing.Work(length, [])
            self.works.append(self.transfers[key])
        return self.transfers[key]

    def wall_us(self, without=(), factor_of=None):
        return timing.play(self.order, without, factor_of)

    def wall_after_us(self, scales, like_peers):
        """`scales` as moeflow's, with the keys rank and name; they select kernels and copies."""
        rules = []
        for text in scales:
            selector, _, factor = text.rpartition(":")
            rules.append((dict(pair.split("=", 1) for pair in selector.split(",")), float(factor)))

        def factor_of(work):
            product = 1
            for keys, factor in rules if work.name else ():
                is_rank = int(keys.get("rank", work.rank)) == work.rank
                product *= factor if is_rank and re.search(keys["name"], work.name) else 1
            return product

        return self.wall_us([f.cause for f in self.job.faults if f.rank == like_peers], factor_of)


def write(job, folder, scales=(), like_peers=None):
    """Writes the traces and returns the truth, with the causes in the order of their gains."""
    model = Model(job)
    after_us = [model.wall_us([fault.cause]) for fault in job.faults]
    changed_us = model.wall_after_us(scales, like_peers)
    wall_us = model.wall_us()
    folder.mkdir(parents=True, exist_ok=True)
    for program in model.programs:
        program.write(folder / f"rank{program.rank}.json", model.groups)
    causes = [
        {
            "cause": fault.cause,
            "ranks": sorted({r for at in range(job.steps) for r in job.struck_ranks(fault, at)}),
            "rotating": bool(fault.rotating),
            "without": CAUSES[fault.cause],
            "gain_us": wall_us - without_us,
        }
        for fault, without_us in zip(job.faults, after_us)
    ]
    causes.sort(key=lambda cause: -cause["gain_us"])
    what_if_gain_us = wall_us - changed_us
    return {"modelled": True, "wall_us": wall_us, "causes": causes, "what_if_us": what_if_gain_us}


def flags_of(job):
    """The flags that give this job."""
    words = []
    for field in dataclasses.fields(Job)[:-1]:
        flag, value = field.name.replace("_", "-"), getattr(job, field.name)
        if value != field.default:
            is_switch = field.type is bool
            words.append(f"--{'' if value else 'no-'}{flag}" if is_switch else f"--{flag} {value}")
    return " ".join(words + [f"--fault {fault}" for fault in job.faults])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--output", type=Path, required=True)
    for field in dataclasses.fields(Job)[:-1]:
        flag = "--" + field.name.replace("_", "-")
        if field.type is bool:
            add(flag, action=argparse.BooleanOptionalAction, default=field.default)
        else:
            add(flag, type=field.type, default=field.default)
    shape = "CAUSE,rank=N,us=N[,rotating=1]"
    add("--fault", type=Fault.parse, action="append", metavar=shape, help=", ".join(CAUSES))
    add("--scale", action="append", default=[], metavar="[rank=N,]name=PATTERN:FACTOR")
    add("--like-peers", type=int, metavar="RANK", help="leave out the faults of this rank")
    flags = vars(parser.parse_args())
    others = [flags.pop(key) for key in ("output", "scale", "like_peers")]
    faults = tuple(flags.pop("fault") or ())
    print(json.dumps(write(Job(**flags, faults=faults), *others)))


if __name__ == "__main__":
    main()
