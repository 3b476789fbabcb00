"""`comm` with both rules on 1,000,000 modelled tasks, against a bare loop over SQLite."""

import random
import sys
from pathlib import Path

import benchmark
import measure

sys.path.append(str(benchmark.HERE.parent / "e2e"))
import ascend_model as model

OP_COUNT = 20_409  # of 49 tasks each


def modelled_ops():
    """Every second op is an alltoallv whose messages all differ in size."""
    seeded = random.Random(1)
    for index in range(OP_COUNT):
        is_uneven = index % 2 == 0

        def size():
            return 4096 * seeded.randrange(1, 4000) if is_uneven else 4 << 20

        def time():
            return seeded.randrange(64_000, 6_400_000) / 32

        planes = {0: [model.copy(size(), time(), 0, "ON_CHIP")]}
        for plane in range(6):
            peer = plane + 1
            record = model.Task("Notify_Record", time())
            if plane < 4:
                copies = [model.copy(size(), time(), peer) for _ in range(3)]
                body = [*copies, record, model.wait(time()), record]
            else:
                payloads = [model.payload(size(), peer) for _ in range(2)]
                body = [*payloads, *model.handshake(peer, time()), *model.handshake(peer, time())]
            planes.setdefault(plane, []).extend([record, model.wait(time()), *body])
        yield model.op("alltoallv" if is_uneven else "allReduce", index, index * 2_000_000, planes)


def run(bench):
    recipe = [Path(__file__), Path(model.__file__)]
    folder = bench.cached(
        "PROF_comm", lambda path: model.Profile(modelled_ops()).write_prof(path, "sqlite"), recipe
    )
    build = ["cc", "-O2", benchmark.HERE / "sqlite_loop.c", "-lsqlite3"]
    loop = bench.cached("sqlite-loop", lambda path: measure.run([*build, "-o", path]), build)
    product = [benchmark.MOEFLOW, "comm", folder]
    database = folder / "device_0" / "sqlite" / "hccl_single_device.db"
    bench.check_time("comm", product, [loop, database], at_most=2.5)
    bench.check("comm, peak RSS", measure.peak_rss_bytes(product) / 1e6, "MB", at_most=200)
