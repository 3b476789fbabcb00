#include "scale/roster.h"

#include "host/copies.h"
#include "host/identity.h"
#include "host/string_pool.h"
#include "host/yaml_load.h"
#include "run/discover.h"
#include <moeflow/sdk.h>

enum { PATH, LABEL, INPUT_STEP, PATH_INDEX, SIZE, CONTENT, OWNER, IS_PACKED };

static const mf_table_decl roster_table = {
    .name = ".roster",
    .columns = MF_COLUMNS(MF_STR_COLUMN("path", ""), MF_STR_COLUMN("label", ""),
                          MF_INT_COLUMN("input_step", "", ""), MF_INT_COLUMN("path_index", "", ""),
                          MF_INT_COLUMN("size_bytes", "", ""), MF_INT_COLUMN("content", "", ""),
                          MF_INT_COLUMN("owner", "", ""), MF_INT_COLUMN("is_packed", "", "")),
};

uint64_t roster_pipeline_digest(const run *self)
{
    uint64_t digest = digest_text(self->ctx->language, yaml_parsed_digest());
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const step *listed = &self->pipeline->steps.items[i];
        digest = value_digest(&listed->options, digest_text(listed->component->name, digest));
        if (listed->phase == PHASE_SOURCE || self->pipeline->resources.uses_mpi)
            digest = digest_text(listed->plugin_version, digest);
    }
    return digest;
}

uint64_t roster_sources_digest(const roster *entries, uint64_t seed)
{
    uint64_t digest = seed;
    for (size_t i = 0; i < entries->count; i++) {
        const roster_entry *listed = &entries->items[i];
        digest = digest_text(listed->path, digest_text(listed->label, digest));
        digest = digest_number(listed->input_step, digest);
    }
    return digest;
}

roster roster_of_run(const run *self)
{
    roster entries = {0};
    for (size_t i = 0; i < self->sources.count; i++) {
        const source *listed = &self->sources.items[i];
        const char *path = copy_origin(listed->info.path);
        *MF_PUSH(self->ctx, &entries) = (roster_entry){.path = path,
                                                       .label = listed->info.label,
                                                       .input_step = listed->input_step,
                                                       .path_index = listed->path_index,
                                                       .is_packed = path != listed->info.path};
    }
    return entries;
}

mf_status roster_adopt(run *self, const roster *entries)
{
    self->sources.count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const roster_entry *entry = &entries->items[i];
        if (entry->input_step >= self->pipeline->steps.count ||
            self->pipeline->steps.items[entry->input_step].component->kind != MF_INPUT)
            return mf_fail(self->ctx, "the list of sources does not fit the pipeline");
        discover_add_source(self, entry->path, entry->label, entry->input_step, entry->path_index);
        self->sources.items[i].is_packed = entry->is_packed;
    }
    run_announce_sources(self);
    return MF_OK;
}

void roster_store(mf_context *ctx, const roster *entries, store *tables)
{
    mf_table *table = table_create(&roster_table);
    store_add(tables, table);
    for (size_t i = 0; i < entries->count; i++) {
        const roster_entry *entry = &entries->items[i];
        MF_APPEND(ctx, table, mf_cell_text(entry->path), mf_cell_text(entry->label),
                  mf_cell_count(entry->input_step), mf_cell_count(entry->path_index),
                  mf_cell_count(entry->stamp.size_bytes),
                  mf_cell_int((int64_t)entry->stamp.content), mf_cell_count(entry->owner),
                  mf_cell_int(entry->is_packed));
    }
}

roster roster_take(mf_context *ctx, store *tables)
{
    roster entries = {0};
    mf_table *table = store_take(tables, roster_table.name);
    /* Version 1.0 read no archives. */
    if (table && table->column_count == IS_PACKED)
        table_add_column(table, &roster_table.columns[IS_PACKED]);
    const size_t row_count =
        table && table_has_columns(table, &roster_table) ? table->row_count : 0;
    for (size_t row = 0; row < row_count; row++) {
        const mf_column *columns = table->columns;
        *MF_PUSH(ctx, &entries) =
            (roster_entry){.path = mf_text(ctx, columns[PATH].strs[row]),
                           .label = string_text(columns[LABEL].strs[row]),
                           .input_step = (size_t)columns[INPUT_STEP].ints[row],
                           .path_index = (size_t)columns[PATH_INDEX].ints[row],
                           .stamp = {.size_bytes = (uint64_t)columns[SIZE].ints[row],
                                     .content = (uint64_t)columns[CONTENT].ints[row]},
                           .owner = (size_t)columns[OWNER].ints[row],
                           .is_packed = columns[IS_PACKED].ints[row] == 1};
    }
    table_destroy(table);
    return entries;
}
