/* A plugin with the fault that the environment variable FAULT names, and otherwise with none. */
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_fault(const char *name)
{
    return mf_equal(getenv("FAULT"), name);
}

static mf_column_decl columns[] = {MF_INT_COLUMN("value", "", "A number."), {0}, {0}};
static const mf_table_decl values = {"faulty", "Numbers.", MF_TABLE_RESULT, columns};
static const mf_table_decl undeclared = {"secret", "Numbers.", 0, columns};
static mf_option options[] = {{"size", MF_OPTION_COUNT, "1", "Any."}, {0}};
static mf_need needs[] = {{"spans", "name"}, {0}};

static mf_status run(mf_context *ctx)
{
    const bool is_empty = mf_table_get(ctx, "spans")->row_count == 0;
    if (has_fault(is_empty ? "crash-on-empty" : "crash-on-rows"))
        (void)raise(SIGTRAP);
    if (has_fault("mute-failure"))
        return MF_FAILED;
    if (has_fault("failure"))
        return mf_fail(ctx, "it does not feel like it");
    if (has_fault("print"))
        (void)fputs("chatter", stderr);
    int64_t value = has_fault("process-id") ? getpid() : 0;
    if (has_fault("string-id"))
        value = mf_intern(ctx, "a text of its own");
    if (has_fault("thread-count"))
        value = (int64_t)ctx->thread_count;
    if (has_fault("undeclared-section"))
        mf_table_create(ctx, &mf_sections_table);
    MF_APPEND(ctx, mf_table_create(ctx, has_fault("undeclared") ? &undeclared : &values),
              mf_cell_int(value));
    return MF_OK;
}

static mf_component analyzer = {.struct_size = sizeof(mf_component),
                                .kind = MF_ANALYZER,
                                .stage = MF_STAGE_SOURCE,
                                .name = "faulty",
                                .help = "Misbehaves.",
                                .options = options,
                                .needs = needs,
                                .produces = MF_PRODUCES(&values),
                                .run = run};

MF_EXPORT const mf_plugin *moeflow_plugin(void)
{
    static const mf_component *const components[] = {&analyzer, NULL};
    static mf_plugin plugin = {sizeof(mf_plugin), MF_ABI_VERSION, "1.0", components};
    if (has_fault("crash-on-load"))
        (void)raise(SIGTRAP);
    if (has_fault("newer-abi"))
        plugin.abi_version = MF_ABI_VERSION + 1;
    if (has_fault("no-size"))
        analyzer.struct_size = 0;
    if (has_fault("older-headers")) {
        analyzer.struct_size = offsetof(mf_component, brings);
        analyzer.brings = "what lies beyond its end";
    }
    if (has_fault("no-stage"))
        analyzer.stage = 0;
    if (has_fault("wrong-default"))
        options[0].default_text = "many";
    if (has_fault("reserved-option"))
        options[0].name = "when";
    if (has_fault("no-column-help"))
        columns[0].help = NULL;
    if (has_fault("column-twice"))
        columns[1] = columns[0];
    if (has_fault("unknown-need"))
        needs[0].columns = "nmae";
    return &plugin;
}
