#include "scale/shard_folder.h"

#include "host/own_files.h"
#include "run/partial.h"
#include "scale/notes.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <string.h>
#include <sys/stat.h>

/* Version 1.0 wrote no number. */
#define PLAN_FORMAT 1

const char *shard_folder_path(mf_context *ctx, const char *output_dir)
{
    return mf_path_join(ctx, output_dir, PARTIALS_FOLDER);
}

static const char *plan_path(mf_context *ctx, const char *output_dir)
{
    return mf_path_join(ctx, shard_folder_path(ctx, output_dir), PLAN_FILE);
}

const char *shard_partial_path(const run *self, const source *of_source)
{
    return mf_format(self->ctx, "%s/source-%zu.partial",
                     shard_folder_path(self->ctx, self->pipeline->output_dir),
                     of_source->info.index);
}

/* Other shards and `reduce` see the file whole or not at all. */
static mf_status save_whole(mf_context *ctx, store *tables, const char *path)
{
    const char *temporary = staging_temporary(ctx, call_of(ctx)->staging, path, 0);
    if (temporary)
        MF_TRY(parcel_save(ctx, tables, temporary));
    if (temporary && rename(temporary, path) == 0)
        return MF_OK;
    const char *reason = mf_errno_text(ctx, errno);
    mf_hint(ctx, "give every shard one --output-dir that they can all write to");
    return mf_fail(ctx, "cannot write %s: %s", path, reason);
}

mf_status shard_folder_check(mf_context *ctx, const char *output_dir)
{
    const char *folder = shard_folder_path(ctx, output_dir);
    const char *plan = plan_path(ctx, output_dir);
    struct stat status;
    if (lstat(folder, &status) == 0 && S_ISLNK(status.st_mode)) {
        mf_hint(ctx, "remove the link, or choose another --output-dir");
        return mf_fail(ctx, "%s is a symbolic link, and nothing is written through one", folder);
    }
    if (lstat(plan, &status) != 0 || status.st_size == 0 || partial_is_at(plan))
        return MF_OK;
    mf_hint(ctx, "remove it, or choose another --output-dir");
    return mf_fail(ctx, "%s is in the way, and moeflow did not write it", plan);
}

mf_status shard_plan_save(const run *self, const shard_plan *plan)
{
    mf_context *ctx = self->ctx;
    const mf_bytes text = plan->command.text;
    store tables = {0};
    store_add(&tables, journal_create());
    notes_add(ctx, &tables, "version", plan->version);
    notes_add_number(ctx, &tables, "format", PLAN_FORMAT);
    notes_add(ctx, &tables, "working_dir", plan->working_dir);
    notes_add(ctx, &tables, "command", plan->command.command);
    notes_add(ctx, &tables, "pipeline_path", plan->command.path);
    /* A file in UTF-16 is no text for a table, so `reduce` reads it again. */
    notes_add(ctx, &tables, "pipeline", memchr(text.data, '\0', text.size) ? "" : text.data);
    for (size_t i = 0; i < plan->command.arguments.count; i++)
        notes_add(ctx, &tables, "argument", plan->command.arguments.items[i]);
    for (size_t i = 0; i < plan->warnings.count; i++)
        notes_add(ctx, &tables, "warning", plan->warnings.items[i]);
    notes_add_number(ctx, &tables, "pipeline_digest", plan->pipeline_digest);
    notes_add_number(ctx, &tables, "shard_count", plan->shard_count);
    roster_store(ctx, &plan->sources, &tables);
    const mf_status status = save_whole(ctx, &tables, plan_path(ctx, self->pipeline->output_dir));
    store_release(&tables);
    return status;
}

mf_status shard_plan_load(mf_context *ctx, const char *output_dir, shard_plan *plan)
{
    const char *path = plan_path(ctx, output_dir);
    if (!mf_is_file(path)) {
        mf_hint(ctx, "name the --output-dir of the runs with --shard I/N");
        return mf_fail(ctx, "no shard has run in %s: there is no %s", output_dir, path);
    }
    store tables = {0};
    const mf_status status = partial_load(ctx, path, &tables);
    const char *text = notes_text(ctx, &tables, "pipeline");
    *plan = (shard_plan){.version = notes_text(ctx, &tables, "version"),
                         .working_dir = notes_text(ctx, &tables, "working_dir"),
                         .command = {.command = notes_text(ctx, &tables, "command"),
                                     .path = notes_text(ctx, &tables, "pipeline_path"),
                                     .text = {text[0] ? text : NULL, strlen(text)},
                                     .arguments = notes_all(ctx, &tables, "argument")},
                         .text_then = text,
                         .pipeline_digest = notes_number(ctx, &tables, "pipeline_digest"),
                         .shard_count = notes_number(ctx, &tables, "shard_count"),
                         .sources = roster_take(ctx, &tables),
                         .warnings = notes_all(ctx, &tables, "warning")};
    plan->is_of_earlier_version = notes_number(ctx, &tables, "format") < PLAN_FORMAT ||
                                  mf_compare_natural(plan->version, MOEFLOW_VERSION) < 0;
    store_release(&tables);
    if (status == MF_OK && plan->shard_count > 0)
        return MF_OK;
    mf_hint(ctx, "run any one shard again, which writes it anew");
    return status == MF_OK ? mf_fail(ctx, "%s is damaged: it is not a plan", path) : status;
}

mf_status shard_partial_save(const run *self, const source *of_source, uint64_t run_digest,
                             const source_stamp *stamp, store *partial)
{
    notes_add_number(self->ctx, partial, "run", run_digest);
    notes_add_number(self->ctx, partial, "source", of_source->info.index);
    notes_add_number(self->ctx, partial, "stamp", stamp_digest(stamp));
    return save_whole(self->ctx, partial, shard_partial_path(self, of_source));
}

/* The run indexes its steps and sources with these numbers. */
static bool fits_run(const run *self, const source *of_source, size_t step_count,
                     const mf_table *journal)
{
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (entry.source != (int64_t)of_source->info.index ||
            (entry.kind == ENTRY_RAN && (uint64_t)entry.step >= step_count) ||
            (entry.kind == ENTRY_REVISIT && (uint64_t)entry.value >= self->sources.count) ||
            (entry.kind == ENTRY_FILE && entry.value & MF_FILE_PART && !entry.detail))
            return false;
    }
    return true;
}

mf_status shard_partial_load(const run *self, const source *of_source, uint64_t run_digest,
                             size_t step_count, const source_stamp *stamp, parcel_use use,
                             store *partial)
{
    mf_context *ctx = self->ctx;
    MF_TRY(parcel_load(ctx, shard_partial_path(self, of_source), use, partial));
    if (notes_number(ctx, partial, "run") != run_digest)
        return mf_fail(ctx, "it is stale: made with other flags, profiles or sources");
    if (notes_number(ctx, partial, "source") != of_source->info.index)
        return mf_fail(ctx, "it is stale: made for another source");
    if (stamp && notes_number(ctx, partial, "stamp") != stamp_digest(stamp))
        return mf_fail(ctx, "it is stale: the source has changed since");
    if (!fits_run(self, of_source, step_count, store_find(partial, JOURNAL_TABLE)))
        return mf_fail(ctx, "it is damaged: its journal does not fit the run");
    notes_remove(partial);
    return MF_OK;
}
