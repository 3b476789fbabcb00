/* An engine writes a trace for each rank and graph size, and reading one takes a while. */
#include "graph_capture.h"

#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>

#define SIZES_FILE "execution_details.json"

typedef struct capture_file {
    const char *path;
    int64_t rank;
    step_size size;
} capture_file;

typedef MF_VECTOR(capture_file) capture_files;

/* TraceLens lists the size of each file. */
static int64_t listed_tokens(mf_context *ctx, mf_json_value list, const char *name)
{
    for (mf_json_items item = mf_json_items_of(&list); mf_json_advance(&item);) {
        if (mf_equal(mf_json_to_text(ctx, mf_json_get(item.value, "file")), name))
            return mf_json_to_decimal(mf_json_get(item.value, "batch_size"), 0);
    }
    return MF_NULL_INT;
}

static void add_folder(const trace *run, const char *folder, bool takes_all, capture_files *files)
{
    mf_context *ctx = run->ctx;
    mf_texts names = {0};
    if (!mf_list_folder(ctx, folder, &names))
        return;
    const char *list_path = mf_path_join(ctx, folder, SIZES_FILE);
    mf_json_value list = {0};
    if (takes_all && mf_is_file(list_path) && mf_json_load(ctx, list_path, &list) != MF_OK)
        mf_recover(ctx);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!takes_all &&
            pattern_finds(run->patterns, PATTERN_CAPTURE_FOLDERS, mf_intern(ctx, name)))
            add_folder(run, mf_path_join(ctx, folder, name), true, files);
        if (!takes_all &&
            !pattern_finds(run->patterns, PATTERN_CAPTURE_FILES, mf_intern(ctx, name)))
            continue;
        const char *path = mf_path_join(ctx, folder, name);
        if (mf_equal(name, SIZES_FILE) || mf_equal(name, mf_path_name(ctx->source->path)) ||
            !mf_is_chrome_trace(ctx, path))
            continue;
        capture_file file = {
            path,
            pattern_number(run->patterns, PATTERN_FILE_RANK, name),
            {pattern_number(run->patterns, PATTERN_FILE_REQUESTS, name), MF_NULL_INT}};
        if (file.size.requests == MF_NULL_INT)
            file.size.tokens = listed_tokens(ctx, list, name);
        *MF_PUSH(ctx, files) = file;
    }
}

/* Ranks run the same graphs, so another's capture will do. */
static int64_t nearest_rank(const capture_files *files, int64_t own)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].rank == own)
            return own;
    }
    return files->count > 0 ? files->items[0].rank : MF_NULL_INT;
}

/* A step replays the smallest graph that holds it. */
static bool may_replay(const capture_files *files, const capture_file *file, step_size step)
{
    const bool counts_requests = file->size.requests != MF_NULL_INT;
    const int64_t own = counts_requests ? file->size.requests : file->size.tokens;
    const int64_t needed = counts_requests ? step.requests : step.tokens;
    if (own == MF_NULL_INT || needed == MF_NULL_INT)
        return true;
    for (size_t i = 0; i < files->count; i++) {
        const int64_t other =
            counts_requests ? files->items[i].size.requests : files->items[i].size.tokens;
        if (other >= needed && other < own)
            return false;
    }
    return own >= needed;
}

mf_texts find_capture_files(const trace *run, const step_sizes *sizes)
{
    mf_context *ctx = run->ctx;
    const char *given = run->asked->graph_capture;
    capture_files files = {0};
    mf_texts paths = {0};
    if (given && !mf_is_folder(given)) {
        *MF_PUSH(ctx, &paths) = given;
    } else if (given) {
        add_folder(run, given, false, &files);
        if (files.count == 0)
            add_folder(run, given, true, &files);
    } else {
        add_folder(run, mf_path_folder(ctx, ctx->source->path), false, &files);
    }
    const int64_t rank = nearest_rank(&files, run->ranks[0]);
    const char *last_path = NULL;
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i].rank != rank)
            continue;
        size_t step = 0;
        while (step < sizes->count && !may_replay(&files, &files.items[i], sizes->items[step]))
            step++;
        last_path = files.items[i].path;
        if (step < sizes->count)
            *MF_PUSH(ctx, &paths) = last_path;
    }
    /* Even a capture of other sizes shows whether it is of this run. */
    if (paths.count == 0 && last_path)
        *MF_PUSH(ctx, &paths) = last_path;
    return paths;
}
