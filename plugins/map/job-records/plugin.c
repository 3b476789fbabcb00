/* The mapper that describes a source to the analyzer `job`. */
#include "capture.h"

#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/timeline.h>

static mf_status prepare(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.bytes", "bytes", MF_INT, 0);
    mf_want_arg(ctx, "arg.In msg nelems", "In msg nelems", MF_INT, 0);
    mf_want_arg(ctx, "arg.dtype", "dtype", MF_STR, 0);
    return MF_OK;
}

static const mf_component job_records = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "job-records",
    .help = "Records whose each device is, how it spent its steps, and its calls to other ranks.",
    .needs = MF_NEEDS(
        {"sources", "rank", 0}, {"metadata", NULL, MF_NEED_OPTIONAL},
        {"spans", NULL, MF_NEED_OPTIONAL}, {"tracks", NULL, MF_NEED_OPTIONAL},
        {"device_tasks", NULL, MF_NEED_OPTIONAL}, {"device_steps", NULL, MF_NEED_OPTIONAL},
        {"device_periods", NULL, MF_NEED_OPTIONAL}, {COMM_OPS_TABLE, NULL, MF_NEED_OPTIONAL},
        {COMM_LINKS_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_job_captures_table, &mf_job_steps_table, MF_SERIES_TABLES,
                            &mf_job_task_calls_table, &mf_job_work_table, &mf_job_groups_table,
                            &mf_selection_choices_table, &mf_wanted_args_table),
    .prepare = prepare,
    .run = capture_source,
    .brings = "device-tasks,comm-ops",
};

MF_PLUGIN(MOEFLOW_VERSION, &job_records)
