#include "cores.h"

#include <moeflow/sdk.h>
#include <string.h>

typedef MF_VECTOR(const mf_column *) column_list;

static column_list arg_columns(mf_context *ctx, const mf_table *spans, const mf_node *keys,
                               mf_type type)
{
    column_list columns = {0};
    for (size_t i = 0; i < mf_node_count(keys); i++) {
        const mf_column *column =
            mf_column_find(spans, core_arg_column(ctx, mf_node_item(keys, i)->text));
        if (column && column->decl.type == type)
            *MF_PUSH(ctx, &columns) = column;
    }
    return columns;
}

static int64_t first_int(const column_list *columns, size_t row, int64_t fallback)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i]->ints[row] != MF_NULL_INT)
            return columns->items[i]->ints[row];
    }
    return fallback;
}

static mf_str first_text(const column_list *columns, size_t row, mf_str empty, mf_str fallback)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i]->strs[row] && columns->items[i]->strs[row] != empty)
            return columns->items[i]->strs[row];
    }
    return fallback;
}

static int64_t parsed_int(const char *text)
{
    int64_t value = 0;
    return text && mf_parse_int(text, strlen(text), &value) ? value : MF_NULL_INT;
}

typedef struct track_table {
    const mf_str *fields[FIELD_COUNT];
    const int64_t *ranks, *sort_indexes;
    int64_t source_rank;
} track_table;

static track_table read_tracks(mf_context *ctx)
{
    const mf_table *tracks = mf_table_get(ctx, "tracks");
    const int64_t *source_rank = mf_find_ints(mf_table_find(ctx, "sources"), "rank");
    return (track_table){
        .fields = {mf_strs(ctx, tracks, "tid"), mf_strs(ctx, tracks, "thread_name"),
                   mf_strs(ctx, tracks, "process_name"), mf_strs(ctx, tracks, "pid")},
        .ranks = mf_find_ints(tracks, "rank"),
        .sort_indexes = mf_ints(ctx, tracks, "process_sort_index"),
        .source_rank = source_rank ? source_rank[0] : MF_NULL_INT};
}

static int64_t rank_of_track(mf_context *ctx, const core_rules *rules, const track_table *tracks,
                             int64_t track)
{
    const int64_t options[] = {
        tracks->ranks ? tracks->ranks[track] : MF_NULL_INT,
        tracks->source_rank,
        rules->is_pid_rank ? tracks->sort_indexes[track] : MF_NULL_INT,
        rules->is_pid_rank ? parsed_int(mf_text(ctx, tracks->fields[FIELD_PID][track]))
                           : MF_NULL_INT,
    };
    for (size_t i = 0; i < MF_COUNT_OF(options); i++) {
        if (options[i] != MF_NULL_INT)
            return options[i];
    }
    return (int64_t)ctx->source->index;
}

/* What a track's own names say; args override it. */
static mf_status describe_track(mf_context *ctx, const core_rules *rules, const track_table *tracks,
                                int64_t track, core *result)
{
    *result =
        (core){.track = track, .rank = rank_of_track(ctx, rules, tracks, track), .id = MF_NULL_INT};
    bool is_found = false;
    for (size_t i = 0; i < rules->tracks.count && !is_found; i++) {
        const track_rule *rule = &rules->tracks.items[i];
        const mf_str text = tracks->fields[rule->field][track];
        if (text)
            MF_TRY(mf_pattern_search(rule->pattern, mf_text(ctx, text), &is_found));
        if (is_found) {
            result->type = mf_intern(ctx, mf_pattern_group(rule->pattern, "type"));
            result->id = parsed_int(mf_pattern_group(rule->pattern, "id"));
        }
    }
    return MF_OK;
}

mf_status identify_cores(mf_context *ctx, const core_rules *rules, core_list *cores,
                         span_runs *runs)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *track_of_span = mf_ints(ctx, spans, "track");
    const track_table tracks = read_tracks(ctx);
    const column_list ranks = arg_columns(ctx, spans, rules->rank_args, MF_INT);
    const column_list types = arg_columns(ctx, spans, rules->type_args, MF_STR);
    const column_list ids = arg_columns(ctx, spans, rules->id_args, MF_INT);
    const mf_str empty = mf_intern(ctx, "");
    mf_groups known = mf_groups_create(ctx, 4);
    core of_track = {.track = -1};
    int64_t last_key[4] = {0};
    const bool has_args = ranks.count + types.count + ids.count > 0;
    for (uint32_t row = 0; row < spans->row_count;) {
        if (track_of_span[row] != of_track.track)
            MF_TRY(describe_track(ctx, rules, &tracks, track_of_span[row], &of_track));
        const int64_t key[4] = {of_track.track, first_int(&ranks, row, of_track.rank),
                                first_int(&ids, row, of_track.id),
                                first_text(&types, row, empty, of_track.type)};
        if (runs->count == 0 || memcmp(key, last_key, sizeof key) != 0) {
            memcpy(last_key, key, sizeof key);
            const uint32_t index = MF_PUSH(ctx, runs)->core = mf_groups_add(&known, key);
            if (index >= cores->count)
                *MF_PUSH(ctx, cores) =
                    (core){.track = key[0], .rank = key[1], .id = key[2], .type = (mf_str)key[3]};
        }
        while (++row < spans->row_count && !has_args && track_of_span[row] == of_track.track)
            continue;
        runs->items[runs->count - 1].end_row = row;
    }
    return MF_OK;
}
