#include "timeline_state.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/timeline/timeline_repair.h>
#include <string.h>
#include <strings.h>

#define MAX_DEVICE_COUNT 16
#define MAX_PROCESS_COUNT 1000000

static int64_t number_in(const char *text)
{
    int64_t number = 0;
    return mf_parse_int(text, strlen(text), &number) && number >= 0 ? number : MF_NULL_INT;
}

static int64_t rank_of(mf_timeline *timeline, mf_str pid)
{
    const int64_t number = number_in(mf_text(timeline->ctx, pid));
    if (number < MF_MERGED_FIRST_PID || number >= MF_MERGED_FIRST_PID + MAX_PROCESS_COUNT)
        return MF_NULL_INT;
    const char *suffix =
        strrchr(mf_text(timeline->ctx, mf_timeline_process(timeline, pid)->name), '_');
    return suffix ? number_in(suffix + 1) : MF_NULL_INT;
}

/* A process that had no name is named by its old pid, which for a GPU is the device. */
static int64_t device_of(mf_timeline *timeline, mf_str pid)
{
    const process_info *process = mf_timeline_process(timeline, pid);
    const char *labels = mf_text(timeline->ctx, process->labels);
    const char *name = mf_text(timeline->ctx, process->name);
    int64_t old_pid = 0;
    if (!*labels && mf_parse_int(name, strcspn(name, "_"), &old_pid) && old_pid >= 0 &&
        old_pid < MAX_DEVICE_COUNT)
        return old_pid;
    return MF_MAX(mf_number_after_word(labels, "GPU"), mf_number_after_word(labels, "NPU"));
}

bool mf_timeline_split_merged(mf_timeline *timeline)
{
    mf_context *ctx = timeline->ctx;
    int64_t lowest = INT64_MAX, highest = MF_NULL_INT;
    for (size_t track = 0; track < timeline->tracks.count; track++) {
        const int64_t rank = rank_of(timeline, timeline->tracks.items[track].pid);
        lowest = MF_MIN(lowest, rank);
        highest = MF_MAX(highest, rank);
    }
    if (lowest == MF_NULL_INT || highest == MF_NULL_INT)
        return false;
    for (uint32_t track = 0; track < timeline->tracks.count; track++) {
        const mf_str pid = timeline->tracks.items[track].pid;
        mf_timeline_place_track(timeline, track, rank_of(timeline, pid), device_of(timeline, pid));
    }
    for (size_t i = 0; i < timeline->processes.count; i++) {
        const char *name = mf_text(ctx, timeline->processes.items[i].name);
        if (strrchr(name, '_'))
            timeline->processes.items[i].name =
                mf_intern_bytes(ctx, name, (size_t)(strrchr(name, '_') - name));
    }
    mf_timeline_set_metadata(timeline, MF_METADATA_MERGED, "moeflow");
    mf_timeline_set_rank(timeline, lowest == highest ? lowest : MF_NULL_INT);
    return true;
}

int64_t mf_rank_in_path(mf_context *ctx, const char *path)
{
    const char *name = mf_path_name(path);
    const char *folder = mf_path_name(mf_path_folder(ctx, path));
    int64_t rank = mf_number_after_word(name, "rank");
    /* SGLang numbers the ranks of each pipeline stage anew. */
    if (rank == MF_NULL_INT && mf_number_after_word(name, "PP-") <= 0)
        rank = mf_number_after_word(name, "TP-");
    if (rank == MF_NULL_INT && strncasecmp(folder, "rank", strlen("rank")) == 0)
        rank = mf_number_after_word(folder, "rank");
    return rank;
}
