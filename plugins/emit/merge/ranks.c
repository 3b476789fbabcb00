#include "ranks.h"

#include <inttypes.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_LISTED_RANGES 16

const char *numbers_text(mf_context *ctx, const mf_intervals *numbers)
{
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(numbers->count, MAX_LISTED_RANGES); i++) {
        const mf_interval range = numbers->items[i];
        mf_put_list_item(&text, mf_format(ctx, "%" PRId64, range.start_ns));
        if (range.end_ns == INT64_MAX)
            mf_put_char(&text, '-');
        else if (range.end_ns - 1 > range.start_ns)
            mf_putf(&text, "-%" PRId64, range.end_ns - 1);
    }
    if (numbers->count > MAX_LISTED_RANGES)
        mf_put_list_item(&text, "...");
    return mf_buffer_text(&text);
}

static mf_status check_first_pid(void *user, const mf_trace_event *event)
{
    int64_t pid = 0;
    *(bool *)user = mf_json_int(&event->fields[MF_TRACE_PID], &pid) && pid == MF_MERGED_FIRST_PID;
    return MF_NOT_APPLICABLE;
}

bool is_merged(mf_context *ctx, const char *path)
{
    bool has_first_pid = false;
    mf_trace_scan(ctx, path, &(mf_trace_visitor){.user = &has_first_pid, .event = check_first_pid});
    mf_recover(ctx);
    return has_first_pid;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* An earlier result that lies in the input folder is no rank. Any other trace must survive. */
static mf_status check_file(mf_context *ctx, const settings *options, const char *file,
                            bool is_named, bool *is_result)
{
    *is_result = !is_named && is_merged(ctx, file);
    if (!is_same_file(options->path, file)) {
        if (*is_result)
            mf_note(ctx, "%s is an earlier merge, and is left out.", file);
        return MF_OK;
    }
    *is_result |= !is_named &&
                  (mf_starts_with(mf_path_name(file), "merge") || !mf_is_chrome_trace(ctx, file));
    if (*is_result)
        return MF_OK;
    mf_hint(ctx, "choose another --output; if it is a result of another tool, remove it first");
    return mf_bad_config(ctx, NULL, "the output %s would replace an input", file);
}

static mf_status list_captures(mf_context *ctx, const settings *options, rank_inputs *all)
{
    const mf_table *table = mf_table_get(ctx, "timeline_files");
    const mf_str *captures = mf_strs(ctx, table, "capture");
    const mf_str *files = mf_strs(ctx, table, "file");
    const mf_str *stamps = mf_strs(ctx, table, "stamp");
    const int64_t *sources = mf_ints(ctx, table, "source");
    const int64_t *in_paths = mf_find_ints(table, "rank_in_path");
    mf_groups seen_files = mf_groups_create(ctx, 1);
    bool *has_rows = MF_NEW(ctx, bool, ctx->source_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const char *file = mf_text(ctx, files[row]);
        const char *capture = mf_text(ctx, captures[row]);
        const size_t seen_count = seen_files.count;
        bool is_result = false;
        has_rows[sources[row]] = true;
        MF_TRY(check_file(ctx, options, file, mf_equal(file, ctx->sources[sources[row]]->path),
                          &is_result));
        if (is_result || mf_groups_add(&seen_files, MF_KEY(files[row])) < seen_count)
            continue;
        if (all->count == 0 || !mf_equal(all->items[all->count - 1].capture, capture))
            *MF_PUSH(ctx, all) =
                (rank_input){.capture = capture,
                             .stamp = mf_text(ctx, stamps[row]),
                             .rank = mf_ints(ctx, table, "rank")[row],
                             .rank_in_path = in_paths ? in_paths[row] : MF_NULL_INT,
                             .source = (size_t)sources[row],
                             .keeps_all_processes = true,
                             .window = {-INT64_MAX, INT64_MAX}};
        *MF_PUSH(ctx, &all->items[all->count - 1].files) = file;
    }
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (!has_rows[i])
            return mf_fail(ctx, "%s gives no timeline, so nothing is merged",
                           ctx->sources[i]->path);
    }
    return all->count > 0 ? MF_OK : mf_fail(ctx, "there is nothing to merge but earlier results");
}

static int compare_captures(const void *user, uint32_t a, uint32_t b)
{
    const rank_input *all = user;
    return all[a].rank != all[b].rank ? MF_COMPARE(all[a].rank, all[b].rank)
                                      : strcmp(all[b].stamp, all[a].stamp);
}

/* By rank, and the newest of a rank first. */
static uint32_t *order_of(mf_context *ctx, const rank_inputs *all)
{
    uint32_t *order = mf_row_numbers(ctx, all->count);
    mf_sort_rows(ctx, order, all->count, compare_captures, all->items);
    return order;
}

/* Whether two captures declare one rank, and their names do not tell which is newer. */
static bool warn_of_twins(mf_context *ctx, const rank_inputs *all)
{
    const uint32_t *order = order_of(ctx, all);
    for (size_t i = 1; i < all->count; i++) {
        const rank_input *newer = &all->items[order[i - 1]];
        const rank_input *older = &all->items[order[i]];
        if (older->rank == MF_NULL_INT || older->rank != newer->rank ||
            (older->stamp[0] && !mf_equal(older->stamp, newer->stamp)))
            continue;
        mf_warn(ctx,
                "%s and %s both declare rank %" PRId64 ", so all %zu inputs are numbered from 0 in "
                "the order of their names",
                newer->capture, older->capture, older->rank, all->count);
        return true;
    }
    return false;
}

static void number_captures(mf_context *ctx, rank_inputs *all)
{
    const bool has_twins = warn_of_twins(ctx, all);
    int64_t next_rank = 0;
    for (size_t i = 0; i < all->count && !has_twins; i++) {
        if (all->items[i].rank != MF_NULL_INT)
            next_rank = MF_MAX(next_rank, all->items[i].rank + 1);
    }
    const bool is_any_declared = next_rank > 0;
    for (size_t i = 0; i < all->count; i++) {
        rank_input *one = &all->items[i];
        if (!has_twins && one->rank != MF_NULL_INT)
            continue;
        one->rank = next_rank++;
        /* A folder of bare files is numbered by position as a matter of course. */
        if (!has_twins && all->count > 1 && (is_any_declared || mf_is_folder(one->capture)))
            mf_warn(ctx, "%s declares no rank: it is numbered %" PRId64, one->capture, one->rank);
    }
}

/* Whether every range that the flags name has one of these ranks, and --rank's closed ones all. */
static bool has_asked_ranks(const settings *options, const mf_intervals *present)
{
    bool has_all = true;
    for (size_t i = 0; i < options->ranks.count; i++) {
        const mf_interval asked = options->ranks.items[i];
        has_all &= mf_intervals_covered_ns(present, asked.start_ns, asked.end_ns) >=
                   (asked.end_ns == INT64_MAX ? 1 : asked.end_ns - asked.start_ns);
    }
    for (size_t i = 0; i < options->offsets.count; i++) {
        const clock_offset *asked = &options->offsets.items[i];
        has_all &=
            mf_intervals_covered_ns(present, asked->first_rank, mf_add_ns(asked->last_rank, 1)) > 0;
    }
    return has_all;
}

/* Files such as rank7.json have the rank that `analyze` gives them. They are still counted by
 * position where the flags name ranks that exist only that way, or where --type custom, whose
 * ranks have always been positions, can have them so. */
static void take_ranks_from_paths(mf_context *ctx, const settings *options, rank_inputs *all)
{
    mf_intervals by_path = {0}, by_position = {0};
    int64_t next_rank = 0;
    for (const rank_input *one = all->items; one < all->items + all->count; one++)
        next_rank = MF_MAX(next_rank, mf_add_ns(one->rank, 1));
    for (const rank_input *one = all->items; one < all->items + all->count; one++) {
        const int64_t named = one->rank == MF_NULL_INT ? one->rank_in_path : one->rank;
        const int64_t counted = one->rank == MF_NULL_INT ? next_rank++ : one->rank;
        if (named == MF_NULL_INT)
            return;
        mf_intervals_add(ctx, &by_path, named, named + 1);
        mf_intervals_add(ctx, &by_position, counted, counted + 1);
    }
    mf_intervals_normalize(ctx, &by_path);
    mf_intervals_normalize(ctx, &by_position);
    const int64_t *is_custom = mf_find_ints(mf_table_get(ctx, "timeline_files"), "is_custom");
    if (mf_intervals_length_ns(&by_path) < (int64_t)all->count ||
        (has_asked_ranks(options, &by_position) &&
         ((is_custom && is_custom[0]) || !has_asked_ranks(options, &by_path)))) {
        if (mf_intervals_length_ns(&by_path) > mf_intervals_overlap_ns(&by_path, &by_position))
            mf_warn(ctx, "the inputs are numbered by position, although their names give ranks %s",
                    numbers_text(ctx, &by_path));
        return;
    }
    for (rank_input *one = all->items; one < all->items + all->count; one++)
        one->rank = one->rank == MF_NULL_INT ? one->rank_in_path : one->rank;
}

/* An open range asks only for the ranks that there are. */
static mf_status check_wanted(mf_context *ctx, const settings *options, const mf_intervals *present,
                              size_t chosen_count)
{
    mf_intervals missing = mf_intervals_subtract(ctx, &options->ranks, present);
    if (chosen_count > 0 && missing.count > 0 &&
        missing.items[missing.count - 1].end_ns == INT64_MAX)
        missing.count--;
    const char *flag = "--rank";
    for (size_t i = 0; i < options->offsets.count && missing.count == 0; i++) {
        const clock_offset *offset = &options->offsets.items[i];
        const int64_t end = mf_add_ns(offset->last_rank, 1);
        flag = "--offsets";
        if (mf_intervals_covered_ns(present, offset->first_rank, end) == 0)
            mf_intervals_add(ctx, &missing, offset->first_rank, end);
    }
    if (missing.count == 0)
        return MF_OK;
    mf_hint(ctx, "the ranks found are %s", numbers_text(ctx, present));
    return mf_bad_config(ctx, NULL, "%s: there is no rank %s", flag, numbers_text(ctx, &missing));
}

static void warn_of_gaps(mf_context *ctx, const mf_intervals *present)
{
    mf_intervals gaps = {0};
    for (size_t i = 1; i < present->count; i++)
        mf_intervals_add(ctx, &gaps, present->items[i - 1].end_ns, present->items[i].start_ns);
    if (gaps.count > 0)
        mf_warn(ctx, "no timeline was found for rank %s", numbers_text(ctx, &gaps));
}

mf_status ranks_choose(mf_context *ctx, const settings *options, rank_inputs *ranks)
{
    rank_inputs all = {0};
    MF_TRY(list_captures(ctx, options, &all));
    take_ranks_from_paths(ctx, options, &all);
    number_captures(ctx, &all);
    const uint32_t *order = order_of(ctx, &all);
    mf_intervals present = {0};
    const rank_input *newest = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const rank_input *one = &all.items[order[i]];
        mf_intervals_add(ctx, &present, one->rank, one->rank + 1);
        if (options->ranks.count > 0 && !holds(&options->ranks, one->rank))
            continue;
        if (newest && newest->rank == one->rank) {
            mf_warn(ctx, "%s is left out: %s is a newer capture of rank %" PRId64, one->capture,
                    newest->capture, one->rank);
            continue;
        }
        newest = one;
        *MF_PUSH(ctx, ranks) = *one;
    }
    if (options->ranks.count == 0)
        warn_of_gaps(ctx, &present);
    return check_wanted(ctx, options, &present, ranks->count);
}
