/* The inputs for the GPU vendors' own tracers. */
#include "readers.h"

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

static int probe_rocprof(mf_context *ctx, const char *path)
{
    const size_t form = mf_is_file(path) ? form_of(ctx, path) : MF_COUNT_OF(ROCPROF_FORMS);
    if (form == MF_COUNT_OF(ROCPROF_FORMS))
        return MF_PROBE_NO;
    const char *name = strstr(mf_path_name(path), ROCPROF_FORMS[form].file);
    for (size_t better = 0; name && better < form; better++) {
        if (mf_is_file(
                mf_format(ctx, "%.*s%s", (int)(name - path), path, ROCPROF_FORMS[better].file)))
            return MF_PROBE_IF_NAMED;
    }
    return MF_PROBE_CERTAIN;
}

static mf_status run_rocprof(mf_context *ctx)
{
    const char *path = ctx->source->path;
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
