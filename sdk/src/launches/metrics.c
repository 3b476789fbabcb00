#include <moeflow/sdk/vendor/kernel_launches.h>

#define GPU (MF_TOOL_NCU | MF_TOOL_MCU)
#define ASCEND (MF_TOOL_MSPROF | MF_TOOL_MSPROF_OP)
#define OP MF_TOOL_MSPROF_OP
#define SPEED MF_SPEED_OF_LIGHT
#define MEMORY MF_MEMORY_WORKLOAD
#define LAUNCH MF_LAUNCH_STATS

const mf_metric_info mf_metrics[MF_METRIC_COUNT] = {
    [MF_METRIC_COMPUTE_PCT] = {"compute_pct", "%", "Compute (SM, MP) Throughput", SPEED, GPU},
    [MF_METRIC_MEMORY_PCT] = {"memory_pct", "%", "Memory Throughput", SPEED, GPU},
    [MF_METRIC_DRAM_PCT] = {"dram_pct", "%", "DRAM Throughput", SPEED, GPU},
    [MF_METRIC_L2_PCT] = {"l2_pct", "%", "L2 Cache Throughput", SPEED, GPU},
    [MF_METRIC_L1_PCT] = {"l1_pct", "%", "L1 Cache Throughput", SPEED, GPU},
    [MF_METRIC_CUBE_US] = {"cube_us", "us", "Cube Pipe", SPEED, ASCEND},
    [MF_METRIC_VECTOR_US] = {"vector_us", "us", "Vector Pipe", SPEED, ASCEND},
    [MF_METRIC_LOAD_US] = {"load_us", "us", "Load Pipe (MTE2)", SPEED, ASCEND},
    [MF_METRIC_STORE_US] = {"store_us", "us", "Store Pipe (MTE3, FixPipe)", SPEED, ASCEND},
    [MF_METRIC_SCALAR_US] = {"scalar_us", "us", "Scalar Pipe", SPEED, ASCEND},
    [MF_METRIC_ELAPSED_CYCLES] = {"elapsed_cycles", "cycle", "Elapsed Cycles", SPEED, GPU},
    [MF_METRIC_ACTIVE_CYCLES] = {"active_cycles", "cycle", "Active Cycles", SPEED, GPU},
    [MF_METRIC_CLOCK_MHZ] = {"clock_mhz", "MHz", "Core Frequency", SPEED, GPU | OP},
    [MF_METRIC_RATED_CLOCK_MHZ] = {"rated_clock_mhz", "MHz", "Rated Frequency", SPEED, OP},
    [MF_METRIC_DRAM_CLOCK_MHZ] = {"dram_clock_mhz", "MHz", "DRAM Frequency", SPEED, GPU},
    [MF_METRIC_FLOPS] = {"flops", "FLOP", "Counted Operations", SPEED, OP},
    [MF_METRIC_PEAK_TFLOPS] = {"peak_tflops", "TFLOP/s", "Peak At This Frequency", SPEED},
    [MF_METRIC_CUBE_FLOPS] = {"cube_flops", "FLOP", "Executed Cube Operations", SPEED},

    [MF_METRIC_DRAM_GB_S] = {"dram_gb_s", "GB/s", "Memory Throughput", MEMORY, GPU},
    [MF_METRIC_READ_BYTES] = {"read_bytes", "byte", "Read From Memory", MEMORY, GPU | ASCEND},
    [MF_METRIC_WRITTEN_BYTES] = {"written_bytes", "byte", "Written To Memory", MEMORY,
                                 GPU | ASCEND},
    [MF_METRIC_L1_HIT_PCT] = {"l1_hit_pct", "%", "L1 Hit Rate", MEMORY, GPU},
    [MF_METRIC_L2_HIT_PCT] = {"l2_hit_pct", "%", "L2 Hit Rate", MEMORY,
                              GPU | ASCEND | MF_TOOL_TRACE},
    [MF_METRIC_MEMORY_BUSY_PCT] = {"memory_busy_pct", "%", "Mem Busy", MEMORY, GPU},
    [MF_METRIC_MAX_BANDWIDTH_PCT] = {"max_bandwidth_pct", "%", "Max Bandwidth", MEMORY, GPU},
    [MF_METRIC_MEMORY_PIPES_PCT] = {"memory_pipes_pct", "%", "Mem Pipes Busy", MEMORY, GPU},

    [MF_METRIC_BLOCKS] = {"blocks", "block", "Grid Size", LAUNCH, GPU | ASCEND | MF_TOOL_TRACE},
    [MF_METRIC_MIX_BLOCKS] = {"mix_blocks", "block", "Mix Block Dim", LAUNCH},
    [MF_METRIC_BLOCK_THREADS] = {"block_threads", "thread", "Block Size", LAUNCH,
                                 GPU | MF_TOOL_TRACE},
    [MF_METRIC_THREADS] = {"threads", "thread", "Threads", LAUNCH, GPU},
    [MF_METRIC_REGISTERS] = {"registers", "register", "Registers Per Thread", LAUNCH, GPU},
    [MF_METRIC_SHARED_BYTES] = {"shared_bytes", "byte", "Shared Memory Per Block", LAUNCH},
    [MF_METRIC_STATIC_SHARED_BYTES] = {"static_shared_bytes", "byte",
                                       "Static Shared Memory Per Block", LAUNCH, GPU},
    [MF_METRIC_DYNAMIC_SHARED_BYTES] = {"dynamic_shared_bytes", "byte",
                                        "Dynamic Shared Memory Per Block", LAUNCH, GPU},
    [MF_METRIC_DRIVER_SHARED_BYTES] = {"driver_shared_bytes", "byte",
                                       "Driver Shared Memory Per Block", LAUNCH, GPU},
    [MF_METRIC_WAVES] = {"waves", "", "Waves Per SM (MP)", LAUNCH, GPU},
    [MF_METRIC_BLOCKS_PER_SM] = {"blocks_per_sm", "block", "Blocks Per SM", LAUNCH, MF_TOOL_TRACE},
    [MF_METRIC_SMS] = {"sms", "", "# SMs (MPs)", LAUNCH, GPU},
    [MF_METRIC_UNITS] = {"units", "", "# TPCs (MPXs)", LAUNCH, GPU},
    [MF_METRIC_USES_GREEN_CONTEXT] = {"uses_green_context", "", "Uses Green Context", LAUNCH, GPU},
    [MF_METRIC_THEORETICAL_OCCUPANCY_PCT] = {"theoretical_occupancy_pct", "%",
                                             "Theoretical Occupancy", LAUNCH},
    [MF_METRIC_OCCUPANCY_PCT] = {"occupancy_pct", "%", "Achieved Occupancy", LAUNCH},
    [MF_METRIC_REGISTER_LIMIT] = {"register_limit", "block", "Block Limit Registers", LAUNCH},
    [MF_METRIC_SHARED_LIMIT] = {"shared_limit", "block", "Block Limit Shared Mem", LAUNCH},
    [MF_METRIC_WARP_LIMIT] = {"warp_limit", "block", "Block Limit Warps", LAUNCH},
    [MF_METRIC_SM_LIMIT] = {"sm_limit", "block", "Block Limit SM", LAUNCH},
    [MF_METRIC_CORE_IMBALANCE] = {"core_imbalance", "", "Slowest Core / Mean", LAUNCH, OP},

    [MF_METRIC_SMALL_GRID_NOTED] = {"small_grid_noted", "",
                                    "1 when the tool says that the grid is too small"},
    [MF_METRIC_ROW] = {"row", "", "The row in the input, once rows have been left out"},
};
