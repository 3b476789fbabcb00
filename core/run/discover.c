#include "run/discover.h"

#include "host/copies.h"
#include "host/identity.h"
#include "host/own_files.h"
#include "run/claims.h"
#include "run/formats.h"
#include "run/unpack.h"
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/stream.h>
#include <moeflow/sdk/general/table_file.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct named_companion {
    const char *path;
    size_t input_step, path_index;
} named_companion;

typedef struct search {
    run *run;
    const input_entry *input;
    absence_rule absence;
    size_t path_index;
    mf_groups seen; /* no file is read twice, and links cannot loop */
    size_t repeat_count;
    /* Of the named folder that is being searched: read only when it holds nothing else. */
    mf_texts archives, derived;
    named_companion companion; /* the first; read when nothing else is named */
} search;

void discover_add_source(run *self, const char *path, const char *label, size_t input_step,
                         size_t path_index)
{
    mf_buffer valid_label = mf_buffer_create(self->ctx);
    if (label)
        mf_put_valid_utf8(&valid_label, label, strlen(label));
    const mf_source info = {.struct_size = sizeof(mf_source),
                            .index = self->sources.count,
                            .path = path,
                            .format = self->pipeline->steps.items[input_step].component->name,
                            .label = label ? mf_buffer_text(&valid_label) : NULL};
    *MF_PUSH(self->ctx, &self->sources) =
        (source){.info = info, .input_step = input_step, .path_index = path_index};
}

static void add_source(search *self, const char *path, size_t input_step)
{
    discover_add_source(self->run, path, self->input->label, input_step, self->path_index);
}

/* Makes the failure in the run's context that of a source, so that the other sources go on. */
static void add_failed_source(search *self, const char *path)
{
    const journal_entry failure = call_take_failure(self->run->ctx, ENTRY_SOURCE_FAILED, MF_FAILED);
    add_source(self, path, self->input->first_step);
    self->run->sources.items[self->run->sources.count - 1].failure = failure;
}

typedef enum entry_type {
    OTHER_FILE,
    SOURCE,
    FOLDER,
    UNREADABLE,
    ARCHIVE,
    DERIVED,
    COMPANION
} entry_type;

typedef struct folder_entry {
    const char *path;
    struct stat status; /* of a link itself, when it leads nowhere */
    entry_type type;
    size_t input_step;
    int64_t shape; /* equal for names that differ only in digits, or in an archive's ending */
} folder_entry;

typedef MF_VECTOR(folder_entry) folder_entries;

static int64_t shape_of(const char *name, size_t size_bytes)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < size_bytes; i++)
        shape = isdigit((unsigned char)name[i]) ? shape : digest_number((uint64_t)name[i], shape);
    return (int64_t)shape;
}

static bool is_claimed(const search *self, const char *path, size_t *input_step)
{
    const claim best = claim_best(self->run, self->input, path, INPUTS_OF_DATA);
    *input_step = best.input_step;
    return best.score > MF_PROBE_IF_NAMED;
}

/* A file that is compressed in a way that inputs do not undo themselves is told by its start. */
static bool is_packed_source(const search *self, const char *path)
{
    const bool has_packed_name =
        mf_list_contains(".xz,.bz2,.lz4", strrchr(path, '.') ? strrchr(path, '.') : "");
    const char *head = has_packed_name ? unpack_head(self->run, path) : NULL;
    return head && is_claimed(self, head, &(size_t){0});
}

static entry_type type_of(const search *self, folder_entry *entry)
{
    const bool is_folder = S_ISDIR(entry->status.st_mode);
    if (access(entry->path, is_folder ? R_OK | X_OK : R_OK) != 0)
        return UNREADABLE;
    if (!is_folder && unpack_archive_stem_bytes(mf_path_name(entry->path)) > 0)
        return ARCHIVE;
    const claim best = claim_best(self->run, self->input, entry->path, INPUTS_OF_DATA);
    entry->input_step = best.input_step;
    if (best.is_companion)
        return COMPANION;
    if (best.score > MF_PROBE_IF_NAMED)
        return is_sealed(&entry->status) || formats_is_derived(self->run, entry->path) ? DERIVED
                                                                                       : SOURCE;
    if (is_folder)
        return FOLDER;
    return is_packed_source(self, entry->path) ? SOURCE : OTHER_FILE;
}

static folder_entries probe_folder(const search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    folder_entries entries = {0};
    mf_texts names;
    if (!mf_list_data(ctx, folder, &names))
        mf_warn(ctx, "cannot list %s: %s", folder, mf_errno_text(ctx, errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const size_t stem_bytes = unpack_archive_stem_bytes(name);
        folder_entry entry = {.path = mf_path_join(ctx, folder, name),
                              .input_step = self->input->first_step,
                              .shape = shape_of(name, stem_bytes ? stem_bytes : strlen(name))};
        const bool is_special =
            stat(entry.path, &entry.status) == 0
                ? !S_ISDIR(entry.status.st_mode) && !S_ISREG(entry.status.st_mode)
                : lstat(entry.path, &entry.status) != 0;
        if (is_special || mf_equal(name, "lost+found"))
            continue;
        entry.type = type_of(self, &entry);
        *MF_PUSH(ctx, &entries) = entry;
    }
    return entries;
}

static size_t found_count(const search *self)
{
    return self->run->sources.count + self->repeat_count;
}

static void walk_folder(search *self, const char *folder);

static void add_packed(search *self, const char *path)
{
    const char *copy = NULL;
    size_t input_step = 0;
    if (unpack_file(self->run, path, &copy) != MF_OK)
        add_failed_source(self, path);
    else if (is_claimed(self, copy, &input_step) || !mf_is_folder(copy))
        add_source(self, copy, input_step);
    else
        walk_folder(self, copy);
}

/* Beside rank0.json and rank2.json, a rank1.json that no input knows is a damaged source rather
 * than some other file. A folder that cannot be read may hold one, whatever its name. */
static bool is_passed_over(search *self, const folder_entry *entry, const folder_entry *sibling)
{
    mf_context *ctx = self->run->ctx;
    const bool is_folder = S_ISDIR(entry->status.st_mode);
    if (entry->type == COMPANION)
        return true;
    if (entry->type == OTHER_FILE)
        return !sibling || S_ISDIR(sibling->status.st_mode);
    if (entry->type == UNREADABLE && !is_folder && !sibling) {
        const int error_number = access(entry->path, R_OK) == 0 ? 0 : errno;
        mf_warn(ctx, "cannot read %s: %s", entry->path, mf_errno_text(ctx, error_number));
        return true;
    }
    if (entry->type == ARCHIVE) {
        const char *name = mf_path_name(entry->path);
        const size_t size_bytes = (size_t)(name - entry->path) + unpack_archive_stem_bytes(name);
        if (access(mf_copy_text(ctx, entry->path, size_bytes), F_OK) == 0)
            return true; /* it lies there unpacked */
    }
    if (entry->type == DERIVED || (entry->type == ARCHIVE && !sibling)) {
        mf_texts *spare = entry->type == DERIVED ? &self->derived : &self->archives;
        *MF_PUSH(ctx, spare) = entry->path;
        return true;
    }
    return false;
}

/* `sibling` is a source beside it that is named like it, or NULL. */
static void visit_entry(search *self, const folder_entry *entry, const folder_entry *sibling)
{
    mf_context *ctx = self->run->ctx;
    if (is_passed_over(self, entry, sibling))
        return;
    if (!identity_add(&self->seen, &entry->status))
        self->repeat_count++;
    else if (entry->type == FOLDER)
        walk_folder(self, entry->path);
    else if (entry->type == ARCHIVE ||
             (entry->type != UNREADABLE && unpack_is_needed(ctx, entry->path) &&
              !is_claimed(self, entry->path, &(size_t){0})))
        add_packed(self, entry->path);
    else if (entry->type == SOURCE || !sibling)
        add_source(self, entry->path, entry->input_step);
    else
        add_source(self, entry->path, sibling->input_step);
}

static void walk_folder(search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    const folder_entries entries = probe_folder(self, folder);
    mf_groups shapes = mf_groups_create(ctx, 1);
    size_t *first_of_shape = MF_NEW(ctx, size_t, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        const size_t shape_count = shapes.count;
        if (entries.items[i].type == SOURCE &&
            mf_groups_add(&shapes, &entries.items[i].shape) == shape_count)
            first_of_shape[shape_count] = i;
    }
    for (size_t i = 0; i < entries.count; i++) {
        const folder_entry *entry = &entries.items[i];
        const uint32_t shape = mf_groups_find(&shapes, &entry->shape);
        const folder_entry *sibling =
            shape == MF_NO_GROUP ? NULL : &entries.items[first_of_shape[shape]];
        const size_t earlier_count = found_count(self);
        visit_entry(self, entry, sibling);
        if (entry->type == FOLDER && sibling && found_count(self) == earlier_count &&
            !mf_is_output_folder(ctx, entry->path))
            mf_warn(ctx, "%s is left out: unlike %s, it holds nothing to analyze", entry->path,
                    mf_path_name(sibling->path));
    }
    mf_groups_release(&shapes);
    mf_free(ctx, first_of_shape);
    mf_free(ctx, entries.items);
}

/* Archives and derived files beside sources most likely repeat them. With `takes_spare`, they are
 * read when there is nothing else. */
static void search_folder(search *self, const char *folder, bool takes_spare)
{
    mf_context *ctx = self->run->ctx;
    const size_t earlier_count = found_count(self);
    self->archives = self->derived = (mf_texts){0};
    walk_folder(self, folder);
    while (takes_spare && found_count(self) == earlier_count && self->archives.count > 0) {
        const mf_texts archives = self->archives;
        self->archives = (mf_texts){0};
        for (size_t i = 0; i < archives.count; i++)
            add_packed(self, archives.items[i]);
    }
    const bool has_sources = found_count(self) > earlier_count;
    for (size_t i = 0; i < self->archives.count && has_sources; i++)
        mf_warn(ctx, "the archive %s is not opened, as there are other sources; name it to read it",
                self->archives.items[i]);
    for (size_t i = 0; i < self->derived.count; i++) {
        size_t input_step = 0;
        if (has_sources)
            mf_note(ctx, "%s was made from other profiles, and is left out.",
                    self->derived.items[i]);
        else if (takes_spare && is_claimed(self, self->derived.items[i], &input_step))
            add_source(self, self->derived.items[i], input_step);
    }
}

static void hint_at_inputs(const search *self)
{
    mf_context *ctx = self->run->ctx;
    mf_buffer formats = mf_buffer_create(ctx);
    for (size_t i = 0; i < self->input->step_count; i++)
        mf_put_list_item(
            &formats,
            self->run->pipeline->steps.items[self->input->first_step + i].component->name);
    mf_hint(ctx, "this command reads: %s; `moeflow plugins show NAME` describes each",
            mf_buffer_text(&formats));
}

/* Results beside data never hide it: a folder is read as a result only when it holds none. */
static mf_status add_named_folder(search *self, const char *folder)
{
    mf_context *ctx = self->run->ctx;
    const size_t earlier_count = found_count(self);
    claim best = claim_best(self->run, self->input, folder, ALL_INPUTS);
    const char *format = self->run->pipeline->steps.items[best.input_step].component->name;
    if (best.score > MF_PROBE_NO && mf_equal(format, MF_RESULT_INPUT) &&
        mf_is_output_folder(ctx, folder)) {
        size_t input_step = 0;
        if (is_claimed(self, folder, &input_step))
            best.input_step = input_step;
        else
            search_folder(self, folder, false);
        if (found_count(self) > earlier_count)
            return MF_OK;
    }
    if (best.score > MF_PROBE_NO || access(folder, R_OK | X_OK) != 0)
        add_source(self, folder, best.input_step);
    else
        search_folder(self, folder, true);
    /* A folder whose sources an earlier path has named is not an empty one. */
    if (found_count(self) > earlier_count || self->absence == ABSENCE_IS_ALLOWED)
        return MF_OK;
    hint_at_inputs(self);
    return mf_fail(ctx, "nothing to analyze in %s %s",
                   copy_origin(folder) == folder ? "folder" : "the archive", folder);
}

/* An archive of one file or folder stands for that. */
static const char *only_content_of(mf_context *ctx, const char *copy)
{
    mf_texts names;
    if (!mf_list_folder(ctx, copy, &names) || names.count != 1)
        return copy;
    return mf_path_join(ctx, copy, names.items[0]);
}

static mf_status add_named(search *self, const char *path)
{
    mf_context *ctx = self->run->ctx;
    if (mf_is_folder(path))
        return add_named_folder(self, path);
    const claim best = claim_best(self->run, self->input, path, ALL_INPUTS);
    if (best.is_companion) {
        if (!self->companion.path)
            self->companion = (named_companion){path, best.input_step, self->path_index};
        return MF_OK;
    }
    const bool is_archive = unpack_archive_stem_bytes(mf_path_name(path)) > 0;
    if ((best.score <= MF_PROBE_IF_NAMED || is_archive) && unpack_is_needed(ctx, path)) {
        const char *copy = NULL;
        if (unpack_file(self->run, path, &copy) == MF_OK)
            return add_named(self, only_content_of(ctx, copy));
        add_failed_source(self, path);
        return MF_OK;
    }
    if (best.score > MF_PROBE_NO || self->input->step_count == 1) {
        add_source(self, path, best.input_step);
        return MF_OK;
    }
    if (!formats_explain(self->run, path))
        mf_fail(ctx, "%s is in no known format", mf_stream_name(path));
    hint_at_inputs(self);
    return MF_FAILED;
}

/* So that a stream without end, of nothing that can be read, does not fill the disk. */
static bool may_become_source(void *user, const char *start)
{
    const search *self = user;
    return claim_best(self->run, self->input, start, ALL_INPUTS).score > 1 ||
           unpack_is_needed(self->run->ctx, start) || formats_is_read_whole(self->run, start);
}

static mf_status fail_as_absent(mf_context *ctx, const mf_node *where, const char *path)
{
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

static mf_status add_named_path(search *self, const mf_node *where, const char *path)
{
    mf_context *ctx = self->run->ctx;
    struct stat status = {0};
    MF_TRY(unpack_on_the_way(self->run, &path));
    if (!mf_equal(path, "-") && stat(path, &status) != 0)
        return errno == ENOENT && self->absence == ABSENCE_IS_ALLOWED
                   ? MF_OK
                   : fail_as_absent(ctx, where, path);
    if (!identity_add(&self->seen, &status)) {
        mf_warn(ctx, "%s is given more than once and is read once", path);
        return MF_OK;
    }
    const resources *division = &self->run->pipeline->resources;
    if (mf_is_pipe(path) && (division->shard_count > 0 || division->uses_mpi)) {
        mf_hint(ctx, "save it as a file first");
        return mf_bad_config(ctx, NULL, "--shard and --mpi cannot read the stream %s", path);
    }
    if (mf_is_pipe(path))
        MF_TRY(unpack_pipe(self->run, path, may_become_source, self, &path));
    return add_named(self, path);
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
        const size_t earlier_count = self->sources.count;
        for (size_t j = 0; j < state.input->paths.count; j++) {
            state.path_index = path_count++;
            MF_TRY(add_pattern(&state, &state.input->paths.items[j]));
        }
        const named_companion *lone = &state.companion;
        if (lone->path && self->sources.count == earlier_count)
            discover_add_source(self, lone->path, state.input->label, lone->input_step,
                                lone->path_index);
    }
    return MF_OK;
}
