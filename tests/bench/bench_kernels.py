"""`kernels` on 1,000,000 modelled rows of kernel_details.csv, against a bare pass of libcsv."""

import random
from pathlib import Path

import benchmark
import measure

ROW_COUNT = 1_000_000
CLOCK_MHZ = 1800
HEADER = (
    "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
    "Start Time(us),Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,"
    "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,"
    "Context ID,aicore_time(us),aic_total_cycles,{cube},aic_icache_miss_rate,"
    "aiv_time(us),aiv_total_cycles,{vector},aiv_icache_miss_rate,cube_utilization(%)\n"
).format(
    cube=",".join(
        f"aic_{pipe}_time(us),aic_{pipe}_ratio"
        for pipe in ("mac", "scalar", "mte1", "mte2", "fixpipe")
    ),
    vector=",".join(
        f"aiv_{pipe}_time(us),aiv_{pipe}_ratio" for pipe in ("vec", "scalar", "mte2", "mte3")
    ),
)
# The operator, whether it runs on the cube cores, its inputs and outputs, and its us per token.
LAYER = [
    ("RmsNorm", False, "{t},2048;2048", "{t},2048;{t},1", 0.02),
    ("MatMulV3", True, "{t},2048;5120,2048", "{t},5120", 0.09),
    ("RotaryPositionEmbedding", False, "{t},32,128;{t},1,128;{t},1,128", "{t},32,128", 0.02),
    ("MatMulV2", True, "{t},4096;2048,4096", "{t},2048", 0.07),
    ("Add", False, "{t},2048;{t},2048", "{t},2048", 0.01),
    ("Cast", False, "{t},8", "{t},8", 0.001),
    ("GroupedMatmul", True, "{t},2048;16,2048,1536", "{t},1536", 0.1),
    ("SwiGlu", False, "{t},1536", "{t},768", 0.01),
    ("Mul", False, "{t},768;{t},1", "{t},768", 0.005),
    ("Slice", False, "{t},5120;2;2", "{t},4096", 0.01),
]


def slots(shapes):
    count = shapes.count(";") + 1
    return f'"""{shapes}""",{";".join(["DT_BF16"] * count)},{";".join(["ND"] * count)}'


def counters(rng, time_us, blocks, pipe_count):
    ratios = [rng.random() for _ in range(pipe_count)]
    pipes = ",".join(f"{time_us * ratio:.3f},{ratio:.3f}" for ratio in ratios)
    return f"{time_us:.3f},{time_us * blocks * CLOCK_MHZ:.0f},{pipes},0.012"


def write_rows(path):
    """Steps of 500 launches, each with one of 200 token counts: 2,000 distinct kernels."""
    rng = random.Random(7)
    start_us = 1_764_246_877_073_569
    with open(path, "w", encoding="ascii") as file:
        file.write(HEADER)
        for row in range(ROW_COUNT):
            if row % 500 == 0:
                tokens = 16 * rng.randint(1, 200)
            op, is_cube, inputs, outputs, us_per_token = LAYER[row % len(LAYER)]
            time_us = (2 + tokens * us_per_token) * rng.uniform(0.95, 1.05)
            blocks = 24 if is_cube else 48
            cube = counters(rng, time_us * 0.9, blocks, 5) if is_cube else "0.0,0" + ",0.0" * 11
            vector = "0.0,0" + ",0.0" * 9 if is_cube else counters(rng, time_us * 0.9, blocks, 4)
            start_us += int(time_us) + 1
            file.write(
                f"{row // 500},0,4294967295,{row % 65536},2,aclnn{op}_{op}AiCore_{op},{op},dynamic,"
                f"{'AI_CORE' if is_cube else 'AI_VECTOR_CORE'},{start_us}.640\t,{time_us:.3f},0.52,"
                f"{blocks},0,NO,{slots(inputs.format(t=tokens))},{slots(outputs.format(t=tokens))},"
                f"N/A,{cube},{vector},0.000\n"
            )


def run(bench):
    rows = bench.cached("kernel_details.csv", write_rows, [Path(__file__)])
    build = ["cc", "-O3", "-march=native", benchmark.HERE / "csv_yardstick.c", "-lcsv"]
    libcsv = bench.cached("csv-yardstick", lambda path: measure.run([*build, "-o", path]), build)
    product = [benchmark.MOEFLOW, "kernels", rows, "--output-dir", bench.scratch / "output"]
    bench.check_time("kernels", product, [libcsv, rows], at_most=3)
    bench.check_memory("kernels", product, rows, at_most=1)
