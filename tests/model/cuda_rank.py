"""One modelled CUDA process: its calls become `timing.Work`, and then a PyTorch trace."""

import contextlib
import json
import random

from timing import Work

COMPUTE_STREAM = 7
PID = 4000
MAIN_THREAD, AUTOGRAD_THREAD = PID, PID + 50
LAUNCH_LAG_US = 3.0
STREAM_LAG_US = 1.0
WAKE_LAG_US = 3.0
BASE_TIME_NS = 1_767_000_000 * 10**9
FIRST_US = 1_000_000_000


class Rank:
    """`job` gives the noise and the profiler's options. `works` is shared by all ranks."""

    def __init__(self, job, rank, works):
        self.job, self.rank, self.works = job, rank, works
        self.random = random.Random(f"rank {job.seed} {rank}")
        self.host = self.add(self.random.uniform(0, 20), [])
        self.first = self.host
        self.thread = MAIN_THREAD
        self.tails, self.awaited = {}, {}  # by stream: its last work; what its next must wait for
        self.spans = []  # (category, name, tid, the work at whose end it starts, its last, args)
        self.correlation = 0
        self.graph = None  # the launch of the graph that is being replayed
        self.fault = None  # host time spent meanwhile is this fault's
        self.call_us = 0.0  # added to each operator

    def add(self, length, after, name="", excess=None):
        self.works.append(Work(length, after, self.rank, name, excess or {}))
        return self.works[-1]

    def jitter(self, scale=1):
        return max(self.random.gauss(1, scale * self.job.noise), 0.2)

    def spend(self, time_us):
        if not self.graph:
            length = time_us * self.jitter(3)
            excess = {self.fault: length} if self.fault else None
            self.host = self.add(length, [(self.host, 0, None)], excess=excess)

    def block_on(self, works, fault=None):
        after = [(work, WAKE_LAG_US, fault) for work in works]
        self.host = self.add(0, [(self.host, 0, None), *after])

    @contextlib.contextmanager
    def setting(self, **values):
        before = {key: getattr(self, key) for key in values}
        vars(self).update(values)
        yield
        vars(self).update(before)

    @contextlib.contextmanager
    def span(self, category, name, args=None, is_recorded=True):
        self.spend(0.4)
        before, index = self.host, len(self.spans)
        yield
        self.spend(0.4)
        if is_recorded and not self.graph:
            self.spans.insert(index, (category, name, self.thread, before, self.host, args or {}))

    def frame(self, name):
        return self.span("python_function", name, is_recorded=self.job.stacks)

    def annotation(self, name):
        return self.span("user_annotation", name, is_recorded=self.job.annotations)

    def operator(self, name, dims=None):
        args = {"Input Dims": dims, "Input type": ["c10::BFloat16"] * len(dims)} if dims else {}
        return self.span("cpu_op", name, args if self.job.shapes else {})

    @contextlib.contextmanager
    def runtime(self, name):
        self.correlation += not self.graph
        with self.span("cuda_runtime", name, {"correlation": self.correlation}):
            yield

    def call(self, name, time_us):
        with self.runtime(name):
            self.spend(time_us)

    def device_args(self, stream):
        return {"device": 0, "context": 1, "stream": stream, "correlation": self.correlation}

    def note_sync(self, kind, stream, before, **args):
        if self.job.sync_events and not self.graph:
            args = {"cuda_sync_kind": kind, **args, **self.device_args(stream)}
            self.spans.append(("cuda_sync", kind, stream, before, self.host, args))

    def reach(self, stream):
        """The moment at which the stream can start what has just been launched."""
        after = [(self.graph or self.host, LAUNCH_LAG_US, None)]
        after += [(work, STREAM_LAG_US, None) for work in self.awaited.pop(stream, [])]
        if stream in self.tails:
            after.append((self.tails[stream], STREAM_LAG_US, None))
        return self.add(0, after)

    def place(self, category, name, stream, start, last, args):
        self.tails[stream] = last
        self.spans.append((category, name, stream, start, last, self.device_args(stream) | args))

    def kernel(self, operator, name, length, dims, excess):
        with self.operator(operator, dims):
            self.spend(6 + self.call_us)
            self.call("cudaLaunchKernel", 4)
            start = self.reach(COMPUTE_STREAM)
            work = self.add(length, [(start, 0, None)], name, excess)
            args = {"grid": [-(-dims[0][0] // 16), 8, 1], "block": [256, 1, 1]}
            self.place("kernel", name, COMPUTE_STREAM, start, work, args)

    def record_event(self, stream):
        self.call("cudaEventRecord", 1.5)
        works = [self.tails[stream]] if stream in self.tails else []
        args = {"wait_on_stream": stream, "wait_on_cuda_event_record_corr_id": self.correlation}
        return works + self.awaited.get(stream, []), args

    def wait_event(self, stream, event):
        with self.runtime("cudaStreamWaitEvent"):
            before = self.host
            self.spend(1.5)
            self.note_sync("Stream Wait Event", stream, before, **event[1])
        self.awaited[stream] = self.awaited.get(stream, []) + event[0]

    def communicate(self, names, stream, transfer, args):
        """Joins the shared `transfer` when the compute stream gets here. Returns its event."""
        operator, annotation, kernel = names
        args = args if self.job.group_args and not self.graph else {}
        with self.operator(operator), self.span("cpu_op", "record_param_comms", args):
            self.spend(8 + self.call_us)
            self.wait_event(stream, self.record_event(COMPUTE_STREAM))
            with self.span("user_annotation", annotation):
                self.call("cudaLaunchKernelExC", 6)
                arrival = self.reach(stream)
                transfer.after.append((arrival, 0, None))
                last = self.add(self.random.uniform(0, 1.5), [(transfer, 0, None)])
                self.place("kernel", kernel, stream, arrival, last, {"grid": [8, 1, 1], **args})
            return self.record_event(stream)

    def copy(self, name, length, size_bytes, blocks):
        """With `self.fault` set, the job would do without this copy."""
        with self.runtime("cudaMemcpyAsync"):
            self.spend(4)
            start = self.reach(COMPUTE_STREAM)
            excess = {self.fault: length + STREAM_LAG_US} if self.fault else None
            work = self.add(length, [(start, 0, None)], name, excess)
            args = {"bytes": size_bytes, "memory bandwidth (GB/s)": size_bytes / length / 1000}
            self.place("gpu_memcpy", name, COMPUTE_STREAM, start, work, args)
            if blocks:
                self.block_on([work], self.fault)

    def synchronize(self, name, kind, stream, works, **args):
        with self.runtime(name):
            before = self.host
            self.spend(2)
            self.block_on(works, self.fault)
            self.note_sync(kind, stream, before, **args)

    def synchronize_stream(self):
        works = [self.tails[COMPUTE_STREAM]]
        self.synchronize("cudaStreamSynchronize", "Stream Sync", COMPUTE_STREAM, works)

    def synchronize_event(self, event):
        self.synchronize("cudaEventSynchronize", "Event Sync", -1, event[0], **event[1])

    def synchronize_device(self):
        self.synchronize("cudaDeviceSynchronize", "Context Sync", -1, list(self.tails.values()))

    def read_value(self):
        with self.operator("aten::item"), self.operator("aten::_local_scalar_dense"):
            self.spend(4)
            self.copy("Memcpy DtoH (Device -> Pinned)", 2, 4, blocks=False)
            self.synchronize_stream()

    def events(self):
        """Of the last play, on this rank's own clock."""
        chance = random.Random(f"clock {self.job.seed} {self.rank}")
        offset_us = FIRST_US + chance.uniform(-1, 1) * self.job.skew_us
        rate = 1 + chance.uniform(-1, 1) * self.job.drift_ppm / 1e6
        launched = {span[5]["correlation"] for span in self.spans if "stream" in span[5]}
        for category, name, tid, before, last, args in self.spans:
            start, end = (round(1000 * (offset_us + work.end * rate)) for work in (before, last))
            place = f'"pid":{0 if "stream" in args else PID},"tid":{tid},"ts":{start / 1000:.3f}'
            yield (
                f'{{"ph":"X","cat":"{category}","name":"{name}",{place},'
                f'"dur":{(end - start) / 1000:.3f},"args":{json.dumps(args)}}}'
            )
            if args.get("correlation") in launched:
                phase = '"ph":"f","bp":"e"' if "stream" in args else '"ph":"s"'
                yield f'{{{phase},"id":{args["correlation"]},{place},"cat":"ac2g","name":"ac2g"}}'

    def write(self, path, groups):
        configs = [
            {"pg_name": name, "pg_size": len(ranks), "ranks": list(ranks)}
            for name, ranks in groups.items()
            if self.rank in ranks
        ]
        world = {"backend": "nccl", "rank": self.rank, "world_size": self.job.ranks}
        head = {
            "schemaVersion": 1,
            "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}],
            "distributedInfo": world | {"pg_count": len(configs), "pg_config": configs},
            "with_stack": int(self.job.stacks),
            "record_shapes": int(self.job.shapes),
            "baseTimeNanoseconds": BASE_TIME_NS,
        }
        events = ",\n".join(self.events())
        path.write_text(f'{json.dumps(head)[:-1]},"traceEvents":[\n{events}]}}\n')
