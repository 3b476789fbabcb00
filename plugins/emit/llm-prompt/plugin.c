/* llm_prompt.md and, on request, the answer of the user's LLM command. */
#include "prompt.h"
#include "words.h"

#include <inttypes.h>
#include <moeflow/sdk/general/child.h>
#include <moeflow/sdk/report/display.h>
#include <moeflow/sdk/report/outline.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define COMMAND_VARIABLE "TRACE_ANALYSIS_LLM_CMD"
#define MAX_OUTPUT_BYTES ((size_t)1024 * 1024)
#define MAX_ERROR_CHARACTERS 2000
#define MAX_WARNING_CHARACTERS 300

typedef struct answer {
    const char *status;
    const char *analysis, *error; /* never NULL */
    const char *command;          /* NULL unless one was tried */
} answer;

static answer failure(const char *status, const char *error)
{
    return (answer){.status = status, .analysis = "", .error = error};
}

static const char *trimmed_utf8(const mf_buffer *bytes)
{
    static const char blanks[] = " \t\r\n\v\f";
    mf_buffer valid = mf_buffer_create(bytes->ctx);
    mf_put_valid_utf8(&valid, bytes->data, bytes->size_bytes);
    while (valid.size_bytes > 0 && strchr(blanks, valid.data[valid.size_bytes - 1]))
        valid.size_bytes--;
    const char *text = mf_buffer_text(&valid);
    return text + strspn(text, blanks);
}

static const char *exit_error(mf_context *ctx, const mf_child_result *result)
{
    const char *errors = trimmed_utf8(&result->errors);
    if (*errors)
        return mf_shorten(ctx, errors, MAX_ERROR_CHARACTERS);
    if (WIFSIGNALED(result->wait_status))
        return mf_format(ctx, "the command was ended by signal %d", WTERMSIG(result->wait_status));
    return mf_format(ctx, "the command exited with code %d", WEXITSTATUS(result->wait_status));
}

static answer run_command(mf_context *ctx, mf_texts *words, const char *prompt)
{
    const int64_t timeout_s = mf_option_int(ctx, "timeout");
    *MF_PUSH(ctx, words) = NULL;
    const mf_child_result result =
        mf_run_child(ctx, &(mf_child_spec){.arguments = words->items,
                                           .input = prompt,
                                           .timeout_ms = MF_MIN(timeout_s, INT64_MAX / 1000) * 1000,
                                           .max_output_bytes = MAX_OUTPUT_BYTES});
    if (result.error_number != 0)
        return failure("error", mf_format(ctx, "cannot run \"%s\": %s", words->items[0],
                                          mf_errno_text(ctx, result.error_number)));
    if (result.timed_out)
        return failure("timeout",
                       mf_format(ctx, "the command timed out after %" PRId64 " s", timeout_s));
    if (result.wait_status != 0)
        return failure("error", exit_error(ctx, &result));
    if (result.is_output_cut)
        mf_warn(ctx, "the LLM command printed more than %zu bytes; the rest was dropped",
                MAX_OUTPUT_BYTES);
    return (answer){.status = "ok", .analysis = trimmed_utf8(&result.output), .error = ""};
}

static answer ask(mf_context *ctx, const char *prompt)
{
    const char *command = mf_option_text(ctx, "command");
    if (!command || !*command)
        command = getenv(COMMAND_VARIABLE); // NOLINT(concurrency-mt-unsafe): nothing sets it
    mf_texts words = {0};
    const bool is_split = split_words(ctx, command ? command : "", &words);
    if (is_split && words.count == 0)
        return failure("not_configured",
                       "no command is set; give --llm-command or set " COMMAND_VARIABLE);
    answer result = is_split ? run_command(ctx, &words, prompt)
                             : failure("error", "the command has a quote that is not closed, or "
                                                "ends with a backslash");
    result.command = command;
    return result;
}

static void put_member(mf_buffer *out, const char *key, const char *value, const char *ending)
{
    mf_putf(out, "  \"%s\": ", key);
    mf_put_json_string(out, value);
    mf_put(out, ending);
}

/* Both key orders are the Python analyzer's. */
static mf_status write_meta(mf_context *ctx, bool is_enabled, const answer *result)
{
    mf_buffer out = mf_buffer_open(ctx, "llm_analysis_meta.json", 0);
    mf_put(&out, "{\n");
    if (!result->command)
        mf_putf(&out, "  \"enabled\": %s,\n", is_enabled ? "true" : "false");
    put_member(&out, "status", result->status, ",\n");
    put_member(&out, "analysis", result->analysis, ",\n");
    put_member(&out, "error", result->error, result->command ? ",\n" : "\n");
    if (result->command) {
        mf_put(&out, "  \"enabled\": true,\n");
        put_member(&out, "command", result->command, "\n");
    }
    mf_put_char(&out, '}');
    return mf_buffer_close(&out);
}

static mf_status write_text(mf_context *ctx, const char *name, const char *text)
{
    mf_buffer out = mf_buffer_open(ctx, name, 0);
    mf_put(&out, text);
    mf_put(&out, mf_ends_with(text, "\n") ? "" : "\n");
    return mf_buffer_close(&out);
}

static mf_status run(mf_context *ctx)
{
    const char *prompt = build_prompt(ctx, (size_t)mf_option_int(ctx, "top_n"),
                                      (size_t)mf_option_int(ctx, "max_bytes"));
    MF_TRY(write_text(ctx, "llm_prompt.md", prompt));
    if (!mf_option_bool(ctx, "analysis")) {
        const answer none = failure("disabled", "");
        return write_meta(ctx, false, &none);
    }

    answer result = ask(ctx, prompt);
    if (*result.error) {
        mf_buffer valid = mf_buffer_create(ctx); /* it may hold bytes of the command */
        mf_put_valid_utf8(&valid, result.error, strlen(result.error));
        result.error = mf_buffer_text(&valid);
        mf_warn(ctx, "no LLM analysis: %s", mf_shorten(ctx, result.error, MAX_WARNING_CHARACTERS));
    }
    MF_APPEND(ctx, mf_table_create(ctx, &mf_llm_analysis_table), mf_cell_text(result.status),
              mf_cell_text(result.analysis), mf_cell_text(result.error));
    if (*result.analysis)
        MF_TRY(write_text(ctx, "llm_analysis.md", result.analysis));
    return write_meta(ctx, true, &result);
}

static mf_status prepare(mf_context *ctx)
{
    const int64_t max_bytes = mf_option_int(ctx, "max_bytes");
    if (max_bytes != 0 && max_bytes < MIN_PROMPT_BYTES)
        return mf_bad_config(ctx, mf_option_node(ctx, "max_bytes"),
                             "max_bytes must be at least %d, or 0 for no limit", MIN_PROMPT_BYTES);
    if (mf_option_int(ctx, "timeout") < 1)
        return mf_bad_config(ctx, mf_option_node(ctx, "timeout"),
                             "the time-out must be at least 1 second");
    return MF_OK;
}

static const mf_component llm_prompt = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "llm-prompt",
    .help = "Writes llm_prompt.md and, on request, gives it to a command of yours.",
    .options = MF_OPTIONS(
        {"top_n", MF_OPTION_COUNT, "20", "Rows per table; 0 shows all that fit."},
        {"max_bytes", MF_OPTION_COUNT, "65536", "The prompt's size limit; 0 for none."},
        {"analysis", MF_OPTION_BOOL, "false", "Run the command and keep its answer."},
        {"command", MF_OPTION_TEXT, NULL,
         "Reads the prompt and prints the analysis; run without a shell. Default: "
         "$" COMMAND_VARIABLE "."},
        {"timeout", MF_OPTION_COUNT, "120", "Whole seconds until the command is killed."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_llm_analysis_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &llm_prompt)
