#include "roles.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define STAMP_DIGITS 14
#define PEEK_BYTES ((size_t)64 * 1024)

static const struct {
    const char *stem, *extension;
    file_role role;
    bool is_distinctive;
} known_names[] = {
    {"trace_view", ".json", ROLE_TIMELINE, false},
    {"msprof", ".json", ROLE_TIMELINE, true},
    {"kernel_details", ".csv", ROLE_KERNEL_CSV, true},
    {"op_summary", ".csv", ROLE_KERNEL_CSV, true},
    {"task_time", ".csv", ROLE_TASK_CSV, true},
    {"ascend_pytorch_profiler", ".db", ROLE_DATABASE, true},
    {"ascend_mindspore_profiler", ".db", ROLE_DATABASE, true},
    {"msprof", ".db", ROLE_DATABASE, true},
    {"hccl_single_device", ".db", ROLE_HCCL_DATABASE, true},
    {"analysis", ".db", ROLE_ANALYSIS_DATABASE, false},
    {"communication_analyzer", ".db", ROLE_ANALYSIS_DATABASE, true},
    {"communication", ".json", ROLE_COMMUNICATION_JSON, false},
    {"communication_matrix", ".json", ROLE_MATRIX_JSON, true},
    {"step_trace_time", ".csv", ROLE_STEP_TIMES_CSV, true},
};

int64_t mf_ascend_number_in(const char *name, const char *prefix, const char *suffix)
{
    if (!mf_starts_with(name, prefix))
        return MF_NULL_INT;
    const char *digits = name + strlen(prefix);
    const size_t digit_count = strspn(digits, DIGITS);
    int64_t number = 0;
    return mf_equal(digits + digit_count, suffix) && mf_parse_int(digits, digit_count, &number)
               ? number
               : MF_NULL_INT;
}

/* Returns what follows the numbers. */
static const char *parse_numbers(mf_context *ctx, const char *at, export_name *parsed)
{
    while (*at == '_') {
        const bool is_slice = mf_starts_with(at, "_slice_");
        const char *digits = at + (is_slice ? strlen("_slice_") : 1);
        const size_t digit_count = strspn(digits, DIGITS);
        int64_t number = 0;
        if (!mf_parse_int(digits, digit_count, &number))
            break;
        if (is_slice)
            parsed->slice = number;
        else if (digit_count >= STAMP_DIGITS)
            parsed->stamp = number;
        else
            parsed->part = mf_format(ctx, "%s_%lld", parsed->part, (long long)number);
        at = digits + digit_count;
    }
    return at;
}

export_name mf_ascend_parse_name(mf_context *ctx, const char *name)
{
    for (size_t i = 0; i < MF_COUNT_OF(known_names); i++) {
        const size_t stem_bytes = strlen(known_names[i].stem);
        const size_t extension_bytes = strlen(known_names[i].extension);
        if (strncasecmp(name, known_names[i].stem, stem_bytes) != 0)
            continue;
        export_name parsed = {known_names[i].role, "", NO_SLICE, 0, known_names[i].is_distinctive};
        const char *rest = parse_numbers(ctx, name + stem_bytes, &parsed);
        if (strncasecmp(rest, known_names[i].extension, extension_bytes) != 0)
            continue;
        rest += extension_bytes;
        if (*rest == '\0' || mf_equal(rest, ".gz") || mf_equal(rest, ".zst"))
            return parsed;
    }
    return (export_name){.role = ROLE_NONE};
}

static file_role role_of_database(mf_context *ctx, const char *path)
{
    static const struct {
        const char *table;
        file_role role;
    } marks[] = {{"STRING_IDS", ROLE_DATABASE},
                 {"HCCLTaskSingleDevice", ROLE_HCCL_DATABASE},
                 {"HCCLSingleDevice", ROLE_HCCL_DATABASE},
                 {"HCCLAllReduce", ROLE_HCCL_DATABASE},
                 {"KfcTask", ROLE_HCCL_DATABASE},
                 {"CommAnalyzerTime", ROLE_ANALYSIS_DATABASE},
                 {"CommAnalyzerMatrix", ROLE_ANALYSIS_DATABASE},
                 {"StepTraceTime", ROLE_ANALYSIS_DATABASE}};
    mf_database database = mf_database_open(ctx, path);
    file_role role = ROLE_NONE;
    for (size_t i = 0; i < MF_COUNT_OF(marks) && role == ROLE_NONE; i++) {
        if (mf_database_has_table(&database, marks[i].table))
            role = marks[i].role;
    }
    mf_database_close_quietly(&database);
    return role;
}

/* The PyTorch profiler puts its Python events first, and the names of the processes far behind. */
static bool is_ascend_trace(const char *head)
{
    static const char *const marks[] = {
        "\"Ascend Hardware\"", "\"Overlap Analysis\"", "\"Physic Stream Id\"", "\"Plane 0\"",
        "\"torch_to_npu\"",    "\"AscendCL@",          "\"size(Byte)\""};
    for (size_t i = 0; i < MF_COUNT_OF(marks); i++) {
        if (strstr(head, marks[i]))
            return true;
    }
    const bool has_text_times = strstr(head, "\"ts\": \"") || strstr(head, "\"ts\":\"");
    return *head == '[' && has_text_times &&
           (strstr(head, "\"cpu_op\"") || strstr(head, "\"python_function\""));
}

static file_role role_of_json(mf_context *ctx, const char *path, const char *head)
{
    if (is_ascend_trace(head))
        return mf_is_chrome_trace(ctx, path) ? ROLE_TIMELINE : ROLE_NONE;
    if (strstr(head, "\"Communication Time Info\""))
        return ROLE_COMMUNICATION_JSON;
    return strstr(head, "\"Transport Type\"") && strstr(head, "\"Transit Size(MB)\"")
               ? ROLE_MATRIX_JSON
               : ROLE_NONE;
}

static file_role role_of_header(const char *header)
{
    if (strcasestr(header, "Duration(us)") && strcasestr(header, "Start Time") &&
        (strcasestr(header, "Accelerator Core") || strcasestr(header, "Task Type")))
        return ROLE_KERNEL_CSV;
    if (strcasestr(header, "kernel_name") && strcasestr(header, "task_start(us)"))
        return ROLE_TASK_CSV;
    /* The table of a whole cluster has the same figures, and an Index of ranks. */
    if (strcasestr(header, "Communication(Not Overlapped)") && !strcasestr(header, "Index"))
        return ROLE_STEP_TIMES_CSV;
    return ROLE_NONE;
}

file_role mf_ascend_role_of_content(mf_context *ctx, const char *path)
{
    if (mf_is_database(path))
        return role_of_database(ctx, path);
    char *head = mf_peek_text(ctx, path, PEEK_BYTES);
    char *start = head + strspn(head, " \t\r\n");
    const bool is_json = *start == '[' || *start == '{';
    if (!is_json)
        start[strcspn(start, "\r\n")] = '\0';
    const file_role role = is_json ? role_of_json(ctx, path, start) : role_of_header(start);
    mf_free(ctx, head);
    return role;
}
