/* The inputs for the GPU vendors' own tracers. */
#include "readers.h"

#include <moeflow/sdk/draft/files.h>
#include <string.h>

static mf_status run_nsys(mf_context *ctx)
{
    capture *recorded = NULL;
    MF_TRY(capture_create(
        ctx, "nsys profile -t cuda,nvtx --cuda-graph-trace=node --trace-fork-before-exec=true",
        &recorded));
    MF_TRY(read_nsys(ctx, ctx->source->path, recorded));
    return capture_finish(recorded);
}

/* One run may write each process in several forms. Those that say most come first. */
static const struct {
    const char *file;
    bool (*is_form)(mf_context *ctx, const char *path);
    mf_status (*read)(mf_context *ctx, const char *path, capture *into);
} ROCPROF_FORMS[] = {{"results.db", is_rocpd, read_rocpd},
                     {"results.json", is_rocprof_json, read_rocprof_json},
                     {"kernel_trace.csv", is_rocprof_csv, read_rocprof_csv}};

static size_t form_of(mf_context *ctx, const char *path)
{
    size_t form = 0;
    while (form < MF_COUNT_OF(ROCPROF_FORMS) && !ROCPROF_FORMS[form].is_form(ctx, path))
        form++;
    return form;
}

/* The file that says most of the same process: `path` itself, unless it has a better sibling. */
static const char *best_file(mf_context *ctx, const char *path)
{
    const mf_texts endings =
        mf_split(ctx,
                 "results.json,kernel_trace.csv,agent_info.csv,memory_copy_trace.csv,"
                 "memory_allocation_trace.csv,scratch_memory_trace.csv,hip_api_trace.csv,"
                 "hsa_api_trace.csv,marker_api_trace.csv,rccl_api_trace.csv",
                 ',');
    const char *ending = NULL;
    for (size_t i = 0; i < endings.count && !ending; i++)
        ending = strstr(mf_path_name(path), endings.items[i]);
    for (size_t form = 0; ending && form < MF_COUNT_OF(ROCPROF_FORMS); form++) {
        if (mf_starts_with(ending, ROCPROF_FORMS[form].file))
            break;
        const char *sibling =
            mf_format(ctx, "%.*s%s", (int)(ending - path), path, ROCPROF_FORMS[form].file);
        if (mf_is_file(sibling) && ROCPROF_FORMS[form].is_form(ctx, sibling))
            return sibling;
    }
    return path;
}

static int probe_rocprof(mf_context *ctx, const char *path)
{
    if (!mf_is_file(path))
        return MF_PROBE_NO;
    if (best_file(ctx, path) != path)
        return MF_PROBE_COMPANION;
    return form_of(ctx, path) < MF_COUNT_OF(ROCPROF_FORMS) ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_status run_rocprof(mf_context *ctx)
{
    const char *path = ctx->source->path;
    if (form_of(ctx, path) == MF_COUNT_OF(ROCPROF_FORMS))
        path = best_file(ctx, path);
    const size_t form = form_of(ctx, path);
    if (form == MF_COUNT_OF(ROCPROF_FORMS)) {
        mf_hint(ctx, "name a *_results.db, a *_results.json or a *_kernel_trace.csv");
        return mf_fail(ctx, "%s is not a trace of rocprofv3", path);
    }
    capture *recorded = NULL;
    MF_TRY(capture_create(ctx, "rocprofv3 --runtime-trace", &recorded));
    MF_TRY(ROCPROF_FORMS[form].read(ctx, path, recorded));
    return capture_finish(recorded);
}

static const mf_component nsys = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "nsys",
    .help = "Reads the SQLite export of Nsight Systems, with all its processes.",
    .options = MF_OPTIONS(CAPTURE_OPTIONS),
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .prepare = capture_check_options,
    .probe = probe_nsys,
    .run = run_nsys,
};

static const mf_component rocprof = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "rocprofv3",
    .help = "Reads rocprofv3's rocpd database, its JSON, or its kernel trace with the CSV files "
            "beside it.",
    .options = MF_OPTIONS(CAPTURE_OPTIONS),
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .prepare = capture_check_options,
    .probe = probe_rocprof,
    .run = run_rocprof,
};

MF_PLUGIN(MOEFLOW_VERSION, &nsys, &rocprof)
