"""A timing model of an expert-parallel job, which writes one modelled profile per rank.

    python3 tests/model/ep_job.py --output job --ranks 16 --cause starved-host --culprit 5

Every rank plays its steps on a common clock. A host launches kernels ahead of its device, and waits
for the device after each step. An exchange ends once its last member has arrived and the data has
moved. Waits are never written in: they follow from these dependencies. Each rank's profile then
gets its own clock and capture window. The truth is printed as JSON.
"""

import argparse
import dataclasses
import json
import random
import statistics
from pathlib import Path

CAUSES = ("healthy", "slow-compute", "starved-host", "hot-expert", "rotating-experts", "slow-link")
FORMS = ("ascend", "kineto", "results", "communication")
RANKS_PER_HOST = 8
EPOCH_US = 1_767_000_000_000_000
LINK_GB_S = {"HCCS": 19.0, "RDMA": 11.0}
LINK_LATENCY_US = 6.0
TIME_PARTS = ("Elapse", "Transit", "Wait", "Synchronization", "Idle")

# role: (Ascend kernel, Ascend task type, GPU kernel, share of the attention or expert time)
KERNELS = {
    "norm": ("RmsNorm", "AI_VECTOR_CORE", "void vllm::rms_norm_kernel<bf16>(bf16*)", 0.08),
    "project": ("aclnnMm_MatMulV3Common_MatMulV3", "AI_CORE", "nvjet_tst_128x256_64x4_h_bz", 0.35),
    "attend": ("FusedInferAttentionScore", "MIX_AIC", "void flash::flash_fwd_kernel<8>(P)", 0.5),
    "route": ("MoeGatingTopK", "AI_VECTOR_CORE", "_topk_forward", 0.07),
    "up": ("aclnnGroupedMatmulV4_GroupedMatmul_GroupedMatmul", "MIX_AIC", "fused_moe_kernel", 0.6),
    "activate": ("SwiGlu", "AI_VECTOR_CORE", "swiglu_forward_kernel", 0.07),
    "down": (
        "aclnnGroupedMatmulV4_GroupedMatmul_GroupedMatmul",
        "MIX_AIC",
        "fused_moe_kernel",
        0.33,
    ),
    "head": ("aclnnMm_MatMulV3Common_MatMulV3", "AI_CORE", "nvjet_tst_256x128_64x4_h_bz", 0.9),
    "sample": ("ArgMaxV2", "AI_VECTOR_CORE", "void at::native::reduce_kernel<512>(R)", 0.1),
}
FUSED = {
    "dispatch": ("MoeDistributeDispatchV2", "void deep_ep::internode_ll::dispatch<true>(void*)"),
    "combine": ("MoeDistributeCombineV2", "void deep_ep::internode_ll::combine<true>(void*)"),
}


@dataclasses.dataclass
class Job:
    seed: int = 0
    ranks: int = 8
    group_size: int = 0  # ranks that share their experts; 0 for all
    layers: int = 4
    steps: int = 4
    form: str = "ascend"
    fused: bool = False  # the waits lie in fused kernels, not in collectives
    marks: bool = True  # ProfilerStep spans
    cause: str = "healthy"
    culprit: int = 1
    culprits: int = 1  # so many consecutive ranks share the fault
    factor: float = 1.6
    attention_us: float = 400.0
    experts_us: float = 500.0
    transfer_us: float = 90.0
    noise: float = 0.02  # of each kernel
    load_noise: float = 0.03  # of a rank's tokens in each layer
    exit_us: float = 2.0  # how far apart the members leave an exchange
    skew_us: float = 0.0  # between the clocks of ranks
    drift_ppm: float = 0.0
    shift_steps: int = 0  # captures begin up to so many steps apart
    ragged: bool = False  # and begin and end inside a step
    relative_names: bool = False  # operators are numbered from the start of each capture


@dataclasses.dataclass
class Task:
    role: str
    step: int
    launch: float
    start: float
    end: float
    group: str = ""
    serial: int = 0
    links: tuple = ()  # (peer, transport, MB, us)


def transport(a, b):
    return "HCCS" if a // RANKS_PER_HOST == b // RANKS_PER_HOST else "RDMA"


class Play:
    """The job on the common clock: `tasks[rank]` in order."""

    def __init__(self, job):
        self.job, self.random = job, random.Random(job.seed)
        self.all = range(job.ranks)
        size = job.group_size or job.ranks
        self.groups = [range(at, min(at + size, job.ranks)) for at in range(0, job.ranks, size)]
        self.guilty = range(job.culprit, job.culprit + job.culprits)
        self.tasks = [[] for _ in self.all]
        self.device = [0.0] * job.ranks
        self.host = [self.random.uniform(0, 20) * (job.noise > 0) for _ in self.all]
        self.speed = [self.random.gauss(1, job.noise / 4) for _ in self.all]
        self.launch_us = [6.0] * job.ranks
        self.step, self.serials, self.hot_ranks, self.slow_link = 0, {}, set(), None
        self.step_starts = [[] for _ in self.all]
        layer_us = job.attention_us + job.experts_us + 2 * job.transfer_us
        for rank in self.guilty:
            if job.cause == "slow-compute":
                self.speed[rank] *= job.factor
            if job.cause == "starved-host":
                self.launch_us[rank] = job.factor * layer_us / 9
        if job.cause == "slow-link":
            self.slow_link = (job.culprit, self.random.choice(self.partners(job.culprit)))
        for self.step in range(job.steps + job.shift_steps):
            self.play_step()

    def group_of(self, rank):
        return self.groups[rank // len(self.groups[0])]

    def partners(self, rank):
        """The ranks that it sends to: those of its host, and its like on the next hosts."""
        first = rank - rank % RANKS_PER_HOST
        near = [*range(first, first + RANKS_PER_HOST), rank - RANKS_PER_HOST, rank + RANKS_PER_HOST]
        return [peer for peer in near if peer != rank and peer in self.group_of(rank)]

    def jitter(self, sigma):
        return max(self.random.gauss(1, sigma), 0.2)

    def launch(self, rank):
        self.host[rank] += self.launch_us[rank] * self.jitter(4 * self.job.noise)
        return self.host[rank], max(self.host[rank] + 4, self.device[rank] + 1)

    def compute(self, role, time_us, loads=None):
        for rank in self.all:
            launch, start = self.launch(rank)
            work = KERNELS[role][3] * time_us * (loads[rank] if loads else 1)
            self.device[rank] = start + work * self.speed[rank] * self.jitter(self.job.noise)
            self.tasks[rank].append(Task(role, self.step, launch, start, self.device[rank]))

    def transfers(self, rank):
        megabytes = self.job.transfer_us * LINK_GB_S["RDMA"] / 1000
        for peer in self.partners(rank):
            kind, size = transport(rank, peer), megabytes * self.jitter(3 * self.job.load_noise)
            time_us = (LINK_LATENCY_US + 1000 * size / LINK_GB_S[kind]) * self.jitter(
                self.job.noise
            )
            slowness = self.job.factor if self.slow_link == (rank, peer) else 1
            yield peer, kind, size, time_us * slowness

    def exchange(self, role, members, group):
        job = self.job
        serial = self.serials[group] = self.serials.get(group, -1) + 1
        arrivals = {rank: self.launch(rank) for rank in members}
        ready = max(start for _, start in arrivals.values())
        has_links = role in FUSED and not job.fused and job.form != "kineto"
        links = {rank: tuple(self.transfers(rank)) if has_links else () for rank in members}
        done = dict.fromkeys(members, ready + job.transfer_us * self.jitter(job.noise))
        if self.slow_link and self.slow_link[0] in members and has_links:
            time_us = max(link[3] for link in links[self.slow_link[0]])
            for rank in self.slow_link:
                done[rank] = max(done[rank], ready + time_us)
        for rank, (launch, start) in arrivals.items():
            self.device[rank] = done[rank] + abs(self.random.gauss(0, job.exit_us))
            task = Task(
                role, self.step, launch, start, self.device[rank], group, serial, links[rank]
            )
            self.tasks[rank].append(task)

    def loads(self):
        job = self.job
        loads = [self.jitter(job.load_noise) for _ in self.all]
        hot = self.guilty if job.cause == "hot-expert" else []
        if job.cause == "rotating-experts":
            hot = [self.random.randrange(job.ranks)]
        for rank in hot:
            self.hot_ranks.add(rank)
            loads[rank] *= job.factor
        return loads

    def exchange_tokens(self, role):
        for index, members in enumerate(self.groups):
            self.exchange(role, members, f"group_name_{index + 1}")

    def play_step(self):
        job = self.job
        for rank in self.all:
            self.step_starts[rank].append(self.host[rank])
            self.host[rank] += 150 * self.jitter(4 * job.noise)
        for _ in range(job.layers):
            for role in ("norm", "project", "attend", "route"):
                self.compute(role, job.attention_us)
            self.exchange_tokens("dispatch")
            loads = self.loads()
            for role in ("up", "activate", "down"):
                self.compute(role, job.experts_us, loads)
            self.exchange_tokens("combine")
        self.compute("head", job.attention_us)
        if not job.fused or len(self.groups) > 1:
            self.exchange("reduce", self.all, "group_name_0")
        self.compute("sample", job.attention_us)
        self.host = [max(pair) + 5 for pair in zip(self.host, self.device)]


def group_hash(name):
    high = low = 0
    for byte in name.encode():
        high, low = (high * 29 + byte) % 2**32, (low * 131 + byte) % 2**32
    return str(high << 32 | low)


class Capture:
    """What one rank's profiler saw, and the files that it writes."""

    def __init__(self, play, rank):
        job = self.job = play.job
        self.play, self.rank = play, rank
        chance = random.Random(job.seed * 4099 + rank)
        self.offset_ns = round(1000 * (EPOCH_US + chance.uniform(-job.skew_us, job.skew_us)))
        self.rate = 1 + chance.uniform(-job.drift_ppm, job.drift_ppm) / 1e6
        first = chance.randint(0, job.shift_steps)
        last = first + job.steps - 1 - chance.randint(0, min(job.shift_steps, 1))
        self.tasks = [task for task in play.tasks[rank] if first <= task.step <= last]
        if job.ragged:
            most = 9 * job.layers // 2
            self.tasks = self.tasks[chance.randint(0, most) : -chance.randint(1, most)]
        self.first_serials = {}
        for task in self.tasks:
            self.first_serials.setdefault(task.group, task.serial if job.relative_names else 0)

    def clock(self, time_us):
        return "%d.%03d" % divmod(self.offset_ns + round(1000 * time_us * self.rate), 1000)

    def is_operator(self, task):
        return task.group and not (self.job.fused and task.role in FUSED)

    def operator_name(self, task):
        kind = "allReduce" if task.role == "reduce" else "alltoallv"
        serial = task.serial - self.first_serials[task.group]
        return f"hcom_{kind}__{group_hash(task.group)[-3:]}_{serial}_1"

    def by_step(self):
        steps = {}
        for task in self.tasks:
            steps.setdefault(task.step if self.job.marks else "", []).append(task)
        return steps

    def event(self, name, start, end, pid, tid, rest):
        quote = '"' if self.job.form == "ascend" else ""
        return (
            f'{{"ph":"X","name":"{name}","pid":{pid},"tid":{tid},'
            f'"ts":{quote}{self.clock(start)}{quote},"dur":{end - start:.3f},{rest}}}'
        )

    def step_marks(self, category):
        for step, tasks in self.by_step().items() if self.job.marks else ():
            start, end = self.play.step_starts[self.rank][step], tasks[-1].end + 4
            yield self.event(f"ProfilerStep#{step}", start, end, 1, 1, f'"cat":"{category}"')

    def ascend_events(self):
        lanes = {group: 10 * at for at, group in enumerate(self.first_serials)}
        names = [("process_name", 1, 0, "Python"), ("process_name", 2, 0, "Ascend Hardware")]
        names += [("process_name", 3, 0, "Communication"), ("thread_name", 2, 2, "Stream 2")]
        names += [("thread_name", 3, lanes[g], f"Group {g} Communication") for g in lanes if g]
        for key, pid, tid, name in names:
            yield json.dumps(
                {"ph": "M", "name": key, "pid": pid, "tid": tid, "args": {"name": name}}
            )
        yield from self.step_marks("cpu_op")
        for task in self.tasks:
            if self.is_operator(task):
                name, place, args = self.operator_name(task), (3, lanes[task.group]), '"count":4096'
            else:
                name, kind = (
                    (FUSED[task.role][0], "MIX_AIV") if task.group else KERNELS[task.role][:2]
                )
                place, args = (2, 2), f'"Task Type":"{kind}"'
            yield self.event(name, task.start, task.end, *place, f'"args":{{{args}}}')

    def kineto_events(self):
        yield from self.step_marks("user_annotation")
        for number, task in enumerate(self.tasks):
            args, stream = f'"correlation":{number}', 7
            rest = f'"cat":"cuda_runtime","args":{{{args}}}'
            yield self.event("cudaLaunchKernel", task.launch - 1, task.launch, 1, 1, rest)
            if self.is_operator(task):
                is_reduce = task.role == "reduce"
                name = (
                    f"ncclDevKernel_{'AllReduce_Sum_f32_RING_LL' if is_reduce else 'SendRecv'}(A)"
                )
                stream = 20 + is_reduce
                if self.job.seed % 2:  # as in newer traces
                    args += f',"Process Group Name":"{task.group.rpartition("_")[2]}"'
                    args += f',"Collective name":"{"allreduce" if is_reduce else "all_to_allv"}"'
            else:
                name = FUSED[task.role][1] if task.group else KERNELS[task.role][2]
            rest = f'"cat":"kernel","args":{{{args},"device":0,"stream":{stream}}}'
            yield self.event(name, task.start, task.end, 0, stream, rest)

    def step_csv(self):
        yield (
            "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,"
            "Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing\n"
        )
        steps = list(self.by_step().items())
        for at, (step, tasks) in enumerate(steps):
            end = steps[at + 1][1][0].start if at + 1 < len(steps) else tasks[-1].end
            span = end - tasks[0].start
            talk = sum(task.end - task.start for task in tasks if self.is_operator(task))
            work = sum(task.end - task.start for task in tasks) - talk
            times = (work, talk, 0, talk, span - work - talk, span, 0, talk, 0)
            yield f"{self.rank % RANKS_PER_HOST},{step},{','.join(f'{t:.3f}' for t in times)}\n"

    def communication(self):
        """The contents of communication.json and communication_matrix.json."""
        times, matrix = {}, {}
        first = self.play.group_of(self.rank)[0]
        for step, tasks in self.by_step().items():
            ops = times.setdefault(f"step{step}", {"p2p": {}, "collective": {}})["collective"]
            links = matrix.setdefault(f"step{step}", {"p2p": {}, "collective": {}})["collective"]
            for task in filter(self.is_operator, tasks):
                key = f"{self.operator_name(task)}@{group_hash(task.group)}"
                info = {"Start Timestamp(us)": float(self.clock(task.start))}
                elapse = (task.end - task.start) / 1000
                transit = min(elapse, self.job.transfer_us / 1000)
                wait = elapse - transit
                for part, ms in zip(TIME_PARTS, (elapse, transit, wait, wait, 0)):
                    info[f"{part} Time(ms)"] = round(ms, 6)
                ops[key] = {"Communication Time Info": info, "Communication Bandwidth Info": {}}
                links[key] = {
                    f"{self.rank - first}-{peer - first}": {
                        "Transport Type": kind,
                        "Transit Size(MB)": round(size, 6),
                        "Transit Time(ms)": round(time_us / 1000, 6),
                        "Bandwidth(GB/s)": round(1000 * size / time_us, 4),
                    }
                    for peer, kind, size, time_us in task.links
                }
        return times, matrix

    def write(self, folder):
        job, rank = self.job, self.rank
        host = f"node{rank // RANKS_PER_HOST}"
        if job.form == "kineto":
            head = {"distributedInfo": {"rank": rank, "world_size": job.ranks}, "host_name": host}
            events = ",\n".join(self.kineto_events())
            text = f'{json.dumps(head)[:-1]},"traceEvents":[{events}]}}'
            (folder / f"rank-{rank}.json").write_text(text)
            return
        root = folder / f"{host}_{4000 + rank}_20260101000000000_ascend_pt"
        files = root / "ASCEND_PROFILER_OUTPUT"
        files.mkdir(parents=True)
        (root / f"profiler_info_{rank}.json").write_text(json.dumps({"rank_id": rank}))
        if job.form == "ascend":
            (files / "trace_view.json").write_text("[" + ",".join(self.ascend_events()) + "]")
        if job.form != "communication":
            (files / "step_trace_time.csv").write_text("".join(self.step_csv()))
        if not job.fused:
            for name, value in zip(("communication", "communication_matrix"), self.communication()):
                (files / f"{name}.json").write_text(json.dumps(value))


def step_us(play):
    starts = play.step_starts[0]
    return statistics.mean(b - a for a, b in zip(starts, [*starts[1:], play.host[0]]))


def write(job, folder):
    """Writes the profiles and returns the truth: what must be found first, or a rule of None."""
    play = Play(job)
    folder.mkdir(parents=True, exist_ok=True)
    for rank in play.all:
        Capture(play, rank).write(folder)
    truth = {"modelled": True, "rule": None, "step_us": step_us(play), "ranks": list(play.guilty)}
    if job.cause in ("hot-expert", "rotating-experts") and job.form in ("ascend", "kineto"):
        truth.update(rule="ranks.expert_imbalance", ranks=sorted(play.hot_ranks))
    elif job.cause == "slow-link":
        truth.update(rule="ranks.slow_link", ranks=list(play.slow_link))
    elif job.cause != "healthy":
        cause = "host" if job.cause == "starved-host" else "compute"
        truth.update(
            rule="ranks.slow_rank", cause="unknown" if job.form == "communication" else cause
        )
    return truth


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--output", type=Path, required=True)
    for field in dataclasses.fields(Job):
        flag = "--" + field.name.replace("_", "-")
        if field.type is bool:
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, default=field.default)
        else:
            choices = {"cause": CAUSES, "form": FORMS}.get(field.name)
            parser.add_argument(flag, type=field.type, default=field.default, choices=choices)
    flags = vars(parser.parse_args())
    folder = flags.pop("output")
    print(json.dumps(write(Job(**flags), folder)))


if __name__ == "__main__":
    main()
