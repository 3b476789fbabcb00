/* A file is not a rank: it may hold many workers, or no run at all. */
#include "pytorch.h"

#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/timeline/timeline_repair.h>
#include <string.h>

static bool has_roles(mf_context *ctx)
{
    const mf_table *spans = mf_table_create(ctx, &mf_spans_table);
    const mf_str *cats = mf_strs(ctx, spans, "cat");
    const mf_roles roles = mf_roles_read(ctx);
    for (size_t row = 0; row < spans->row_count; row++) {
        if (mf_role_of_cat(&roles, cats[row]) != MF_SPAN_OTHER)
            return true;
    }
    return false;
}

static int64_t number_in_process(mf_context *ctx, const mf_table *tracks, size_t track,
                                 const char *word)
{
    const int64_t named =
        mf_number_after_word(mf_text(ctx, mf_strs(ctx, tracks, "process_name")[track]), word);
    return named != MF_NULL_INT
               ? named
               : mf_number_after_word(mf_text(ctx, mf_strs(ctx, tracks, "process_labels")[track]),
                                      word);
}

/* Other tools that merge traces put the rank into each process's name. */
void place_merged_ranks(mf_context *ctx, mf_timeline *timeline)
{
    mf_table *tracks = mf_table_create(ctx, &mf_tracks_table);
    int64_t *ranks = MF_NEW(ctx, int64_t, tracks->row_count);
    int64_t lowest = INT64_MAX, highest = MF_NULL_INT;
    for (size_t track = 0; track < tracks->row_count; track++) {
        ranks[track] = number_in_process(ctx, tracks, track, "rank");
        lowest = ranks[track] == MF_NULL_INT ? lowest : MF_MIN(lowest, ranks[track]);
        highest = MF_MAX(highest, ranks[track]);
    }
    if (lowest >= highest || !has_roles(ctx))
        return;
    for (size_t track = 0; track < tracks->row_count; track++)
        mf_timeline_place_track(timeline, (uint32_t)track, ranks[track],
                                number_in_process(ctx, tracks, track, "GPU"));
    mf_timeline_set_rank(timeline, MF_NULL_INT);
}

/* vLLM and SGLang record the capture of their graphs, and vLLM its frontend, beside the run. A file
 * of these that is the only input was asked for. */
void mark_if_no_run(mf_context *ctx, mf_timeline *timeline)
{
    const char *name = mf_path_name(ctx->source->path);
    const char *folder = mf_path_name(mf_path_folder(ctx, ctx->source->path));
    if (ctx->source_count < 2)
        return;
    if (mf_list_contains("capture_traces,graph_capture_profile", folder) ||
        strstr(name, "graph_capture"))
        mf_timeline_set_metadata(timeline, MF_METADATA_NO_RUN, "graph_capture");
    else if (strstr(name, ".async_llm."))
        mf_timeline_set_metadata(timeline, MF_METADATA_NO_RUN, "frontend");
}
