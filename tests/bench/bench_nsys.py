"""`analyze` on a modelled Nsight Systems file of 5,000,000 rows, against a bare loop over SQLite."""

import sqlite3
from contextlib import closing
from pathlib import Path

import benchmark
import measure

RANKS, LAYER_LAUNCHES, STEP_LAUNCHES = 4, 20, 1000
# Each launch is a task, a call and two ranges, one inside the other.
LAUNCHES = 5_000_000 // 4
KERNELS = (
    "void vllm::rms_norm_kernel<c10::BFloat16>(T1 *)",
    "nvjet_tst_192x192_64x4_2x1_v_bz_coopB_bias_TNN",
    "void flash::flash_fwd_kernel<(int)128>(flash::Flash_fwd_params)",
    "fused_moe_kernel",
    "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<(unsigned long)4096>)",
)
CALL = len(KERNELS)
TASK = (
    "start, start + 18000 + n % 7 * 100 AS end, rank AS deviceId, 1 AS contextId, "
    "0 AS greenContextId, 7 AS streamId, 2000000 + n AS correlationId, pid AS globalPid"
)
# With the other columns of an export, which make up much of its size.
SCRIPT = f"""
CREATE TEMP VIEW launches AS
    WITH RECURSIVE numbers(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers LIMIT {LAUNCHES})
    SELECT i / {RANKS} AS n, i % {RANKS} AS rank, 60000000000 + i / {RANKS} * 20000 AS start,
           (1 << 48) + (100 + i % {RANKS} << 24) AS pid, i / {RANKS} % {LAYER_LAUNCHES} AS place
    FROM numbers;
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT {TASK},
    1000000 + iif(place = 9, 4, place % 4) AS demangledName, 1000000 AS shortName,
    1000000 AS mangledName, 1 AS launchType, 1 AS cacheConfig, 168 AS registersPerThread,
    100 + place AS gridX, 1 AS gridY, 1 AS gridZ, 384 AS blockX, 1 AS blockY, 1 AS blockZ,
    0 AS staticSharedMemory, 32768 AS dynamicSharedMemory, 0 AS localMemoryPerThread,
    250871808 AS localMemoryTotal, n AS gridId, 32768 AS sharedMemoryExecuted, NULL AS graphNodeId,
    0 AS sharedMemoryLimitConfig, NULL AS graphId, 0 AS clusterX, 0 AS clusterY, 0 AS clusterZ
    FROM launches WHERE place > 0;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT {TASK},
    95846400 AS bytes, 8 AS copyKind, 2 AS srcKind, 2 AS dstKind FROM launches WHERE place = 0;
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT start - 100000 AS start, start - 95000 AS end,
    0 AS eventClass, pid + 100 + rank AS globalTid, 2000000 + n AS correlationId,
    1000000 + {CALL} + (place = 0) AS nameId, 0 AS returnValue, NULL AS callchainId FROM launches;
CREATE TABLE NVTX_EVENTS AS SELECT start - 102000 + 1000 * depth AS start,
    start - iif(is_step, 90000 - {20000 * (STEP_LAUNCHES - 1)}, 93000 + 1000 * depth) AS end,
    59 AS eventType, NULL AS rangeId, NULL AS category, NULL AS color,
    iif(is_step, 'step ' || (n / {STEP_LAUNCHES}),
        iif(depth, 'aten::addmm', 'aten::linear') || ', seq = 8123, op_id = ' || (990000 + 2 * n + depth))
        AS text,
    pid + 100 + rank AS globalTid, NULL AS endGlobalTid, NULL AS textId, 0 AS domainId,
    NULL AS uint64Value, NULL AS int64Value, NULL AS doubleValue, NULL AS uint32Value,
    NULL AS int32Value, NULL AS floatValue, NULL AS jsonTextId, NULL AS jsonText, NULL AS binaryData
    FROM (SELECT *, depth = 0 AND n % {STEP_LAUNCHES} = 0 AS is_step
          FROM launches CROSS JOIN (SELECT 0 AS depth UNION ALL SELECT 1));
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
"""


def write(path):
    names = (*KERNELS, "cudaLaunchKernel_v7000", "cudaMemcpyAsync_v3020")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCRIPT)
        database.executemany("INSERT INTO StringIds VALUES (?, ?)", enumerate(names, 1_000_000))


def run(bench):
    capture = bench.cached("report.sqlite", write, [Path(__file__)])
    build = ["cc", "-O2", benchmark.HERE / "nsys_loop.c", "-lsqlite3"]
    loop = bench.cached("nsys-loop", lambda path: measure.run([*build, "-o", path]), build)
    bench.check_time("analyze", bench.analyze(capture), [loop, capture], at_most=2.5)
    bench.check_memory("analyze", bench.analyze(capture), capture, at_most=0.5)
    half_bytes = benchmark.size_bytes(capture) // 2
    capped = ["prlimit", f"--data={half_bytes}", *bench.analyze(capture), f"--memory={half_bytes >> 20}M"]
    bench.check_time("analyze with --memory at half the file", capped, [loop, capture], at_most=2.5)
