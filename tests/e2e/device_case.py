"""Made PyTorch traces for the tests of the device analysis and of diff. Times are microseconds."""

import decimal

import harness

HOST = 100
NORM = "void vllm::rms_norm_kernel<c10::BFloat16>(c10::BFloat16*, float)"
ATTENTION = "void flash::flash_fwd_kernel<Flash_fwd_kernel_traits<128, 64>, true>(Flash_fwd_params)"
ROUTING = "void vllm::moe::topkGatingSoftmax<8, 64>(float const*, int*)"
DISPATCH = "void deep_ep::intranode::dispatch<8, 768>(int4*, float*)"
EXPERTS = "void deep_gemm::fp8_gemm_kernel<4096u, 7168u, (deep_gemm::GemmType)1>(float*)"
COMBINE = "void deep_ep::intranode::combine<__nv_bfloat16, 8>(__nv_bfloat16*)"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
# 200 us a layer, and 30 us around the layers.
LAYER = {NORM: 5, ATTENTION: 40, ROUTING: 5, DISPATCH: 20, EXPERTS: 100, COMBINE: 30}
FIRST, LAST = {"embedding_kernel": 10}, {"sampling_kernel": 20}


def ns(text):
    """A CSV cell in microseconds, as exact nanoseconds."""
    return int(decimal.Decimal(text) * 1000)


class Trace:
    def __init__(self, rank=0):
        self.rank, self.events, self.now, self.correlation = rank, [], 1000, 0

    def host(self, name, ts, dur, cat="user_annotation", tid=HOST):
        self.events.append(harness.span(name, ts, dur, HOST, tid, cat=cat))

    def launch(self, ts, call="cudaLaunchKernel", tid=HOST):
        """Returns the correlation id for the kernels of this call."""
        self.correlation += 1
        args = {"correlation": self.correlation}
        self.events.append(harness.span(call, ts, 0.5, HOST, tid, cat="cuda_runtime", args=args))
        return self.correlation

    def kernel(self, name, ts, dur, stream=7, call=None, cat="kernel", device=0, **args):
        args = {key.replace("_", " "): value for key, value in args.items()}
        args |= {"correlation": call} if call else {}
        self.events.append(harness.span(name, ts, dur, device, stream, cat=cat, args=args))

    def step(self, mark=None, layers=3, pause=0, slower=None, graph=False, extra=None):
        """Plays a pause and then kernels back to back, each launched just as it starts.

        `slower` maps kernels to factors, and `extra` adds kernels to each layer.
        """
        start = self.now
        self.now += pause
        call = self.launch(self.now, "cudaGraphLaunch") if graph else None
        for part in [FIRST, *[LAYER | (extra or {})] * layers, LAST]:
            for name, nominal in part.items():
                dur = nominal * (slower or {}).get(name, 1)
                if dur:
                    self.kernel(name, self.now, dur, call=call or self.launch(self.now))
                self.now += dur
        if mark:
            self.host(mark, start, self.now - start)
        return self

    def steps(self, count, **options):
        for number in range(1, count + 1):
            self.step(f"ProfilerStep#{number}", **options)
        return self

    def decode(self, batch, **options):
        return self.step(f"step[DECODE bs={batch}]", **options)

    def prefill(self, tokens, **options):
        return self.step(f"execute_context_1({tokens})_generation_0(0)", **options)


class Case(harness.TestCase):
    def save(self, trace, name="trace.json"):
        return self.write_trace(name, trace.events, distributedInfo={"rank": trace.rank})

    def analyze(self, *arguments, **options):
        """As `moeflow analyze`, without the reports, which take most of the time."""
        lean = self.write("lean.yaml", "extends: analyze\nemitters: [csv, json]\n")
        paths = [self.save(each) if isinstance(each, Trace) else each for each in arguments]
        return self.moeflow("run", lean, *paths, **options)

    def column(self, name, column, convert=str):
        return [convert(row[column]) for row in self.read_csv(name)]

    def by(self, name, key, column, convert=float):
        return {row[key]: convert(row[column]) for row in self.read_csv(name)}

    def rules(self, prefix):
        return [finding["rule"] for finding in self.findings(prefix)]
