#include "instances.h"

#include <moeflow/sdk/general/csv_write.h>
#include <moeflow/sdk/report/outline.h>

static mf_status prepare_instances(mf_context *ctx)
{
    if (mf_option_bool(ctx, "instances"))
        want_instance_args(ctx);
    return MF_OK;
}

static mf_status run_instances(mf_context *ctx)
{
    if (!mf_option_bool(ctx, "instances"))
        return mf_skip(ctx, "the option \"instances\" is off");
    if (!mf_find_strs(mf_table_find(ctx, "spans"), "phase") || !mf_table_find(ctx, "tracks"))
        return mf_skip(ctx, "there are no intervals with phases for phase_instances.csv");
    return write_instances(ctx);
}

static mf_status run_tables(mf_context *ctx)
{
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (!(table->flags & MF_TABLE_RESULT))
            continue;
        const char *file = mf_format(ctx, "%s.csv", table->name);
        MF_APPEND(ctx, mf_table_create(ctx, &mf_csv_files_table), mf_cell_text(table->name),
                  mf_cell_text(file));
        mf_buffer out = mf_buffer_open(ctx, file, 0);
        mf_put_table_csv(&out, table);
        MF_TRY(mf_buffer_close(&out));
    }
    return MF_OK;
}

static const mf_component instances = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_SOURCE,
    .name = "csv",
    .help = "Writes every mapped interval to phase_instances.csv.",
    .options = MF_OPTIONS({"instances", MF_OPTION_BOOL, "true",
                           "Write phase_instances.csv, which has a row per interval."}),
    /* Optional, since the same step writes the tables of pipelines that have no timeline. */
    .needs = MF_NEEDS({"spans", "phase,category,normalized_name,core", MF_NEED_OPTIONAL},
                      {"tracks", NULL, MF_NEED_OPTIONAL}, {"cores", NULL, MF_NEED_OPTIONAL},
                      {"spans", "selected", MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL}),
    .prepare = prepare_instances,
    .run = run_instances,
};

static const mf_component tables = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "csv",
    .help = "Writes each result table as <table>.csv.",
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_csv_files_table),
    .run = run_tables,
};

MF_PLUGIN(MOEFLOW_VERSION, &instances, &tables)
