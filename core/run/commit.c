#include "run/commit.h"

#include "host/identity.h"
#include "host/panic.h"
#include "run/record.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/table_file.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef enum move_outcome { NOT_MOVED, CREATED, EXCHANGED, REPLACED } move_outcome;

typedef struct move {
    const char *from, *to;
    move_outcome outcome;
} move;

typedef struct commit {
    const run *run;
    mf_groups inputs;
    mf_texts earlier_files; /* of the result that this one replaces */
    bool writes_into_input; /* the output folder is in a source */
    mf_groups destinations; /* by interned path */
    MF_VECTOR(move) moves;
    mf_texts stale_paths;
} commit;

bool is_output_file(const journal_entry *entry)
{
    return entry->kind == ENTRY_FILE && !(entry->value & (MF_FILE_PART | MF_FILE_STDOUT));
}

static void add_input(commit *self, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        identity_add(&self->inputs, &status);
}

static bool is_input(const commit *self, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && identity_is_among(&self->inputs, &status);
}

static void find_inputs(commit *self)
{
    mf_context *ctx = self->run->ctx;
    add_input(self, self->run->pipeline->path);
    for (size_t i = 0; i < self->run->sources.count; i++) {
        const mf_source *read = &self->run->sources.items[i].info;
        add_input(self, read->path);
        if (mf_equal(read->format, MF_RESULT_INPUT))
            add_input(self, mf_path_join(ctx, read->path, MF_TABLE_FILE));
    }
    char resolved[PATH_MAX];
    for (const char *folder = realpath(self->run->pipeline->output_dir, resolved);
         folder && !mf_equal(folder, "/"); folder = mf_path_folder(ctx, folder))
        self->writes_into_input |= is_input(self, folder);
}

/* In a source's folder, any file that no earlier run wrote may be part of the input. */
static bool replaces_input(const commit *self, const journal_entry *entry, const char *to)
{
    if (is_input(self, to))
        return true;
    if (!self->writes_into_input || entry->value & MF_FILE_AT_PATH || !mf_is_file(to))
        return false;
    for (size_t i = 0; i < self->earlier_files.count; i++) {
        if (mf_equal(self->earlier_files.items[i], entry->text))
            return false;
    }
    return true;
}

static bool is_destination(const commit *self, const char *path)
{
    return mf_groups_find(&self->destinations, MF_KEY(mf_intern(self->run->ctx, path))) !=
           MF_NO_GROUP;
}

static mf_status plan_moves(commit *self)
{
    mf_context *ctx = self->run->ctx;
    for (size_t row = 0; row < self->run->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->run->journal, row);
        if (!is_output_file(&entry) || !entry.detail)
            continue;
        const uint32_t flags = (uint32_t)entry.value;
        const char *to = staging_target(
            ctx, staging_destination(ctx, call_of(ctx)->staging, entry.text, flags), flags);
        if (is_destination(self, to)) {
            mf_hint(ctx, "remove the repeated emitter, or give one of the two another file name");
            return mf_bad_config(ctx, NULL, "%s is written twice", to);
        }
        if (replaces_input(self, &entry, to)) {
            mf_hint(ctx, "choose another place for the output");
            return mf_bad_config(ctx, NULL, "the output %s would replace an input", to);
        }
        mf_groups_add(&self->destinations, MF_KEY(mf_intern(ctx, to)));
        *MF_PUSH(ctx, &self->moves) = (move){entry.detail, to, NOT_MOVED};
    }
    return MF_OK;
}

static bool exchange(const move *files)
{
    return renameat2(AT_FDCWD, files->from, AT_FDCWD, files->to, RENAME_EXCHANGE) == 0;
}

/* An exchange keeps the old file, under the temporary name, until the whole commit has worked. */
static move_outcome make_move(const move *planned)
{
    if (exchange(planned))
        return EXCHANGED;
    const bool is_new = access(planned->to, F_OK) != 0;
    if (rename(planned->from, planned->to) != 0)
        return NOT_MOVED;
    return is_new ? CREATED : REPLACED;
}

static mf_status move_all_or_none(commit *self)
{
    mf_context *ctx = self->run->ctx;
    /* run.json was staged last, so it never lists a file that is not there. */
    for (size_t i = 0; i < self->moves.count; i++) {
        move *next = &self->moves.items[i];
        next->outcome = make_move(next);
        if (next->outcome != NOT_MOVED)
            continue;
        const int error_number = errno;
        for (const move *made = self->moves.items; made < next; made++) {
            if (made->outcome == EXCHANGED)
                exchange(made);
            else if (made->outcome == CREATED)
                unlink(made->to);
        }
        mf_hint(ctx, "check the permissions there, or write elsewhere");
        return mf_fail(ctx, "cannot write %s: %s", next->to, mf_errno_text(ctx, error_number));
    }
    return MF_OK;
}

static void plan_removals(commit *self)
{
    mf_context *ctx = self->run->ctx;
    const char *folder = self->run->pipeline->output_dir;
    if (!is_destination(self, mf_path_join(ctx, folder, RECORD_FILE)))
        return;
    for (size_t i = 0; i < self->earlier_files.count; i++) {
        const char *path = mf_path_join(ctx, folder, self->earlier_files.items[i]);
        if (!is_destination(self, path) && !is_input(self, path))
            *MF_PUSH(ctx, &self->stale_paths) = path;
    }
    staging_sweep(ctx, folder);
}

static void remove_stale_files(const commit *self)
{
    mf_context *ctx = self->run->ctx;
    for (size_t i = 0; i < self->stale_paths.count; i++) {
        const char *path = self->stale_paths.items[i];
        if (unlink(path) != 0 && errno != ENOENT)
            mf_warn(ctx, "cannot remove %s of an earlier run: %s", path, mf_errno_text(ctx, errno));
    }
}

/* Half of a result is worse than either whole. So the renames outlast a signal, even a SIGKILL to
 * the command or its process group. */
static void become_uninterruptible(void)
{
    static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < MF_COUNT_OF(stop_signals); i++)
        (void)signal(stop_signals[i], SIG_IGN);
    last_words_mark_commit(COMMIT_BEGUN);
    prctl(PR_SET_PDEATHSIG, 0);
    setpgid(0, 0);
}

mf_status commit_files(run *self)
{
    mf_context *ctx = self->ctx;
    commit state = {.run = self,
                    .inputs = identities_create(ctx),
                    .earlier_files = record_earlier_files(ctx, self->pipeline->output_dir),
                    .destinations = mf_groups_create(ctx, 1)};
    find_inputs(&state);
    MF_TRY(plan_moves(&state));
    plan_removals(&state);

    /* Nothing below allocates unless it has failed, so a lack of memory cannot stop it halfway. */
    const pid_t group = getpgrp();
    become_uninterruptible();
    const mf_status status = move_all_or_none(&state);
    if (status == MF_OK) {
        last_words_mark_commit(COMMIT_DONE);
        remove_stale_files(&state);
    }
    setpgid(0, group);
    return status;
}
