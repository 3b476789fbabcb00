#include "records.h"

#define WORKER_COLUMNS                                                                             \
    MF_INT_COLUMN("rank", "", "The rank, as in device_tasks."),                                    \
        MF_STR_COLUMN("device", "The device, as in device_tasks.")

const mf_table_decl lanes_table = {
    .name = "wait-graph:lanes",
    .help = "The threads and streams of each worker. Each owns the next rows of the stretches.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(WORKER_COLUMNS, MF_INT_COLUMN("track", "", "Its row in tracks."),
                          MF_INT_COLUMN("is_thread", "", "1 for a thread that feeds a device."),
                          MF_INT_COLUMN("stretches", "", "How many it has.")),
};

const mf_table_decl stretches_table = {
    .name = "wait-graph:stretches",
    .help = "Work without a wait in it, lane after lane.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns = MF_COLUMNS(MF_PACKED_COLUMN("Rows with the cells of stretch_cell.")),
};

const mf_table_decl mixes_table = {
    .name = "wait-graph:mixes",
    .help = "What stretches consist of. Each owns the next rows of the parts.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("parts", "", "How many it has."),
                          MF_INT_COLUMN("wait_label", "", "What made the stretch wait."),
                          MF_INT_COLUMN("call_label", "", "The label of its call.")),
};

const mf_table_decl parts_table = {
    .name = "wait-graph:parts",
    .help = "The time of each label in a mix, summed over the stretches that share it.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("label", "", "The label."), MF_NS_COLUMN("time_ns", "Its time.")),
};

const mf_table_decl labels_table = {
    .name = "wait-graph:labels",
    .help = "What time is booked to.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        WORKER_COLUMNS, MF_STR_COLUMN("cause", "The cause's id."),
        MF_STR_COLUMN("detail", "The function, call or stage."),
        MF_STR_COLUMN("context", "The caller of a known cause, or what host code calls."),
        MF_STR_COLUMN("stage", "The stage of a device task."),
        MF_INT_COLUMN("selectors", "", "The bits of the selectors whose name fits."),
        MF_INT_COLUMN("count", "", "How many spans or gaps have it.")),
};

const mf_table_decl steps_table = {
    .name = "wait-graph:steps",
    .help = "The steps of each worker, and how they were launched.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(WORKER_COLUMNS, MF_INT_COLUMN("step", "", "The step."),
                   MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end."),
                   MF_NS_COLUMN("mark_start_ns", "The start on the host, or null."),
                   MF_STR_COLUMN("mode", "The mode of a serving step."),
                   MF_INT_COLUMN("batch", "", "Its requests."),
                   MF_INT_COLUMN("calls", "", "Its calls of exchanges."),
                   MF_INT_COLUMN("elements", "",
                                 "Of the inputs of its attention and norms; 0 without shapes."),
                   MF_INT_COLUMN("in_graph", "", "1 when graphs launch most of its tasks.")),
};

const mf_table_decl work_table = {
    .name = "wait-graph:work",
    .help = "The longest operators of each worker, with the size of their inputs.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        WORKER_COLUMNS, MF_STR_COLUMN("stage", "The stage."),
        MF_STR_COLUMN("op", "The operator or kernel."), MF_INT_COLUMN("count", "", "Its runs."),
        MF_NS_COLUMN("time_ns", "Their time."),
        MF_INT_COLUMN("elements", "", "Of their first matrix; null without shapes."),
        MF_INT_COLUMN("blocks", "", "Of the grids of its runs without shapes, or null.")),
};

const mf_table_decl peer_waits_table = {
    .name = "wait-graph:peer_waits",
    .help = "How long each worker's collectives waited for each peer of their group.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(WORKER_COLUMNS, MF_STR_COLUMN("group", "The group."),
                          MF_INT_COLUMN("peer", "", "The peer, counted within the group."),
                          MF_NS_COLUMN("waited_ns", "The time until it answered, as the last.")),
};

const mf_table_decl call_savings_table = {
    .name = "wait-graph:call_savings",
    .help = "The part of a call's transfer that another analyzer could save.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_INT_COLUMN("stretch", "", "The stretch that ends in the call."),
                          MF_INT_COLUMN("label", "", "The label of that part."),
                          MF_NS_COLUMN("saved_ns", "Its length.")),
};

const mf_table_decl empty_graphs_table = {
    .name = "wait-graph:empty_graphs",
    .help = "The graph launches of a source that own no task.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The call."),
                          MF_INT_COLUMN("launches", "", "All of them."),
                          MF_INT_COLUMN("empty", "", "Those without a task.")),
};
