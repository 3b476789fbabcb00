#include "parts.h"

#include <moeflow/sdk/draft/packed.h>

#define RANK_COLUMN MF_INT_COLUMN("rank", "", "The rank.")
#define COLLECTIVE_COLUMN MF_STR_COLUMN("collective", "The kind, such as allreduce or dispatch.")
#define GROUP_SIZE_COLUMN MF_INT_COLUMN("group_size", "", "The ranks of its group.")
#define BYTES_COLUMN MF_INT_COLUMN("bytes", "bytes", "The whole message, as nccl-tests counts it.")
#define COUNT_COLUMN MF_INT_COLUMN("count", "", "The number of calls.")

const mf_table_decl collectives_table = {
    .name = "collectives",
    .help = "The time and bandwidth of communication, by rank, kind, group size and message size.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        RANK_COLUMN, COLLECTIVE_COLUMN, GROUP_SIZE_COLUMN, BYTES_COLUMN, COUNT_COLUMN,
        MF_US_COLUMN("p50_us", "The median time of a call, with its waiting."),
        MF_REAL_COLUMN("algbw_gbps", "GB/s", "The bytes over that median; a GB is 10^9 bytes."),
        MF_REAL_COLUMN("busbw_gbps", "GB/s", "The same, scaled to what the links of a rank carry."),
        MF_US_COLUMN("total_us", "The time of all calls."),
        MF_US_COLUMN("wait_us", "The part of that in which the rank waits for others."),
        MF_US_COLUMN("transfer_us", "The time of a call without waiting."),
        MF_REAL_COLUMN("transfer_busbw_gbps", "GB/s", "The bus bandwidth in that time."),
        MF_STR_COLUMN(
            "transfer_from",
            "peers: the last rank to arrive; least: an estimate, the least of equal calls."),
        MF_STR_COLUMN("bytes_from",
                      "recorded, or traffic: an estimate from what the rank's links moved.")),
};

const mf_table_decl messages_table = {
    .name = "collectives:messages",
    .help = "The calls of each device that are alike, and what other sizes would save.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        RANK_COLUMN, COLLECTIVE_COLUMN, MF_STR_COLUMN("group", "The group, or else the stream."),
        GROUP_SIZE_COLUMN, MF_INT_COLUMN("size_bytes", "bytes", "The size as it is recorded."),
        MF_INT_COLUMN("basis", "", "What that counts: 0 the message, 1 a rank's share."),
        BYTES_COLUMN, COUNT_COLUMN, MF_NS_COLUMN("least_ns", "The shortest call."),
        MF_NS_COLUMN("wall_ns", "The analyzed time of the rank."),
        MF_INT_COLUMN("is_small", "", "1 when latency sets their time."),
        MF_INT_COLUMN("merged", "", "The calls that could join the one before."),
        MF_NS_COLUMN("merged_ns", "What that would save."),
        MF_INT_COLUMN("better_bytes", "bytes", "A size that shows this one to be slow."),
        MF_NS_COLUMN("expected_ns", "The time of a call that is cut or padded to that size.")),
};

const mf_table_decl call_messages_table = {
    .name = "collectives:calls",
    .help = "A row for each of job:calls.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_PACKED_COLUMN("Its row in the source's collectives:messages.")),
};
