#include "authoring/inspection.h"

#include "authoring/review.h"
#include "authoring/trial.h"
#include "host/installation.h"
#include "run/child.h"
#include "run/console.h"
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct inspection {
    mf_context *ctx;
    const char *path;
    const param_set *flags;
    pipeline pipeline;
    trial_result on_sample;
    const char *remark; /* on the check that has just passed */
    bool was_skipped;
} inspection;

static void pass_on_flag(inspection *self, const char *name)
{
    const mf_node *values = params_value(self->flags, name);
    for (size_t i = 0; i < mf_node_count(values); i++)
        *MF_PUSH(self->ctx, &self->pipeline.arguments) =
            mf_format(self->ctx, "--%s=%s", name, mf_node_item(values, i)->text);
}

static mf_status check_loading(inspection *self)
{
    mf_context *ctx = self->ctx;
    const mf_node file = scalar_node(NULL, self->path);
    mf_texts folders;
    registry *plugins = &self->pipeline.plugins;
    MF_TRY(plugin_search_path(ctx, params_value(self->flags, "plugin_path"), NULL, &folders));
    MF_TRY(registry_load(ctx, &file, &folders, plugins));
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < plugins->named_count; i++) {
        const registered_component *entry = &plugins->components.items[i];
        if (registry_find(plugins, entry->component.kind, entry->component.name) != entry)
            continue;
        mf_put_list_item(&names, step_title(ctx, &(step){.component = &entry->component}));
        if (entry->hidden_path)
            mf_putf(&names, " (which hides that of %s; rename it to have both)",
                    entry->hidden_path);
    }
    self->remark = mf_buffer_text(&names);
    return MF_OK;
}

static mf_status check_declarations(inspection *self)
{
    mf_context *ctx = self->ctx;
    MF_TRY(review_declarations(ctx, &self->pipeline.plugins));
    const mf_node *sample = params_value(self->flags, "sample");
    pipeline *around = &self->pipeline;
    *around = (pipeline){.command = "plugins",
                         .path = mf_path_join(ctx, ctx->data_dir, "check/pipeline.yaml")};
    pass_on_flag(self, "plugin_path");
    pass_on_flag(self, "with");
    pass_on_flag(self, "set");
    *MF_PUSH(ctx, &around->arguments) = mf_format(ctx, "--plugin=%s", self->path);
    *MF_PUSH(ctx, &around->arguments) = "--";
    *MF_PUSH(ctx, &around->arguments) =
        sample ? sample->text : mf_path_join(ctx, ctx->data_dir, "check/sample");
    MF_TRY(pipeline_open(ctx, around));
    return pipeline_resolve(ctx, around);
}

static mf_status check_empty_tables(inspection *self)
{
    trial_result unused;
    return trial_run(self->ctx, &self->pipeline, TRIAL_EMPTY, &unused);
}

static mf_status check_sample(inspection *self)
{
    MF_TRY(trial_run(self->ctx, &self->pipeline, TRIAL_SAMPLE, &self->on_sample));
    self->was_skipped = self->on_sample.unrun[0] != '\0';
    if (self->was_skipped)
        self->remark = mf_format(self->ctx, "%s; try --sample PATH", self->on_sample.unrun);
    return MF_OK;
}

static mf_status check_determinism(inspection *self)
{
    trial_result again;
    MF_TRY(trial_run(self->ctx, &self->pipeline, TRIAL_SHUFFLED, &again));
    if (again.digest == self->on_sample.digest)
        return MF_OK;
    mf_hint(self->ctx, "use no clock, process id, thread count, order of string ids or memory that "
                       "is not initialised");
    return mf_fail(self->ctx, "a second run on the same sample gives other results");
}

static const struct {
    const char *title;
    mf_status (*run)(inspection *self);
} checks[] = {
    {"libraries, symbols and ABI version", check_loading}, {"declarations", check_declarations},
    {"a run on empty tables", check_empty_tables},         {"a run on sample tables", check_sample},
    {"the same results a second time", check_determinism},
};

static mf_status run_checks(inspection *self)
{
    mf_context *ctx = self->ctx;
    const bool is_quiet = params_is_set(self->flags, "quiet");
    for (size_t i = 0; i < MF_COUNT_OF(checks); i++) {
        self->remark = NULL;
        if (checks[i].run(self) != MF_OK)
            return mf_fail(ctx, "%s fails the check: %s", self->path, checks[i].title);
        mf_buffer line = mf_buffer_create(ctx);
        mf_putf(&line, "%-8s%s%s", self->was_skipped ? "partly" : "ok", checks[i].title,
                self->remark ? ": " : "");
        mf_put_printable(&line, self->remark ? self->remark : "");
        if (!is_quiet)
            MF_TRY(console_print(ctx, mf_format(ctx, "%s\n", mf_buffer_text(&line))));
    }
    return is_quiet ? MF_OK : console_print(ctx, mf_format(ctx, "%s passes\n", self->path));
}

exit_code inspect_plugin(mf_context *ctx, const char *path, const param_set *flags)
{
    last_words *words = last_words_create(1);
    pid_t child = 0;
    int wait_status = 0;
    (void)signal(SIGCHLD, SIG_DFL);
    mf_status status = child_start(ctx, words, &child);
    if (status == MF_OK && child == 0) {
        status = run_checks(&(inspection){.ctx = ctx, .path = path, .flags = flags});
        if (status != MF_OK)
            console_print_error(ctx);
        last_words_mark_commit(COMMIT_DONE);
        _exit(status == MF_OK ? EXIT_DONE : EXIT_FAILED);
    }
    if (status == MF_OK) {
        waitpid(child, &wait_status, 0);
        if (words->commit == COMMIT_DONE)
            return (exit_code)WEXITSTATUS(wait_status);
        mf_hint(ctx, "look at its constructors, and end each list of its declarations");
        child_explain_death(ctx, &(pipeline){0}, words, wait_status);
        mf_fail(ctx, "%s fails the check: it cannot be loaded", path);
    }
    console_print_error(ctx);
    return EXIT_FAILED;
}
