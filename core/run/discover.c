#include "run/discover.h"

#include "host/identity.h"
#include "run/record.h"
#include "run/schedule.h"
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/table_file.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    run *run;
    const input_entry *input;
    absence_rule absence;
    size_t path_index;
    mf_groups seen; /* no file is read twice, and links cannot loop */
    size_t repeat_count;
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

void discover_add_source(run *self, const char *path, const char *label, size_t input_step,
                         size_t path_index)
{
    const mf_source info = {.struct_size = sizeof(mf_source),
                            .index = self->sources.count,
                            .path = path,
                            .format = self->pipeline->steps.items[input_step].component->name,
                            .label = label};
    *MF_PUSH(self->ctx, &self->sources) =
        (source){.info = info, .input_step = input_step, .path_index = path_index};
}

static void add_source(search *self, const char *path, size_t input_step)
{
    discover_add_source(self->run, path, self->input->label, input_step, self->path_index);
}

/* The folder of an earlier result holds copies of profile data, which are no new sources. */
static bool is_result_folder(mf_context *ctx, const char *folder)
{
    return mf_is_file(mf_path_join(ctx, folder, RECORD_FILE)) &&
           mf_is_file(mf_path_join(ctx, folder, MF_TABLE_FILE));
}

typedef struct folder_entry {
    const char *path;
    struct stat status;
    claim best;
    int64_t shape; /* equal for two files, or two folders, whose names differ only in digits */
} folder_entry;

typedef MF_VECTOR(folder_entry) folder_entries;

static int64_t shape_of(const char *name, bool is_folder)
{
    uint64_t shape = is_folder;
    for (; *name; name++)
        shape = isdigit((unsigned char)*name) ? shape : digest_number((uint64_t)*name, shape);
    return (int64_t)shape;
}

static folder_entries probe_folder(const search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    folder_entries entries = {0};
    mf_texts names;
    if (!mf_list_folder(ctx, folder, &names))
        mf_warn(ctx, "cannot list %s: %s", folder, mf_errno_text(ctx, errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        struct stat status;
        if (stat(path, &status) != 0)
            mf_warn(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
        else if (S_ISDIR(status.st_mode) ? !is_result_folder(ctx, path) : S_ISREG(status.st_mode))
            *MF_PUSH(ctx, &entries) =
                (folder_entry){path, status, best_claim(self, path),
                               shape_of(names.items[i], S_ISDIR(status.st_mode))};
    }
    return entries;
}

static void walk_folder(search *self, const char *folder);

/* `sibling` is a source beside it that is named like it, or NULL. Among rank0.json and rank2.json,
 * a rank1.json that no input knows is a damaged source rather than some other file. */
static void visit_entry(search *self, const folder_entry *entry, const folder_entry *sibling)
{
    const bool is_claimed = entry->best.score > MF_PROBE_IF_NAMED;
    const bool is_folder = S_ISDIR(entry->status.st_mode);
    if (!is_claimed && !is_folder && !sibling)
        return;
    if (!identity_add(&self->seen, &entry->status)) {
        self->repeat_count++;
    } else if (is_claimed || !is_folder) {
        add_source(self, entry->path, (is_claimed ? entry : sibling)->best.input_step);
    } else {
        const size_t source_count = self->run->sources.count;
        walk_folder(self, entry->path);
        if (sibling && self->run->sources.count == source_count)
            mf_warn(self->run->ctx, "%s is left out: unlike %s, it holds nothing to analyze",
                    entry->path, mf_path_name(sibling->path));
    }
}

static void walk_folder(search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    const folder_entries entries = probe_folder(self, folder);
    mf_groups shapes = mf_groups_create(ctx, 1);
    size_t *first_of_shape = MF_NEW(ctx, size_t, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        const size_t shape_count = shapes.count;
        if (entries.items[i].best.score > MF_PROBE_IF_NAMED &&
            mf_groups_add(&shapes, &entries.items[i].shape) == shape_count)
            first_of_shape[shape_count] = i;
    }
    for (size_t i = 0; i < entries.count; i++) {
        const uint32_t shape = mf_groups_find(&shapes, &entries.items[i].shape);
        visit_entry(self, &entries.items[i],
                    shape == MF_NO_GROUP ? NULL : &entries.items[first_of_shape[shape]]);
    }
    mf_groups_release(&shapes);
    mf_free(ctx, first_of_shape);
    mf_free(ctx, entries.items);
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
        if (errno == ENOENT && self->absence == ABSENCE_IS_ALLOWED)
            return MF_OK;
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
    if (!identity_add(&self->seen, &status)) {
        mf_warn(ctx, "%s is given more than once and is read once", path);
        return MF_OK;
    }
    const claim best = best_claim(self, path);
    const size_t source_count = self->run->sources.count;
    const size_t repeat_count = self->repeat_count;
    if (best.score > MF_PROBE_NO || (self->input->step_count == 1 && !S_ISDIR(status.st_mode)))
        add_source(self, path, best.input_step);
    else if (!S_ISDIR(status.st_mode))
        return fail_unreadable(self, mf_format(ctx, "%s is in no known format", path));
    else
        walk_folder(self, path);
    /* A folder whose sources an earlier path has named is not an empty one. */
    if (self->run->sources.count > source_count || self->repeat_count > repeat_count ||
        self->absence == ABSENCE_IS_ALLOWED)
        return MF_OK;
    return fail_unreadable(self, mf_format(ctx, "nothing to analyze in folder %s", path));
}

int discover_compare_paths(const char *a, const char *b)
{
    for (;;) {
        char names[2][NAME_MAX + 1];
        const int lengths[2] = {(int)strcspn(a, "/"), (int)strcspn(b, "/")};
        (void)snprintf(names[0], sizeof names[0], "%.*s", lengths[0], a);
        (void)snprintf(names[1], sizeof names[1], "%.*s", lengths[1], b);
        const int order = mf_compare_natural(names[0], names[1]);
        if (order != 0 || !a[lengths[0]] || !b[lengths[1]])
            return order != 0 ? order : MF_COMPARE(a[lengths[0]], b[lengths[1]]);
        a += lengths[0] + 1;
        b += lengths[1] + 1;
    }
}

static int compare_paths(const void *a, const void *b)
{
    return discover_compare_paths(*(const char *const *)a, *(const char *const *)b);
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

mf_status discover_sources(run *self, absence_rule absence)
{
    mf_context *ctx = self->ctx;
    size_t path_count = 0;
    for (size_t i = 0; i < self->pipeline->inputs.count; i++) {
        search state = {.run = self,
                        .input = &self->pipeline->inputs.items[i],
                        .absence = absence,
                        .seen = identities_create(ctx)};
        if (state.input->paths.count == 0 && !state.input->is_optional) {
            mf_hint(ctx, "name a file or a folder; `moeflow %s --help` shows how",
                    self->pipeline->command);
            return mf_bad_config(ctx, NULL, "no input is given");
        }
        if (state.input->step_count == 0)
            return mf_fail(ctx, "no input plugin is installed; see `moeflow plugins list`");
        for (size_t j = 0; j < state.input->paths.count; j++) {
            state.path_index = path_count++;
            MF_TRY(add_pattern(&state, &state.input->paths.items[j]));
        }
    }
    return MF_OK;
}
