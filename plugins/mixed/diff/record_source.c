/* Finds the runs in one path, and records each. */
#include "records.h"
#include "split.h"

#include <moeflow/sdk/general/json.h>
#include <string.h>

#define LOSS_RULES "data.source_failed,data.coarse_times"
/* Keys of a subject whose values mean nothing in another run. */
#define PASSING_KEYS "source,path,file,host,step,launch,tid,by_tid,pid,place"

static const char *lasting_subject(mf_context *ctx, const char *json)
{
    mf_buffer text = mf_buffer_create(ctx), subject = mf_buffer_create(ctx);
    mf_put(&text, json);
    mf_json_scanner scanner = mf_json_scan_buffer(&text);
    mf_json_value key, value;
    for (bool is_first = true; mf_json_next_key(&scanner, is_first, &key) == MF_JSON_OK &&
                               mf_json_next_value(&scanner, &value) == MF_JSON_OK;
         is_first = false) {
        mf_buffer name = mf_buffer_create(ctx);
        mf_json_put_text(&name, &key);
        if (mf_list_contains(PASSING_KEYS, mf_buffer_text(&name)))
            continue;
        mf_putf(&subject, "%s%s=", subject.size_bytes ? " " : "", mf_buffer_text(&name));
        mf_json_put_text(&subject, &value);
    }
    return mf_buffer_text(&subject);
}

/* Exposed communication has one rule as the verdict, and another beside a different verdict. */
static const char *lasting_rule(const char *rule)
{
    return mf_equal(rule, "device.exposed_communication") ? "device.communication_bound" : rule;
}

static const mf_table *findings_of(const results *from)
{
    return results_table(from, MF_FINDINGS_TABLE, "impact_us",
                         "rule,severity,subject,title,advice");
}

static void record_findings(const run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *findings = findings_of(run->from);
    mf_table *table = mf_table_create(ctx, &run_findings_table);
    for (size_t row = 0; findings && row < findings->row_count; row++) {
        const mf_str rule = mf_strs(ctx, findings, "rule")[row];
        const mf_str severity = mf_strs(ctx, findings, "severity")[row];
        if (mf_equal(mf_text(ctx, severity), "info") ||
            mf_list_contains(LOSS_RULES, mf_text(ctx, rule)))
            continue;
        const char *subject = mf_text(ctx, mf_strs(ctx, findings, "subject")[row]);
        MF_APPEND(ctx, table, mf_cell_int(run->number), mf_cell_str(rule),
                  mf_cell_text(lasting_rule(mf_text(ctx, rule))),
                  mf_cell_text(lasting_subject(ctx, subject)), mf_cell_str(severity),
                  mf_cell_str(mf_strs(ctx, findings, "title")[row]),
                  mf_cell_int(mf_ints(ctx, findings, "impact_us")[row]),
                  mf_cell_str(mf_strs(ctx, findings, "advice")[row]));
    }
}

static void pass_on_warnings(const results *from, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        mf_warn(from->ctx, "%s", from->analysis.warnings[i]);
}

/* What an analysis could not use is left out of the comparison too. */
static void pass_on_losses(const results *from)
{
    mf_context *ctx = from->ctx;
    const mf_table *findings = findings_of(from);
    for (uint32_t row = 0; findings && row < findings->row_count; row++) {
        if (mf_list_contains(LOSS_RULES, mf_text(ctx, mf_strs(ctx, findings, "rule")[row])))
            mf_table_copy_rows(ctx, mf_table_create(ctx, &mf_findings_table), findings, &row, 1);
    }
}

static int64_t stated_world_size(const results *from)
{
    const mf_table *workers = results_table(from, "workers", "stated_world_size", NULL);
    int64_t size = MF_NULL_INT;
    for (size_t row = 0; workers && row < workers->row_count; row++)
        size = MF_MAX(size, mf_ints(from->ctx, workers, "stated_world_size")[row]);
    return size;
}

static mf_status record_run(const results *from, const char *path)
{
    mf_context *ctx = from->ctx;
    static const struct {
        bool (*record)(run_record *);
        bool is_also_a_further_view;
    } VIEWS[] = {{record_device},
                 {record_phases},
                 {record_step_times},
                 {record_kernel_export, true},
                 {record_communication},
                 {record_scheduler},
                 {record_kernel_totals, true}};
    mf_table *runs = mf_table_create(ctx, &runs_table);
    const size_t first_view = runs->row_count;
    for (size_t i = 0; i < MF_COUNT_OF(VIEWS); i++) {
        run_record run = {.from = from, .number = (int64_t)runs->row_count};
        if ((runs->row_count > first_view && !VIEWS[i].is_also_a_further_view) ||
            !VIEWS[i].record(&run))
            continue;
        if (runs->row_count == first_view)
            record_findings(&run);
        MF_APPEND(ctx, runs, mf_cell_int(run.number), mf_cell_text(path), mf_cell_text(run.kind),
                  mf_cell_text(run.title ? run.title : run.kind), mf_cell_count(first_view),
                  mf_cell_text(run.basis), mf_cell_int(run.per), mf_cell_text(run.table),
                  mf_cell_count(run.rank_count), mf_cell_int(run.tasks_per_unit),
                  mf_cell_text(run.device), mf_cell_int(stated_world_size(from)),
                  mf_cell_int(run.has_ledger));
    }
    if (runs->row_count > first_view)
        return MF_OK;
    mf_hint(ctx, "compare profiles, or the folders that analyze, ranks, kernels or host wrote");
    return mf_fail(ctx, "%s holds no times that can be compared", from->path);
}

/* The tables show U+FFFD for the bytes of a path that are not UTF-8. */
static bool can_open_again(const mf_texts *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (strstr(paths->items[i], "\xEF\xBF\xBD"))
            return false;
    }
    return true;
}

/* The steps that saw several runs as one job warned of repeated ranks, so only the warnings of each
 * run alone count. The findings of a stored result cannot be split: each of its runs gets them all.
 */
static mf_status record_runs(const results *all, bool is_stored)
{
    mf_context *ctx = all->ctx;
    const run_split split = split_into_runs(all);
    const bool is_one_run = split.paths.count < 2;
    pass_on_warnings(all, 0,
                     is_one_run ? all->analysis.warning_count : all->analysis.host_warning_count);
    pass_on_losses(all);
    if (is_one_run)
        return record_run(all, all->path);
    for (uint32_t run = 0; run < split.paths.count; run++) {
        const mf_texts *paths = &split.paths.items[run];
        results one;
        if (is_stored || !can_open_again(paths))
            one = results_of_run(all, &split.sources, split.run_of_source, run);
        else
            MF_TRY(results_analyze(ctx, paths, &one));
        pass_on_warnings(&one, one.analysis.host_warning_count, one.analysis.warning_count);
        MF_TRY(record_run(&one, paths->items[0]));
    }
    return MF_OK;
}

static mf_status record_stored(mf_context *ctx, const char *path)
{
    const mf_node *flags = mf_option_node(ctx, "flags");
    const mf_texts filters = mf_split(ctx, "steps,window,rank,only", ',');
    for (size_t i = 0; i < filters.count; i++) {
        if (!mf_node_get(flags, filters.items[i]))
            continue;
        mf_hint(ctx, "give --%s to analyze when making the folder, or name the profile here",
                filters.items[i]);
        return mf_fail(ctx, "--%s cannot narrow the stored results in %s", filters.items[i], path);
    }
    results stored;
    MF_TRY(results_read(ctx, path, &stored));
    return record_runs(&stored, true);
}

/* The result folders in a folder, and whether it holds anything else. */
static mf_texts find_result_folders(mf_context *ctx, const char *folder, bool *has_more)
{
    mf_texts names = {0}, found = {0};
    mf_list_folder(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (mf_is_file(mf_path_join(ctx, path, MF_TABLE_FILE)))
            *MF_PUSH(ctx, &found) = path;
    }
    *has_more = found.count < names.count;
    return found;
}

mf_status record_source(mf_context *ctx)
{
    const char *path = ctx->source->path;
    if (mf_equal(ctx->source->format, MF_RESULT_INPUT))
        return record_stored(ctx, path);
    bool has_more = false;
    const mf_texts folders = find_result_folders(ctx, path, &has_more);
    if (folders.count == 0 || has_more) {
        results analyzed;
        const mf_status status = results_analyze(ctx, &(mf_texts){&path, 1, 1}, &analyzed);
        if (status == MF_OK)
            return record_runs(&analyzed, false);
        if (folders.count == 0)
            return status;
        mf_recover(ctx);
    }
    for (size_t i = 0; i < folders.count; i++)
        MF_TRY(record_stored(ctx, folders.items[i]));
    return MF_OK;
}
