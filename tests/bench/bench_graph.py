"""The memory of `analyze` on 256 modelled ranks with 20,000 collectives each."""

import gzip
import json
import os
import random
from pathlib import Path

import measure

RANKS, COLLECTIVES, COLLECTIVES_PER_STEP = 256, 20_000, 200
CULPRIT, SLOWNESS = 77, 1.4
# The healthy ranks share so many timelines, each written and compressed once.
TIMELINES = 15
TRANSFER_US = 60
WORK = ("nvjet_tst_128x256_64x4_h_bz", "fused_moe_kernel")
EXCHANGE = "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)"
GROUP_ARGS = ',"Collective name":"all_to_allv","Process Group Name":"0"'


def span(category, name, start_us, end_us, args="", stream=None):
    place = f'"pid":0,"tid":{stream}' if stream else '"pid":1,"tid":1'
    args += f',"device":0,"stream":{stream}' if stream else ""
    return (
        f'{{"ph":"X","cat":"{category}","name":"{name}",{place},"ts":{10**9 + start_us},'
        f'"dur":{end_us - start_us},"args":{{{args}}}}}'
    )


def events(own_us, longest_us):
    """Each collective follows one kernel, and ends a transfer after the longest of those."""
    now = 0
    for first in range(0, len(own_us), COLLECTIVES_PER_STEP):
        step_start = host = now
        now += 20
        for index in range(first, min(first + COLLECTIVES_PER_STEP, len(own_us))):
            work, exchange = (f'"correlation":{2 * index + part}' for part in (1, 2))
            arrival, end = now + own_us[index] + 1, now + longest_us[index] + 1 + TRANSFER_US
            yield span("cuda_runtime", "cudaLaunchKernel", host + 10, host + 15, work)
            yield span("cuda_runtime", "cudaLaunchKernelExC", host + 25, host + 30, exchange)
            yield span("kernel", WORK[index % 2], now, arrival - 1, work, 7)
            yield span("kernel", EXCHANGE, arrival, end, exchange + GROUP_ARGS, 20)
            host, now = host + 30, end + 1
        yield span("cuda_runtime", "cudaDeviceSynchronize", host + 5, now + 3)
        now += 10
        mark = f"ProfilerStep#{first // COLLECTIVES_PER_STEP}"
        yield span("user_annotation", mark, step_start, now)


def write(folder, ranks=RANKS, collectives=COLLECTIVES, culprit=CULPRIT):
    chance = random.Random(0)
    lengths = [
        [round(chance.gauss(300, 4) * slowness) for _ in range(collectives)]
        for slowness in [1] * min(TIMELINES, ranks - 1) + [SLOWNESS]
    ]
    longest_us = list(map(max, *lengths))
    texts = (",\n".join(events(own_us, longest_us)) + "]}" for own_us in lengths)
    *healthy, slow = (gzip.compress(text.encode(), compresslevel=3, mtime=0) for text in texts)
    folder.mkdir()
    for rank in range(ranks):
        group = {"pg_name": "0", "pg_size": ranks, "ranks": list(range(ranks))}
        info = {"backend": "nccl", "rank": rank, "world_size": ranks, "pg_config": [group]}
        head = f'{{"distributedInfo":{json.dumps(info)},"traceEvents":['
        body = slow if rank == culprit else healthy[rank % len(healthy)]
        (folder / f"rank{rank}.json.gz").write_bytes(gzip.compress(head.encode(), mtime=0) + body)


def largest_process_bytes(command):
    with measure.started(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return 1024 * usage.ru_maxrss


def run(bench):
    folder = bench.cached("graph-ranks", write, [Path(__file__)])
    peak_mb = largest_process_bytes(bench.analyze(folder)) / 1e6
    bench.check("analyze, peak RSS of the largest process", peak_mb, "MB", at_most=700)
    findings = json.loads((bench.scratch / "output" / "findings.json").read_text())
    is_named = any(first["subject"].get("rank") == CULPRIT for first in findings[:1])
    bench.check("the slow rank is named first", is_named, "of 1", at_least=1)
