#include "run/record.h"

#include "host/copies.h"
#include "host/declarations.h"
#include "host/own_files.h"
#include "host/panic.h"
#include "run/commit.h"
#include "run/outcome.h"
#include <json-c/json.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <string.h>

#define RESULT_FORMAT_VERSION 1

static json_object *json_text(mf_context *ctx, const char *text)
{
    if (!text)
        return NULL;
    mf_buffer valid = mf_buffer_create(ctx);
    mf_put_valid_utf8(&valid, text, strlen(text));
    json_object *value = json_object_new_string(mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    return value;
}

static json_object *add(json_object *object, const char *key, json_object *value)
{
    if (json_object_object_add(object, key, value) != 0)
        panic(OUT_OF_MEMORY);
    return value;
}

static json_object *append(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) != 0)
        panic(OUT_OF_MEMORY);
    return value;
}

static bool is_in_output_folder(const journal_entry *entry)
{
    return is_output_file(entry) && !(entry->value & MF_FILE_AT_PATH);
}

static const char *profile_names(const run *self)
{
    const mf_table *profiles = store_find(&self->cross, MF_PROFILE_TABLE);
    const mf_str *names = mf_find_strs(profiles, "name");
    mf_buffer joined = mf_buffer_create(self->ctx);
    for (size_t row = 0; names && row < profiles->row_count; row++) {
        if (!mf_list_contains(mf_buffer_text(&joined), mf_text(self->ctx, names[row])))
            mf_put_list_item(&joined, mf_text(self->ctx, names[row]));
    }
    return joined.size_bytes > 0 ? mf_buffer_text(&joined) : NULL;
}

static void add_sources(const run *self, json_object *record)
{
    json_object *sources = add(record, "sources", json_object_new_array());
    for (size_t i = 0; i < self->sources.count; i++) {
        const source *read = &self->sources.items[i];
        json_object *entry = append(sources, json_object_new_object());
        add(entry, "path", json_text(self->ctx, copy_origin(read->info.path)));
        add(entry, "format", json_text(self->ctx, read->info.format));
        if (read->info.label)
            add(entry, "label", json_text(self->ctx, read->info.label));
        add(entry, "status", json_text(self->ctx, read->has_failed ? "failed" : "read"));
    }
}

static void add_files_and_warnings(const run *self, json_object *record)
{
    mf_context *ctx = self->ctx;
    json_object *files = add(record, "files", json_object_new_array());
    json_object *elsewhere = add(record, "files_elsewhere", json_object_new_array());
    json_object *warnings = add(record, "warnings", json_object_new_array());
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_WARNING)
            append(warnings, json_text(ctx, entry.text));
        else if (is_output_file(&entry) &&
                 !(is_in_output_folder(&entry) && mf_equal(entry.text, RECORD_FILE)))
            append(is_in_output_folder(&entry) ? files : elsewhere, json_text(ctx, entry.text));
    }
    if (json_object_array_length(files) > 0)
        append(files, json_text(ctx, RECORD_FILE));
}

static void add_analyzers(const run *self, json_object *record)
{
    json_object *analyzers = add(record, "analyzers", json_object_new_array());
    const analyzer_outcomes outcomes = outcome_of_analyzers(self);
    for (size_t i = 0; i < outcomes.count; i++) {
        const analyzer_outcome *outcome = &outcomes.items[i];
        json_object *entry = append(analyzers, json_object_new_object());
        add(entry, "name", json_text(self->ctx, outcome->name));
        add(entry, "status", json_text(self->ctx, outcome->has_run ? "ran" : "skipped"));
        add(entry, "reason", json_text(self->ctx, outcome->reason));
        add(entry, "skipped_sources",
            json_object_new_int64((int64_t)outcome->skipped_source_count));
    }
}

static void add_findings(const run *self, json_object *record, size_t finding_count)
{
    const mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    json_object *array = add(record, "findings", json_object_new_array());
    for (size_t row = 0; findings && row < MF_MIN(findings->row_count, finding_count); row++) {
        mf_buffer text = mf_buffer_create(self->ctx);
        mf_put_finding_json(&text, findings, row);
        append(array, json_tokener_parse(mf_buffer_text(&text)));
    }
}

const char *record_text(const run *self, size_t finding_count)
{
    mf_context *ctx = self->ctx;
    json_object *record = json_object_new_object();
    add(record, "version", json_text(ctx, MOEFLOW_VERSION));
    add(record, "result_format", json_object_new_int(RESULT_FORMAT_VERSION));
    add(record, "command", json_text(ctx, self->pipeline->command));
    json_object *arguments = add(record, "arguments", json_object_new_array());
    for (size_t i = 0; i < self->pipeline->arguments.count; i++)
        append(arguments, json_text(ctx, self->pipeline->arguments.items[i]));
    add(record, "profile", json_text(ctx, profile_names(self)));
    add(record, "output_dir", json_text(ctx, self->pipeline->output_dir));
    add(record, "exit_code", json_object_new_int((int)outcome_exit_code(self)));
    add_sources(self, record);
    add_files_and_warnings(self, record);
    add_analyzers(self, record);
    json_object *fingerprints = add(record, "fingerprints", json_object_new_object());
    for (size_t i = 0; i < self->fingerprints.count; i++)
        add(fingerprints, self->fingerprints.items[i].name,
            json_text(ctx, self->fingerprints.items[i].text));
    if (finding_count > 0)
        add_findings(self, record, finding_count);
    const char *text = json_object_to_json_string_ext(
        record, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        panic(OUT_OF_MEMORY);
    text = mf_format(ctx, "%s\n", text);
    json_object_put(record);
    return text;
}

/* An emitter's tables describe the files of this run, and would be wrong in a later one. */
static bool is_emitters(const run *self, const mf_table *table)
{
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const mf_component *component = self->pipeline->steps.items[i].component;
        if (component->kind == MF_EMITTER && component_product(component, table->name) &&
            !mf_equal(table->name, MF_FINDINGS_TABLE))
            return true;
    }
    return false;
}

mf_status record_stage_tables(run *self)
{
    MF_VECTOR(const mf_table *) stored = {0};
    for (size_t i = 0; i < self->cross.count; i++) {
        if (!is_emitters(self, self->cross.tables[i]))
            *MF_PUSH(self->ctx, &stored) = self->cross.tables[i];
    }
    mf_buffer file = mf_buffer_open(self->ctx, MF_TABLE_FILE, 0);
    mf_put_table_file(&file, stored.items, stored.count);
    mf_buffer_close(&file);
    return call_close_files(call_of(self->ctx), MF_OK);
}

bool record_is_due(const run *self)
{
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (is_in_output_folder(&entry))
            return true;
    }
    return false;
}

mf_status record_stage(run *self)
{
    mf_context *ctx = self->ctx;
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (is_in_output_folder(&entry) && entry.detail)
            *MF_PUSH(ctx, &self->fingerprints) =
                (file_fingerprint){entry.text, fingerprint_of_file(ctx, entry.detail)};
    }
    file_fingerprint *own = MF_PUSH(ctx, &self->fingerprints);
    *own = (file_fingerprint){RECORD_FILE, BLANK_FINGERPRINT};
    own->text = fingerprint_of_record(ctx, record_text(self, 0));
    mf_buffer file = mf_buffer_open(ctx, RECORD_FILE, 0);
    mf_put(&file, record_text(self, 0));
    mf_buffer_close(&file);
    return call_close_files(call_of(ctx), MF_OK);
}
