/* The caller may have threads, so the other end is a new image of this program and not a fork. Its
 * standard output is the pipeline's, then a journal of warnings and failure, then that one's size.
 */
#include "run/nested.h"

#include "run/sources.h"
#include "run/supervisor.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/child.h>
#include <moeflow/sdk/general/table_file.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define REQUEST_FLAG "--nested-request"

enum { FLAG_WORD, MODE_WORD, PIPELINE_WORD, FIRST_ARGUMENT };

static mf_status reply(mf_context *ctx, mf_status status)
{
    mf_table *journal = journal_create();
    journal_add_kind(journal, call_of(ctx)->journal, ENTRY_WARNING);
    if (status != MF_OK) {
        const journal_entry failure = call_take_failure(ctx, ENTRY_PROCESS_FAILED, status);
        journal_add(journal, &failure);
    }
    mf_buffer out = mf_buffer_create(ctx);
    mf_put_tables(&out, &(const mf_table *){journal}, 1);
    table_destroy(journal);
    const size_t size_bytes = out.size_bytes;
    mf_put_bytes(&out, &size_bytes, sizeof size_bytes);
    if (fwrite(out.data, out.size_bytes, 1, stdout) != 1 || fflush(stdout) != 0)
        return mf_fail(ctx, "cannot reply to the process that asked for this run");
    return MF_OK;
}

static mf_status run_and_reply(run *self, void *user)
{
    return reply(self->ctx, run_whole(self, user));
}

bool nested_is_request(const mf_texts *command_line)
{
    return command_line->count >= FIRST_ARGUMENT &&
           mf_equal(command_line->items[FLAG_WORD], REQUEST_FLAG);
}

exit_code nested_serve(mf_context *ctx, const mf_texts *command_line)
{
    pipeline *asked = MF_NEW(ctx, pipeline, 1);
    *asked = (pipeline){.command = command_line->items[MODE_WORD],
                        .path = command_line->items[PIPELINE_WORD]};
    for (size_t i = FIRST_ARGUMENT; i < command_line->count; i++)
        *MF_PUSH(ctx, &asked->arguments) = command_line->items[i];
    mf_status status = pipeline_open(ctx, asked);
    if (status == MF_OK)
        status = pipeline_resolve(ctx, asked);
    if (status == MF_OK && mf_equal(asked->command, "run"))
        return supervise_run(ctx, asked, run_and_reply, (void *)&local_supplier);
    if (status == MF_OK) {
        run prepared;
        status = run_begin(ctx, asked, &prepared);
        run_end(&prepared);
    }
    return reply(ctx, status) == MF_OK ? EXIT_DONE : EXIT_FAILED;
}

static mf_texts request_words(mf_context *ctx, const char *mode, const mf_nested_request *request)
{
    const char *const first[] = {"/proc/self/exe",
                                 REQUEST_FLAG,
                                 mode,
                                 request->pipeline,
                                 "--quiet",
                                 mf_format(ctx, "--lang=%s", ctx->language),
                                 mf_format(ctx, "--jobs=%zu", ctx->thread_count)};
    mf_texts words = {0};
    for (size_t i = 0; i < MF_COUNT_OF(first); i++)
        *MF_PUSH(ctx, &words) = first[i];
    for (size_t i = 0; i < mf_node_count(request->flags); i++) {
        const mf_node *flag = &request->flags->items[i];
        for (size_t value = 0; value < mf_node_count(flag); value++)
            *MF_PUSH(ctx, &words) =
                mf_format(ctx, "--%s=%s", flag->key, mf_node_item(flag, value)->text);
    }
    *MF_PUSH(ctx, &words) = "--";
    for (size_t i = 0; i < request->path_count; i++)
        *MF_PUSH(ctx, &words) = request->paths[i];
    *MF_PUSH(ctx, &words) = NULL;
    return words;
}

/* Takes the journal off the end of `output`. NULL when the other end did not get that far. */
static const mf_table *take_journal(mf_context *ctx, mf_bytes *output)
{
    size_t size_bytes = 0;
    if (output->size < sizeof size_bytes)
        return NULL;
    output->size -= sizeof size_bytes;
    memcpy(&size_bytes, output->data + output->size, sizeof size_bytes);
    if (size_bytes > output->size)
        return NULL;
    output->size -= size_bytes;
    mf_stored_tables tables = {0};
    const bool is_sound =
        mf_parse_tables(ctx, (mf_bytes){output->data + output->size, size_bytes}, &tables) &&
        tables.count == 1 && journal_is_valid(&tables.items[0]);
    return is_sound ? &tables.items[0] : NULL;
}

/* After a crash only the supervisor's words for the user are left. They are quoted, not read. */
static mf_status fail_without_reply(mf_context *ctx, mf_child_result *ended)
{
    const mf_texts lines = mf_split(ctx, mf_buffer_text(&ended->errors), '\n');
    for (size_t i = lines.count; i-- > 0;)
        mf_fail(ctx, "%s", lines.items[i]);
    if (WIFSIGNALED(ended->wait_status))
        return mf_fail(ctx, "its analysis was ended by signal %d", WTERMSIG(ended->wait_status));
    return mf_fail(ctx, "its analysis ended with exit code %d", WEXITSTATUS(ended->wait_status));
}

static void add_warnings(mf_context *ctx, const mf_table *journal, bool is_of_host, mf_texts *to)
{
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if ((entry.step < 0) == is_of_host)
            *MF_PUSH(ctx, to) = entry.text;
    }
}

static mf_status ask(mf_context *ctx, const char *mode, const mf_nested_request *request,
                     mf_nested_result *result)
{
    MF_TRY(mf_node_expect(ctx, request->flags, MF_NODE_MAP));
    mf_child_result ended = mf_run_child(
        ctx, &(mf_child_spec){request_words(ctx, mode, request).items, .timeout_ms = MF_NO_TIMEOUT,
                              .max_output_bytes = SIZE_MAX});
    if (ended.error_number)
        return mf_fail(ctx, "cannot start the analysis: %s",
                       mf_errno_text(ctx, ended.error_number));
    mf_bytes output = {ended.output.data, ended.output.size_bytes};
    const mf_table *journal = take_journal(ctx, &output);
    if (!journal)
        return fail_without_reply(ctx, &ended);
    const journal_entry last =
        journal->row_count ? journal_at(journal, journal->row_count - 1) : (journal_entry){0};
    if (last.kind == ENTRY_PROCESS_FAILED)
        return call_fail_as(ctx, &last);
    mf_texts warnings = {0};
    add_warnings(ctx, journal, true, &warnings);
    const size_t host_warning_count = warnings.count;
    add_warnings(ctx, journal, false, &warnings);
    *result = (mf_nested_result){output, warnings.items, warnings.count, host_warning_count};
    return MF_OK;
}

static mf_status check_nested(mf_context *ctx, const mf_nested_request *request)
{
    return ask(ctx, "check", request, &(mf_nested_result){0});
}

static mf_status run_nested(mf_context *ctx, const mf_nested_request *request,
                            mf_nested_result *result)
{
    return ask(ctx, "run", request, result);
}

const mf_nested_run nested_run_functions = {check_nested, run_nested};
