/* The input for what msprof-analyze wrote about a whole job: its step table and its groups. */
#include <inttypes.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/step_tables.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>
#include <strings.h>

#define PROBE_SCORE 75 /* above the Ascend input, which knows the same columns */
#define FOLDER_NAME "cluster_analysis_output"
#define CSV_NAME "cluster_step_trace_time.csv"
#define DATABASE_NAME "cluster_analysis.db"
#define GROUPS_NAME "communication_group.json"
#define PEEK_BYTES 4096

static bool is_groups_file(const char *path)
{
    return strcasecmp(mf_path_name(path), GROUPS_NAME) == 0;
}

static bool is_step_table(mf_context *ctx, const char *path)
{
    if (mf_is_database(path)) {
        mf_database database = mf_database_open(ctx, path);
        const bool has_table = mf_database_has_table(&database, MF_CLUSTER_STEP_TABLE);
        mf_database_close_quietly(&database);
        return has_table;
    }
    /* Most files of a walk are traces, which need no search for a header. */
    char *head = mf_peek_text(ctx, path, PEEK_BYTES);
    const char first = head[strspn(head, " \t\r\n")];
    mf_free(ctx, head);
    return first != '{' && first != '[' &&
           mf_csv_has_columns(ctx, path, "Type,Index," MF_STEP_CSV_COLUMNS);
}

/* Not one that moeflow wrote. */
static const char *step_table_in(mf_context *ctx, const char *folder)
{
    mf_texts names = {0};
    const char *found = NULL;
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (mf_equal(names.items[i], CSV_NAME) ||
            (!found && mf_equal(names.items[i], DATABASE_NAME)))
            found = mf_path_join(ctx, folder, names.items[i]);
    }
    return found;
}

static int probe(mf_context *ctx, const char *path)
{
    if (mf_is_folder(path)) {
        const bool is_named = mf_ends_with(mf_text(ctx, mf_capture_root(ctx, path)), FOLDER_NAME);
        return is_named && step_table_in(ctx, path) ? PROBE_SCORE : MF_PROBE_NO;
    }
    const bool is_mine = mf_is_file(path) && (mf_equal(mf_path_name(path), CSV_NAME) ||
                                              is_groups_file(path) || is_step_table(ctx, path));
    return is_mine ? PROBE_SCORE : MF_PROBE_NO;
}

static void publish_ranks(mf_context *ctx, const char *group, const char *role, mf_ranks ranks)
{
    mf_sort_ints(ctx, ranks.items, ranks.count);
    mf_group_publish(ctx, group, role, ranks.items, ranks.count);
    mf_free(ctx, ranks.items);
}

static mf_ranks ranks_in(mf_context *ctx, mf_json_value list)
{
    mf_ranks ranks = {0};
    for (mf_json_items it = mf_json_items_of(&list); mf_json_advance(&it);)
        *MF_PUSH(ctx, &ranks) = mf_json_to_decimal(it.value, 0);
    return ranks;
}

static mf_status read_groups(mf_context *ctx, const char *path)
{
    mf_json_value root;
    MF_TRY(mf_json_load(ctx, path, &root));
    const mf_json_value named = mf_json_get(root, "comm_group_parallel_info");
    for (mf_json_items it = mf_json_items_of(&named); mf_json_advance(&it);)
        publish_ranks(ctx, mf_json_to_text(ctx, mf_json_get(it.value, "group_name")),
                      mf_json_to_text(ctx, mf_json_get(it.value, "type")),
                      ranks_in(ctx, mf_json_get(it.value, "rank_set")));
    const mf_json_value collective = mf_json_get(root, "collective");
    for (mf_json_items it = mf_json_items_of(&collective); mf_json_advance(&it);)
        publish_ranks(ctx, NULL, NULL, ranks_in(ctx, it.value));
    /* Versions that name no groups list the stages under "p2p". */
    const mf_json_value p2p = mf_json_get(root, "p2p");
    for (mf_json_items it = mf_json_items_of(&p2p); mf_json_advance(&it);)
        publish_ranks(ctx, NULL, named.kind == MF_JSON_ABSENT ? MF_GROUP_IS_STAGE : "p2p",
                      ranks_in(ctx, it.value));
    return MF_OK;
}

typedef struct member {
    mf_capture_record record;
    mf_job_steps steps;
} member;

typedef struct cluster {
    mf_context *ctx;
    const char *path;
    mf_selection selection;
    mf_groups ranks, steps;
    MF_VECTOR(member) members;
} cluster;

static mf_status add_rank_row(cluster *self, const mf_step_table_row *row)
{
    mf_context *ctx = self->ctx;
    int64_t number = 0;
    if (!mf_parse_int(row->index, strlen(row->index), &number) || number < 0)
        return mf_fail(ctx, "%s: the Index \"%.40s\" is not a rank", self->path, row->index);
    const size_t step_count = self->steps.count;
    if (mf_groups_add(&self->steps, MF_KEY(number, row->times.step)) < step_count) {
        mf_hint(ctx, "keep one row for each rank and step");
        return mf_fail(ctx, "%s: duplicate rank %" PRId64 ": it has two rows for one step",
                       self->path, number);
    }
    const uint32_t place = mf_groups_add(&self->ranks, &number);
    if (place == self->members.count) {
        mf_capture_record made = mf_capture_record_create();
        made.rank_origin = mf_intern(ctx, "profile");
        made.hardware = mf_intern(ctx, "npu");
        made.rank = number;
        made.flags = MF_CAPTURE_NAMES_RANK | MF_CAPTURE_IS_SUMMARY;
        made.stage = row->pp_index;
        made.dp_index = row->dp_index;
        made.tp_index = row->tp_index;
        /* The CSV and the database of one folder say the same. */
        const bool is_standard =
            mf_list_contains(CSV_NAME "," DATABASE_NAME, mf_path_name(self->path));
        made.root =
            is_standard ? mf_capture_root(ctx, mf_path_folder(ctx, self->path)) : MF_NULL_STR;
        MF_PUSH(ctx, &self->members)->record = made;
    }
    mf_selection_offer(ctx, &self->selection, number, row->times.step);
    if (mf_selects_step(&self->selection, row->times.step))
        *MF_PUSH(ctx, &self->members.items[place].steps) = mf_job_step_of_row(&row->times);
    return MF_OK;
}

/* The ranks' own profiles, or a second copy of the table, would have their devices triaged twice.
 */
static bool speaks_for_job(const mf_context *ctx)
{
    const mf_source *own = ctx->source;
    for (size_t i = 0; i < ctx->source_count; i++) {
        const mf_source *other = ctx->sources[i];
        if (!mf_equal(other->label, own->label) || is_groups_file(other->path))
            continue;
        if (other->index < own->index || !mf_equal(other->format, own->format))
            return false;
    }
    return true;
}

static void publish_stored_times(const cluster *self, const member *of)
{
    const mf_selection *selection = &self->selection;
    if (selection->window.count || selection->mode || !mf_selects_rank(selection, of->record.rank))
        return;
    for (size_t i = 0; i < of->steps.count; i++) {
        const mf_job_step *record = &of->steps.items[i];
        mf_cell cells[MF_STEP_TIME_COUNT + 3] = {mf_cell_text(NULL), mf_cell_int(record->step)};
        for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
            cells[2 + time] = mf_cell_int(record->times_ns[time]);
        cells[2 + MF_STEP_TIME_COUNT] = mf_cell_int(of->record.rank);
        mf_table_append(self->ctx, mf_table_create(self->ctx, &mf_stored_step_times_table), cells,
                        MF_COUNT_OF(cells));
    }
}

static mf_status read_steps(mf_context *ctx, const char *path, bool *has_stages)
{
    mf_step_table rows;
    MF_TRY(mf_step_table_read(ctx, path, MF_CLUSTER_STEP_TABLE, &rows));
    cluster self = {ctx, path, mf_selection_get(ctx), mf_groups_create(ctx, 1),
                    mf_groups_create(ctx, 2)};
    for (const mf_step_table_row *row = rows.items; row < rows.items + rows.count; row++) {
        if (strcasecmp(row->type, "rank") == 0) {
            MF_TRY(add_rank_row(&self, row));
        } else if (strcasecmp(row->type, "stage") == 0) {
            publish_ranks(ctx, NULL, MF_GROUP_IS_STAGE, mf_ranks_in(ctx, row->index));
            *has_stages = true;
        } else {
            return mf_fail(ctx, "%s: the Type \"%.40s\" is neither rank nor stage", path,
                           row->type);
        }
    }
    if (self.members.count == 0) {
        mf_hint(ctx, "give the profiles of the ranks themselves");
        return mf_fail(ctx, "%s has no row of a rank", path);
    }
    const bool is_only_account = speaks_for_job(ctx);
    for (size_t i = 0; i < self.members.count; i++) {
        mf_capture_publish(ctx, self.members.items[i].record, &self.members.items[i].steps);
        if (is_only_account)
            publish_stored_times(&self, &self.members.items[i]);
    }
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    const char *path = ctx->source->path;
    const bool is_folder = mf_is_folder(path);
    const char *folder = is_folder ? path : mf_path_folder(ctx, path);
    if (is_groups_file(path)) {
        MF_TRY(read_groups(ctx, path));
    } else {
        const char *table = is_folder ? step_table_in(ctx, path) : path;
        const char *groups = mf_path_join(ctx, folder, GROUPS_NAME);
        bool has_stages = false;
        if (!table)
            return mf_fail(ctx, "%s holds neither " CSV_NAME " nor " DATABASE_NAME, path);
        MF_TRY(read_steps(ctx, table, &has_stages));
        if ((is_folder || !has_stages) && mf_is_file(groups))
            MF_TRY(read_groups(ctx, groups));
    }
    const mf_source_summary summary = mf_source_summary_create();
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component cluster_input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "cluster",
    .help = "Reads msprof-analyze's " CSV_NAME ", " DATABASE_NAME " and " GROUPS_NAME ".",
    .produces =
        MF_PRODUCES(&mf_sources_table, &mf_job_captures_table, &mf_job_steps_table,
                    &mf_job_groups_table, &mf_stored_step_times_table, &mf_selection_choices_table),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &cluster_input)
