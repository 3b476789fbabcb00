#include "host/host_functions.h"

#include "host/call.h"
#include "host/catalog.h"
#include "host/copies.h"
#include "host/declarations.h"
#include "host/own_files.h"
#include "host/panic.h"
#include "host/string_pool.h"
#include "host/yaml_load.h"
#include "run/nested.h"
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/runs.h>
#include <moeflow/sdk/general/node.h>
#include <string.h>

static const char *scratch_path(mf_context *ctx)
{
    return staging_scratch_path(ctx, call_of(ctx)->staging);
}

static const void *extension(mf_context *ctx, const char *id)
{
    static const mf_files_extension files = {copy_origin, string_intern, own_files_find,
                                             scratch_path};
    static const mf_runs_extension runs = {table_fill_rows};
    (void)ctx;
    if (mf_equal(id, MF_RUNS_EXTENSION))
        return &runs;
    if (mf_equal(id, MF_EXTENSION_NESTED_RUN))
        return &nested_run_functions;
    return mf_equal(id, MF_FILES_EXTENSION) ? &files : NULL;
}

static void *resize(mf_context *ctx, void *block, size_t count, size_t item_size_bytes)
{
    return memory_resize(&call_of(ctx)->memory, block, count, item_size_bytes);
}

static void release(mf_context *ctx, void *block)
{
    memory_release(&call_of(ctx)->memory, block);
}

static bool is_utf8(const char *text, size_t size_bytes)
{
    unsigned char all_bits = 0;
    for (size_t at = 0; at < size_bytes; at++)
        all_bits |= (unsigned char)text[at];
    for (size_t at = 0, char_bytes = 0; all_bits >= 0x80 && at < size_bytes; at += char_bytes) {
        char_bytes = mf_utf8_char_size(text + at, size_bytes - at);
        if (char_bytes == 0)
            return false;
    }
    return true;
}

/* Every result is made from interned text, so this is where a path becomes fit to show. */
static mf_str intern(mf_context *ctx, const char *text, size_t size_bytes)
{
    const call *self = call_of(ctx);
    if ((!self->component && !self->writes_results) ||
        (is_utf8(text, size_bytes) && !copy_is_named_in(text, size_bytes)))
        return string_intern_bytes(text, size_bytes);
    char *shown = copy_hide_in(ctx, text, size_bytes);
    mf_buffer valid = mf_buffer_create(ctx);
    mf_put_valid_utf8(&valid, shown, strlen(shown));
    const mf_str id = string_intern(mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    mf_free(ctx, shown);
    return id;
}

static const char *text_of(mf_context *ctx, mf_str id)
{
    (void)ctx;
    return string_text(id);
}

static size_t count_strings(mf_context *ctx)
{
    (void)ctx;
    return string_count();
}

static void message(mf_context *ctx, mf_message_kind kind, const char *text)
{
    call *self = call_of(ctx);
    if (text && copy_is_named_in(text, strlen(text)))
        text = copy_hide_in(ctx, text, strlen(text));
    if (kind == MF_MESSAGE_WARNING || kind == MF_MESSAGE_NOTE) {
        const entry_kind entry = kind == MF_MESSAGE_NOTE ? ENTRY_NOTE : ENTRY_WARNING;
        call_record(self, (journal_entry){.kind = entry, .text = text});
        return;
    }
    pthread_mutex_lock(&self->message_lock);
    if (kind == MF_MESSAGE_CAUSE) {
        *MF_PUSH(ctx, &self->causes) = mf_format(ctx, "%s", text);
    } else if (kind == MF_MESSAGE_HINT && !self->hint) {
        self->hint = mf_format(ctx, "%s", text);
    } else if (kind == MF_MESSAGE_RESET) {
        self->causes.count = 0;
        self->hint = NULL;
    }
    pthread_mutex_unlock(&self->message_lock);
}

static void end_process(mf_context *ctx, const char *text)
{
    (void)ctx;
    panic(text);
}

static const char *translate(mf_context *ctx, const char *english)
{
    (void)ctx;
    return catalog_translate(english);
}

static const mf_node *option(mf_context *ctx, const char *name)
{
    const call *self = call_of(ctx);
    if (self->component && !component_option(self->component, name))
        mf_panic(ctx, "option \"%s\" is read but not declared", name);
    return mf_node_get(self->options, name);
}

static const mf_table *table_find(mf_context *ctx, const char *name)
{
    const call *self = call_of(ctx);
    const bool is_open = !self->component || component_need(self->component, name) ||
                         component_need(self->component, EVERY_TABLE);
    return is_open ? call_see_table(self, name) : store_find(self->view.setup, name);
}

static const mf_table *table_at(mf_context *ctx, size_t index)
{
    const call *self = call_of(ctx);
    const store *tables = self->view.stage;
    if (self->component && !component_need(self->component, EVERY_TABLE))
        return NULL;
    return index < tables->count ? tables->tables[index] : NULL;
}

/* What an author writes in `produces` for a table that an SDK function makes. */
static const char *declaration_of(const char *table)
{
    if (mf_starts_with(table, "report_"))
        return "MF_REPORT_TABLES, or a draft table's declaration,";
    return mf_equal(table, MF_FINDINGS_TABLE) ? "&mf_findings_table" : "its declaration";
}

static mf_table *create_table(mf_context *ctx, const mf_table_decl *decl)
{
    call *self = call_of(ctx);
    mf_table *table = store_find(&self->drafts, decl->name);
    if (table)
        return table;
    if (!self->may_create_any_table && !component_product(self->component, decl->name) &&
        !component_product(self->component, EVERY_TABLE))
        panic_with_hint(
            mf_format(ctx, "table \"%s\" is created but not listed in `produces`", decl->name),
            mf_format(ctx, "add %s to the component's MF_PRODUCES", declaration_of(decl->name)));
    table = table_create(decl);
    store_add(&self->drafts, table);
    const mf_table *base = store_find(self->view.stage, decl->name);
    if (decl->flags & MF_TABLE_EXTENDS && base)
        table_resize(table, base->row_count);
    return table;
}

static size_t add_column(mf_context *ctx, mf_table *table, const mf_column_decl *decl)
{
    (void)ctx;
    return table_add_column(table, decl);
}

static void resize_table(mf_context *ctx, mf_table *table, size_t row_count)
{
    (void)ctx;
    table_resize(table, row_count);
}

static mf_file *file_open(mf_context *ctx, const mf_file_spec *spec)
{
    call *self = call_of(ctx);
    if (!self->staging)
        mf_panic(ctx, "a file is opened outside `run`");
    mf_file *file = staged_file_open(ctx, self->staging, spec);
    *MF_PUSH(ctx, &self->files) = file;
    return file;
}

static mf_status file_write(mf_context *ctx, mf_file *file, const void *data, size_t size_bytes)
{
    (void)ctx;
    return staged_file_write(file, data, size_bytes) ? MF_OK : MF_FAILED;
}

static void revisit(mf_context *ctx, size_t source_index)
{
    if (source_index >= ctx->source_count)
        mf_panic(ctx, "a revisit names source %zu of %zu", source_index, ctx->source_count);
    call_record(call_of(ctx),
                (journal_entry){.kind = ENTRY_REVISIT, .value = (int64_t)source_index});
}

const mf_host host_functions = {
    .struct_size = sizeof(mf_host),
    .version = MOEFLOW_VERSION,
    .extension = extension,
    .resize = resize,
    .release = release,
    .intern = intern,
    .text = text_of,
    .string_count = count_strings,
    .message = message,
    .panic = end_process,
    .translate = translate,
    .option = option,
    .yaml_load = yaml_load,
    .table_find = table_find,
    .table_at = table_at,
    .table_create = create_table,
    .table_add_column = add_column,
    .table_resize = resize_table,
    .file_open = file_open,
    .file_write = file_write,
    .revisit = revisit,
};
