#include <moeflow/sdk/draft/job_records.h>

/* clang-format off */
#define HIDDEN_COLUMN(name, unit, help) {(name), MF_INT, 0, MF_COLUMN_HIDDEN, (unit), (help)}
/* clang-format on */
#define COUNT_COLUMN(name, help) MF_INT_COLUMN((name), "", (help))
#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank.")
#define HARDWARE_COLUMNS                                                                           \
    MF_STR_COLUMN("hardware", "gpu, npu or cpu."),                                                 \
        MF_STR_COLUMN("device_name", "The model, where the profile gives it."),                    \
        COUNT_COLUMN("stated_world_size", "The number of ranks that the profile states.")
#define CYCLE_COLUMN MF_INT_COLUMN("cycle", "", "The profiling cycle, from 0.")

const mf_table_decl mf_job_captures_table = {
    .name = "job:captures",
    .help = "The devices of a source, and what it says of their place in the job.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        COUNT_COLUMN("rank", "The rank, named or proposed."),
        MF_STR_COLUMN("rank_origin", "How the rank is known."),
        MF_STR_COLUMN("source_device", "The device, as in device_tasks."),
        COUNT_COLUMN("device", "The device's id on its host."),
        COUNT_COLUMN("flags", "Its mf_capture_flag bits."),
        COUNT_COLUMN("world_size", "The least number of ranks in the job."),
        COUNT_COLUMN("stage", "The pipeline stage."),
        COUNT_COLUMN("dp_index", "The place among data-parallel ranks."),
        COUNT_COLUMN("tp_index", "The place among tensor-parallel ranks."),
        MF_STR_COLUMN("host", "The machine."), MF_STR_COLUMN("process", "The process id."),
        MF_STR_COLUMN("root", "The profile folder."),
        MF_NS_COLUMN("recorded_from_ns", "The first event of any kind."),
        MF_NS_COLUMN("start_ns", "The start of its first task or call."),
        MF_NS_COLUMN("end_ns", "The end of the last."),
        COUNT_COLUMN("first_step", "Its lowest step."), COUNT_COLUMN("last_step", "Its highest."),
        COUNT_COLUMN("series", "Its rows of job:series."),
        COUNT_COLUMN("steps", "Its rows of job:steps."), HARDWARE_COLUMNS),
};

const mf_table_decl mf_job_series_table = {
    .name = "job:series",
    .help = "The channels on which each capture meets other ranks.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_INT_COLUMN("calls", "", "Its rows of job:calls."),
                          COUNT_COLUMN("names", "Its rows of job:call_names."),
                          COUNT_COLUMN("work", "Its rows of job:work."),
                          MF_STR_COLUMN("channel", "The group, or the kind of kernel."),
                          COUNT_COLUMN("flags", "Its mf_exchange_flag bits.")),
};

const mf_table_decl mf_job_calls_table = {
    .name = "job:calls",
    .help = "Each collective, send, receive and fused kernel, by series and start.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_PACKED_COLUMN("Rows with the cells of mf_job_call_cell.")),
};

const mf_table_decl mf_job_call_names_table = {
    .name = "job:call_names",
    .help = "The names that the calls of each series have.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_STR_COLUMN("kind", "The operator without its numbers."),
                          MF_STR_COLUMN("serial", "The numbers that all its members share.")),
};

const mf_table_decl mf_job_task_calls_table = {
    .name = "device_tasks",
    .help = "Kernels, communication operators and copies, by rank, device and start.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(COUNT_COLUMN("call", "The task's row in job:calls.")),
};

const mf_table_decl mf_job_groups_table = {
    .name = "job:groups",
    .help = "The communication groups that the profiles declare.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("group", "The group, as operators name it."),
                          MF_STR_COLUMN("role", "Its use, such as pp or exp."),
                          MF_STR_COLUMN("ranks", "Its global ranks, in the group's order."),
                          MF_STR_COLUMN("owner", "The label of the input that declares it.")),
};

/* The parts are in the order of `mf_step_part`, and the times of `mf_step_time` follow. */
const mf_table_decl mf_job_steps_table = {
    .name = "job:steps",
    .help = "How each capture spent its steps.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_INT_COLUMN("step", "", "The step."),
                          COUNT_COLUMN("calls", "Its communication operators."),
                          MF_NS_COLUMN("length_ns", "Until the next step starts."),
                          MF_NS_COLUMN("compute_ns", "Time in kernels that do not communicate."),
                          MF_NS_COLUMN("free_ns", "Time without any work."),
                          MF_NS_COLUMN("experts_ns", "Time in expert matmuls."),
                          MF_NS_COLUMN("steady_ns", "Compute that does not depend on routing."),
                          MF_NS_COLUMN("communication_ns", "Time in calls, waiting included.")),
};

const mf_table_decl mf_job_work_table = {
    .name = "job:work",
    .help = "What a device did from the end of one call of its main series to the end of the next.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_PACKED_COLUMN("Rows with the cells of mf_call_work.")),
};

const mf_table_decl mf_workers_table = {
    .name = "workers",
    .help = "The ranks of the job: who each is, and how that is known.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN,
        MF_STR_COLUMN("rank_origin", "profile, path, or numbered when nothing names the rank."),
        MF_STR_COLUMN("host", "The machine."),
        COUNT_COLUMN("device", "The device's id on that machine."),
        COUNT_COLUMN("stage", "Its pipeline stage; empty when stages are unknown."),
        COUNT_COLUMN("dp_index", "Its place among the data-parallel ranks."),
        COUNT_COLUMN("tp_index", "Its place among the tensor-parallel ranks."),
        COUNT_COLUMN("world_size", "The least number of ranks that the job has."),
        COUNT_COLUMN("cycles", "Its profiling cycles."), COUNT_COLUMN("steps", "Its steps."),
        COUNT_COLUMN("calls", "Its collectives, sends, receives and fused kernels."),
        COUNT_COLUMN("matched_calls", "Those that were found on another rank too."),
        MF_STR_COLUMN("path", "The source of its first cycle."), HARDWARE_COLUMNS,
        HIDDEN_COLUMN("peer_set", "", "The workers that do the same work share it."),
        HIDDEN_COLUMN("capture", "", "Its first capture, as a row of job:captures.")),
};

const mf_table_decl mf_clock_offsets_table = {
    .name = "clock_offsets",
    .help = "Each rank's clock against that of the lowest rank that it can be compared with.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN, CYCLE_COLUMN, COUNT_COLUMN("reference_rank", "The rank whose clock counts."),
        MF_US_COLUMN("offset_us", "Its clock less the reference's."),
        MF_US_COLUMN("error_us", "The scatter of the ends that the offset was taken from."),
        MF_STR_COLUMN("method", "reference; same_clock; or exchanges, whose ends gave the offset."),
        COUNT_COLUMN("exchanges", "The exchanges that tie it to another rank."),
        MF_STR_COLUMN("path", "The source whose times it holds for.")),
};

const mf_table_decl mf_exchanges_table = {
    .name = "exchanges",
    .help = "The collectives, transfers and fused kernels in which two or more ranks met.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        COUNT_COLUMN("step", "The step, as its lowest rank counts."),
        MF_STR_COLUMN("type", "collective, p2p, fused, or inferred from a kernel's behaviour."),
        MF_STR_COLUMN("kind", "The operator or kernel."),
        MF_STR_COLUMN("group", "The communication group, where the profile names one."),
        MF_INT_COLUMN("bytes", "B", "The most that a member moves, where that is recorded."),
        COUNT_COLUMN("members", "The captured ranks in it."), MF_STR_COLUMN("ranks", "Which."),
        COUNT_COLUMN("last_rank", "The rank with the shortest call, which arrived last."),
        MF_US_COLUMN("transfer_us", "The shortest call."),
        MF_US_COLUMN("longest_wait_us", "The longest call less the shortest."),
        MF_NS_COLUMN("first_arrival_ns", "The earliest start, on the reference's clock."),
        MF_NS_COLUMN("last_arrival_ns", "The latest start."),
        MF_NS_COLUMN("end_ns", "The latest end."),
        MF_NS_COLUMN("last_start_ns", "The start of last_rank's call, on its own clock."),
        MF_NS_COLUMN("last_end_ns", "The end of that call."),
        COUNT_COLUMN("start_up", "1 when ranks waited for one whose profiler started later."),
        CYCLE_COLUMN),
};

const mf_table_decl mf_rank_matches_table = {
    .name = "rank_matches",
    .help = "How each rank's exchanges were lined up with those of a reference rank.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN,
        MF_STR_COLUMN("channel", "The communication group, or the kernels that name none."),
        COUNT_COLUMN("reference_rank", "The rank that it was lined up with."),
        MF_STR_COLUMN("method", "reference, names, timing, steps, clock, order, ends or refused."),
        COUNT_COLUMN("exchanges", "Its operators or fused kernels on the channel."),
        COUNT_COLUMN("shift", "How many exchanges later its capture starts."),
        MF_US_COLUMN("clock_offset_us", "Its clock less the reference's."), CYCLE_COLUMN),
};

const mf_table_decl mf_job_places_table = {
    .name = "job:places",
    .help = "The worker, cycle and clock of each capture.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(COUNT_COLUMN("capture", "Its row in job:captures."),
                          COUNT_COLUMN("flags", "Its mf_capture_flag bits."),
                          COUNT_COLUMN("worker", "Its place among the workers of its label."),
                          CYCLE_COLUMN, COUNT_COLUMN("step_offset", "To add to its steps."),
                          COUNT_COLUMN("clock", "The first capture of its clock."),
                          MF_NS_COLUMN("offset_ns", "Its clock less that one's."),
                          MF_NS_COLUMN("error_ns", "The scatter around the offset."),
                          COUNT_COLUMN("is_same_clock", "1 when it is that very clock.")),
};

const mf_table_decl mf_job_teams_table = {
    .name = "job:teams",
    .help = "The series that were lined up with each other.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(COUNT_COLUMN("series", "Its row in job:series."),
                          COUNT_COLUMN("team", "Its team."),
                          COUNT_COLUMN("reference", "The series that it was lined up with."),
                          COUNT_COLUMN("shift", "How many exchanges later it starts."),
                          COUNT_COLUMN("shares_steps", "1 when both number their steps alike."),
                          COUNT_COLUMN("first_exchange", "The team's first exchange."),
                          COUNT_COLUMN("exchanges", "How many the team has.")),
};

const mf_table_decl mf_job_matches_table = {
    .name = "job:matches",
    .help = "Runs of calls that belong to a run of exchanges, one to each.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(COUNT_COLUMN("first_call", "A row of job:calls."),
                          COUNT_COLUMN("calls", "The length of the run."),
                          COUNT_COLUMN("first_exchange", "The exchange of the first call."),
                          COUNT_COLUMN("flags", "The exchanges' mf_exchange_flag bits.")),
};
