#include "run/discover.h"

#include "run/schedule.h"
#include <errno.h>
#include <glob.h>
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct search {
    run *run;
    const input_entry *input;
    mf_groups seen; /* by device and inode: no file is read twice, and links cannot loop */
} search;

typedef struct claim {
    int score;
    size_t input_step;
} claim;

static claim best_claim(const search *self, const char *path)
{
    claim best = {.input_step = self->input->first_step};
    for (size_t i = 0; i < self->input->step_count; i++) {
        call *probing = schedule_create_call(self->run, self->input->first_step + i, NULL);
        const int score = probing->component->probe ? probing->component->probe(&probing->ctx, path)
                                                    : MF_PROBE_IF_NAMED;
        if (score > best.score)
            best = (claim){score, probing->step_index};
        call_destroy(probing);
    }
    return best;
}

static void add_source(search *self, const char *path, size_t input_step)
{
    run *owner = self->run;
    const mf_source info = {.struct_size = sizeof(mf_source),
                            .index = owner->sources.count,
                            .path = path,
                            .format = owner->pipeline->steps.items[input_step].component->name,
                            .label = self->input->label};
    *MF_PUSH(owner->ctx, &owner->sources) = (source){.info = info, .input_step = input_step};
}

static bool is_first_visit(search *self, const struct stat *status)
{
    const size_t seen_count = self->seen.count;
    return mf_groups_add(&self->seen, MF_KEY((int64_t)status->st_dev, (int64_t)status->st_ino)) ==
           seen_count;
}

/* The folder of an earlier result holds copies of profile data, which are no new sources. */
static bool is_result_folder(mf_context *ctx, const char *folder)
{
    return mf_is_file(mf_path_join(ctx, folder, "run.json")) &&
           mf_is_file(mf_path_join(ctx, folder, "findings.json"));
}

static void walk_folder(search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    mf_texts names;
    if (!mf_list_folder(ctx, folder, &names))
        mf_warn(ctx, "cannot list %s: %s", folder, mf_errno_text(ctx, errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        struct stat status;
        if (stat(path, &status) != 0) {
            mf_warn(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
            continue;
        }
        const bool is_folder = S_ISDIR(status.st_mode);
        if (is_folder ? is_result_folder(ctx, path) : !S_ISREG(status.st_mode))
            continue;
        const claim best = best_claim(self, path);
        const bool is_source = best.score > MF_PROBE_IF_NAMED;
        if (!(is_source || is_folder) || !is_first_visit(self, &status))
            continue;
        if (is_source)
            add_source(self, path, best.input_step);
        else
            walk_folder(self, path);
    }
}

static mf_status fail_unreadable(const search *self, const char *problem)
{
    mf_context *ctx = self->run->ctx;
    mf_buffer formats = mf_buffer_create(ctx);
    for (size_t i = 0; i < self->input->step_count; i++)
        mf_put_list_item(
            &formats,
            self->run->pipeline->steps.items[self->input->first_step + i].component->name);
    mf_hint(ctx, "this command reads: %s; `moeflow plugins show NAME` describes each",
            mf_buffer_text(&formats));
    return mf_fail(ctx, "%s", problem);
}

static mf_status add_named_path(search *self, const mf_node *where, const char *path)
{
    mf_context *ctx = self->run->ctx;
    struct stat status = {0};
    if (!mf_equal(path, "-") && stat(path, &status) != 0) {
        const char *reason = mf_errno_text(ctx, errno);
        if (where->line == 0) {
            mf_hint(ctx, "check the path");
            return mf_fail(ctx, "cannot read %s: %s", path, reason);
        }
        mf_hint(ctx, "a path in a pipeline is relative to its file; paths after the file's name on "
                     "the command line replace it");
        return mf_fail(ctx, "%s:%u:%u: cannot read %s: %s", where->file, where->line, where->column,
                       path, reason);
    }
    if (!is_first_visit(self, &status)) {
        mf_warn(ctx, "%s is given more than once and is read once", path);
        return MF_OK;
    }
    const claim best = best_claim(self, path);
    const size_t source_count = self->run->sources.count;
    if (best.score > MF_PROBE_NO || (self->input->step_count == 1 && !S_ISDIR(status.st_mode)))
        add_source(self, path, best.input_step);
    else if (!S_ISDIR(status.st_mode))
        return fail_unreadable(self, mf_format(ctx, "%s is in no known format", path));
    else
        walk_folder(self, path);
    if (self->run->sources.count > source_count)
        return MF_OK;
    return fail_unreadable(self, mf_format(ctx, "nothing to analyze in folder %s", path));
}

static int compare_paths(const void *a, const void *b)
{
    return mf_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

static mf_status add_pattern(search *self, const mf_node *written)
{
    mf_context *ctx = self->run->ctx;
    const char *path = mf_node_path(ctx, written, written->text);
    struct stat status;
    glob_t matches = {0};
    if (!strpbrk(written->text, "*?[") || stat(path, &status) == 0 ||
        glob(path, GLOB_NOSORT, NULL, &matches) != 0) {
        globfree(&matches);
        return add_named_path(self, written, path);
    }
    qsort((void *)matches.gl_pathv, matches.gl_pathc, sizeof(char *), compare_paths);
    mf_status result = MF_OK;
    for (size_t i = 0; i < matches.gl_pathc && result == MF_OK; i++)
        result = add_named_path(self, written, mf_format(ctx, "%s", matches.gl_pathv[i]));
    globfree(&matches);
    return result;
}

mf_status discover_sources(run *self)
{
    mf_context *ctx = self->ctx;
    for (size_t i = 0; i < self->pipeline->inputs.count; i++) {
        search state = {self, &self->pipeline->inputs.items[i], mf_groups_create(ctx, 2)};
        if (state.input->paths.count == 0 && !state.input->is_optional) {
            mf_hint(ctx, "name a file or a folder; `moeflow %s --help` shows how",
                    self->pipeline->command);
            return mf_bad_config(ctx, NULL, "no input is given");
        }
        if (state.input->step_count == 0)
            return mf_fail(ctx, "no input plugin is installed; see `moeflow plugins list`");
        for (size_t j = 0; j < state.input->paths.count; j++)
            MF_TRY(add_pattern(&state, &state.input->paths.items[j]));
    }
    const mf_source **infos = MF_NEW(ctx, const mf_source *, self->sources.count);
    for (size_t i = 0; i < self->sources.count; i++)
        infos[i] = &self->sources.items[i].info;
    ctx->sources = infos;
    ctx->source_count = self->sources.count;
    return MF_OK;
}
