#include "targets.h"

#include "session.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define READ_ONLY(input)                                                                           \
    "params: {paths: {type: paths, positional: true}}\n"                                           \
    "input: {use: " input ", path: '${paths}'}\n"
#define REPORTED(command) "extends: " command "\nemitters: [csv, json, markdown, html]\n"
#define GRAPH "analyzers: [wait-graph]"
#define EXPERTS                                                                                    \
    "extends: experts\nanalyzers: [{use: placement, ranks: 2, required: true}]\nemitters: [csv]"

typedef struct target {
    const char *name;
    bool (*run)(mf_context *ctx, mf_bytes input);
    const char *file; /* the name under which the input is saved */
    const char *pipeline;
    const char *flag;   /* that takes the input; NULL when it is the source */
    const char *sample; /* the source when it is not */
} target;

static struct {
    const target *target;
    call *own_call;
    const char *folder, *path;
    mf_texts arguments;
    session session;
} chosen;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "fuzz: %s\n", what);
    abort();
}

static void save(const char *path, mf_bytes input)
{
    FILE *file = fopen(path, "wbe");
    require(file && fwrite(input.data, 1, input.size, file) == input.size && fclose(file) == 0,
            "cannot write the input");
}

static bool open_session(const char *pipeline_text)
{
    return session_open(&chosen.session, chosen.folder, pipeline_text, &chosen.arguments);
}

static bool run_on_source(mf_context *ctx, mf_bytes input)
{
    (void)ctx;
    save(chosen.path, input);
    return session_run(&chosen.session);
}

/* Whatever the scanner accepts, it must be able to write again as JSON that it finds clean. */
static mf_status check_event(void *user, const mf_trace_event *event)
{
    mf_buffer *copy = user;
    for (size_t i = 0; i < event->member_count; i++) {
        copy->size_bytes = 0;
        mf_json_put_value(copy, &event->members[i].value);
        mf_put_char(copy, ' ');
        mf_json_scanner scanner = mf_json_scan_buffer(copy);
        mf_json_value value;
        require(mf_json_next_value(&scanner, &value) == MF_JSON_OK && scanner.damage == 0,
                "a repaired value is not valid JSON");
    }
    return MF_OK;
}

static bool run_on_trace(mf_context *ctx, mf_bytes input)
{
    const bool is_read = run_on_source(ctx, input);
    mf_buffer copy = mf_buffer_create(ctx);
    const mf_trace_visitor visitor = {.user = &copy, .event = check_event};
    const bool is_scanned = mf_trace_scan(ctx, chosen.path, &visitor) == MF_OK;
    require(is_scanned || !is_read, "a trace that was read cannot be scanned");
    return is_read;
}

/* The lines of the input are the cells of one kernel. */
static bool run_on_shapes(mf_context *ctx, mf_bytes input)
{
    enum { CELL_COUNT = 7 };
    mf_buffer csv = mf_buffer_create(ctx);
    mf_put(&csv, "Name,Accelerator Core,Start Time(us),Duration(us),Type,Input Shapes,"
                 "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats\n"
                 "kernel,AI_CORE,10,250,\"");
    size_t cell = 1;
    for (size_t i = 0; i < input.size; i++) {
        if (input.data[i] == '\n' && cell++ == CELL_COUNT)
            break;
        if (input.data[i] == '\n' || input.data[i] == '"')
            mf_put(&csv, input.data[i] == '"' ? "\"\"" : "\",\"");
        else
            mf_put_char(&csv, input.data[i]);
    }
    for (; cell < CELL_COUNT; cell++)
        mf_put(&csv, "\",\"");
    mf_put(&csv, "\"\n");
    return run_on_source(ctx, (mf_bytes){csv.data, csv.size_bytes});
}

static size_t field_at(const char *record, size_t offset, size_t size_bytes)
{
    uint32_t value = 0;
    memcpy(&value, record + offset, size_bytes);
    return value;
}

/* Makes the checksums in a zip's directory fit, or no change to a member would get past them. */
static void mend_checksums(char *zip, size_t size_bytes)
{
    enum { CHECKSUM = 16, PACKED_SIZE = 20, MEMBER_OFFSET = 42, ENTRY_BYTES = 46 };
    enum { NAME_SIZE = 26, EXTRA_SIZE = 28, MEMBER_HEADER_BYTES = 30 };
    for (char *entry = zip; (size_t)(entry - zip) + ENTRY_BYTES <= size_bytes; entry++) {
        if (memcmp(entry, "PK\1\2", 4) != 0)
            continue;
        const size_t header = field_at(entry, MEMBER_OFFSET, 4);
        if (header + MEMBER_HEADER_BYTES > size_bytes)
            continue;
        const size_t start = header + MEMBER_HEADER_BYTES + field_at(zip + header, NAME_SIZE, 2) +
                             field_at(zip + header, EXTRA_SIZE, 2);
        const size_t member_bytes = field_at(entry, PACKED_SIZE, 4);
        if (start + member_bytes > size_bytes)
            continue;
        const uint32_t checksum =
            (uint32_t)crc32(0, (const Bytef *)zip + start, (uInt)member_bytes);
        memcpy(entry + CHECKSUM, &checksum, sizeof checksum);
    }
}

static bool run_on_archive(mf_context *ctx, mf_bytes input)
{
    char *zip = mf_copy_text(ctx, input.data, input.size);
    mend_checksums(zip, input.size);
    return run_on_source(ctx, (mf_bytes){zip, input.size});
}

/* The input is a file of that name, a NUL, and the source that it belongs to. */
static bool run_with_companion(mf_context *ctx, mf_bytes input, const char *name)
{
    const size_t companion_bytes = strnlen(input.data, input.size);
    const size_t source_offset = MF_MIN(companion_bytes + 1, input.size);
    const char *path = mf_path_join(ctx, chosen.folder, name);
    save(path, (mf_bytes){input.data, companion_bytes});
    const bool is_done =
        run_on_archive(ctx, (mf_bytes){input.data + source_offset, input.size - source_offset});
    unlink(path);
    return is_done;
}

static bool run_on_buffers(mf_context *ctx, mf_bytes input)
{
    return run_with_companion(ctx, input, "point_map.json");
}

static bool run_on_task_graph(mf_context *ctx, mf_bytes input)
{
    return run_with_companion(ctx, input, "deps.json");
}

/* Settings name other files. Without slashes those stay in the scratch folder. */
static const char *without_paths(mf_context *ctx, mf_bytes input)
{
    char *text = mf_copy_text(ctx, input.data, input.size);
    for (char *slash = text;
         (slash = memchr(slash, '/', input.size - (size_t)(slash - text))) != NULL;)
        *slash = '*';
    return text;
}

static bool run_with_settings(mf_context *ctx, mf_bytes input)
{
    (void)ctx;
    save(chosen.path, input);
    const bool is_done = open_session(chosen.target->pipeline) && session_run(&chosen.session);
    session_close(&chosen.session);
    return is_done;
}

static bool run_with_profile(mf_context *ctx, mf_bytes input)
{
    return run_with_settings(ctx, (mf_bytes){without_paths(ctx, input), input.size});
}

/* As `moeflow check`: a pipeline that ran could write anywhere, and start commands. */
static bool check_pipeline(mf_context *ctx, mf_bytes input)
{
    const bool is_valid = open_session(without_paths(ctx, input));
    session_close(&chosen.session);
    return is_valid;
}

/* The body of partials and of stored results, without the checksum that would stop every change. */
static bool decode_tables(mf_context *ctx, mf_bytes input)
{
    mf_stored_tables decoded = {0};
    if (!mf_parse_tables(ctx, input, &decoded))
        return false;
    store tables = {0};
    for (size_t i = 0; i < decoded.count; i++)
        store_add_copy(ctx, &tables, &decoded.items[i]);
    mf_buffer encoded = mf_buffer_create(ctx);
    mf_put_tables(&encoded, (const mf_table *const *)tables.tables, tables.count);
    mf_stored_tables again = {0};
    require(mf_parse_tables(ctx, (mf_bytes){encoded.data, encoded.size_bytes}, &again) &&
                again.count == tables.count,
            "tables that were written cannot be read");
    store_release(&tables);
    return true;
}

static const target targets[] = {
    {"trace", run_on_trace, "input", READ_ONLY("chrome") "mappers: [phase-map]"},
    {"analyze", run_on_source, "input", REPORTED("analyze")},
    {"ascend", run_on_source, "input", READ_ONLY("msprof") "analyzers: [comm]"},
    {"ftrace", run_on_source, "input", "extends: host\nemitters: [csv]"},
    {"kernel-export", run_on_source, "input", "extends: kernels\nemitters: [kernels-csv]"},
    {"shapes", run_on_shapes, "input", "extends: kernels\nemitters: [kernels-csv]"},
    {"buffers", run_on_buffers, "rank0.pt", READ_ONLY("trace-buffers")},
    {"nsys", run_on_source, "input", READ_ONLY("nsys") GRAPH},
    {"rocprofv3", run_on_source, "input", READ_ONLY("rocprofv3") GRAPH},
    {"summary", run_on_source, "input", READ_ONLY("summary-csv") "analyzers: [summary-tables]"},
    {"pypto", run_on_task_graph, "input",
     READ_ONLY("pypto") "mappers: [phase-map]\nanalyzers: [task-graph]"},
    {"experts", run_on_archive, "input", EXPERTS},
    {"expert-rows", run_on_source, "decode_0.csv", EXPERTS},
    {"placement", run_with_settings, "input.json", EXPERTS, "--placement", "loads.json"},
    {"tables", decode_tables, "unused"},
    {"pipeline", check_pipeline, "unused"},
    {"profile", run_with_profile, "input.yaml", "extends: analyze\nemitters: [json]", "--profile",
     "trace.json"},
    {"costs", run_with_settings, "input.yaml", "extends: kernels\nemitters: [json]", "--costs",
     "kernels.csv"},
};

static void clean_up(void)
{
    session_close(&chosen.session);
    unlink(chosen.path);
    rmdir(chosen.folder);
    call_destroy(chosen.own_call);
}

static void add_arguments(mf_context *ctx, const target *found)
{
    mf_texts *arguments = &chosen.arguments;
    *MF_PUSH(ctx, arguments) = "--jobs=1";
    *MF_PUSH(ctx, arguments) = mf_format(ctx, "--output-dir=%s", chosen.folder);
    if (found->flag) {
        *MF_PUSH(ctx, arguments) = mf_path_join(ctx, FUZZ_SAMPLES, found->sample);
        *MF_PUSH(ctx, arguments) = found->flag;
    }
    if (found->pipeline)
        *MF_PUSH(ctx, arguments) = chosen.path;
}

bool fuzz_choose(const char *target_name)
{
    for (size_t i = 0; i < MF_COUNT_OF(targets); i++)
        chosen.target = mf_equal(targets[i].name, target_name) ? &targets[i] : chosen.target;
    if (!chosen.target)
        return false;
    chosen.own_call = call_create(NULL);
    mf_context *ctx = &chosen.own_call->ctx;
    const char *temporary = getenv("TMPDIR");
    chosen.folder =
        mkdtemp(mf_format(ctx, "%s/moeflow-fuzz-XXXXXX", temporary ? temporary : "/tmp"));
    require(chosen.folder && atexit(clean_up) == 0, "cannot make a scratch folder");
    chosen.path = mf_path_join(ctx, chosen.folder, chosen.target->file);
    *MF_PUSH(ctx, &chosen.arguments) = "--lang=en";
    /* libFuzzer sizes its counters by the libraries that are loaded before the first input. */
    open_session("{}");
    session_close(&chosen.session);
    add_arguments(ctx, chosen.target);
    if (chosen.target->pipeline && !chosen.target->flag && !open_session(chosen.target->pipeline))
        require(false, call_causes(&chosen.session.own_call->ctx, ": "));
    return true;
}

bool fuzz_one(mf_bytes input)
{
    call *own_call = call_create(NULL);
    const bool is_accepted = chosen.target->run(&own_call->ctx, input);
    call_destroy(own_call);
    return is_accepted;
}
