#include "run/commit.h"

#include "host/identity.h"
#include "host/own_files.h"
#include "host/panic.h"
#include "run/claims.h"
#include "run/record.h"
#include "run/unpack.h"
#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef enum move_outcome { NOT_MOVED, CREATED, EXCHANGED, REPLACED } move_outcome;

typedef struct move {
    const char *from, *to;
    bool makes_way; /* `from` is not a staged file, but one that is kept under a new name */
    move_outcome outcome;
} move;

typedef struct commit {
    run *run;
    mf_groups inputs;
    earlier_run earlier;    /* whose result this one replaces */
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
        add_input(self, unpack_outermost(ctx, read->path));
        if (mf_equal(read->format, MF_RESULT_INPUT))
            add_input(self, mf_path_join(ctx, read->path, MF_TABLE_FILE));
    }
}

static commit commit_create(run *of_run)
{
    mf_context *ctx = of_run->ctx;
    commit self = {.run = of_run,
                   .inputs = identities_create(ctx),
                   .earlier = earlier_run_read(ctx, of_run->pipeline->output_dir),
                   .destinations = mf_groups_create(ctx, 1)};
    find_inputs(&self);
    return self;
}

/* For a file of the output folder that is not as a run left it. One that a run wrote and somebody
 * changed is the profiler's only in a profile's folder. */
static bool is_profiles(const commit *self, const char *path)
{
    if (!mf_is_file(path))
        return false;
    if (earlier_run_find(&self->earlier, path))
        return claim_is_made(self->run, self->run->pipeline->output_dir) &&
               claim_is_made(self->run, path);
    return claim_is_made(self->run, path);
}

static mf_status refuse_to_replace(mf_context *ctx, const char *path, const char *what)
{
    mf_hint(ctx, "choose another place for the output");
    return mf_bad_config(ctx, NULL, "the output %s would replace %s", path, what);
}

static bool names_result_table(const pipeline *running, const char *file_name)
{
    const size_t stem_bytes = strcspn(file_name, ".");
    for (size_t i = 0; i < running->steps.count; i++) {
        for (const mf_table_decl *const *table = running->steps.items[i].component->produces;
             table && *table; table++) {
            if ((*table)->flags & MF_TABLE_RESULT && strlen((*table)->name) == stem_bytes &&
                strncmp((*table)->name, file_name, stem_bytes) == 0)
                return mf_equal(file_name + stem_bytes, ".csv");
        }
    }
    return false;
}

mf_status commit_check_folder(run *self)
{
    mf_context *ctx = self->ctx;
    const commit state = commit_create(self);
    mf_texts names;
    mf_list_folder(ctx, self->pipeline->output_dir, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, self->pipeline->output_dir, names.items[i]);
        if (names_result_table(self->pipeline, names.items[i]) &&
            !is_as_written(ctx, &state.earlier, path) && is_profiles(&state, path))
            return refuse_to_replace(ctx, path, "a file of a profile");
    }
    return MF_OK;
}

static bool is_destination(const commit *self, const char *path)
{
    return mf_groups_find(&self->destinations, MF_KEY(mf_intern(self->run->ctx, path))) !=
           MF_NO_GROUP;
}

static void plan_to_keep(commit *self, const char *path)
{
    mf_context *ctx = self->run->ctx;
    const char *kept = kept_path(ctx, path);
    *MF_PUSH(ctx, &self->moves) = (move){.from = path, .to = kept, .makes_way = true};
    mf_warn(ctx, "%s %s; it is kept as %s", path,
            earlier_run_find(&self->earlier, path) ? "was changed since moeflow wrote it"
                                                   : "is not moeflow's, or was changed",
            mf_path_name(kept));
}

/* `staged` is NULL for run.json, which is written once its warnings are known. */
static mf_status clear_way(commit *self, const char *to, const char *staged, uint32_t flags)
{
    mf_context *ctx = self->run->ctx;
    if (is_destination(self, to)) {
        mf_hint(ctx, "remove the repeated emitter, or give one of the two another file name");
        return mf_bad_config(ctx, NULL, "%s is written twice", to);
    }
    mf_groups_add(&self->destinations, MF_KEY(mf_intern(ctx, to)));
    if (is_input(self, to))
        return refuse_to_replace(ctx, to, "an input");
    struct stat status;
    if (lstat(to, &status) != 0 || S_ISDIR(status.st_mode) ||
        is_as_written(ctx, &self->earlier, to))
        return MF_OK;
    if (!(flags & MF_FILE_AT_PATH) && is_profiles(self, to))
        return refuse_to_replace(ctx, to, "a file of a profile");
    if (!staged || !have_same_bytes(ctx, to, staged))
        plan_to_keep(self, to);
    return MF_OK;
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
        MF_TRY(clear_way(self, to, entry.detail, flags));
        if (flags & MF_FILE_AT_PATH)
            seal_file(entry.detail);
        *MF_PUSH(ctx, &self->moves) = (move){.from = entry.detail, .to = to};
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
    if (!planned->makes_way && exchange(planned))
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
        for (size_t undone = i; undone-- > 0;) {
            const move *made = &self->moves.items[undone];
            if (made->makes_way)
                (void)rename(made->to, made->from);
            else if (made->outcome == EXCHANGED)
                exchange(made);
            else if (made->outcome == CREATED)
                unlink(made->to);
        }
        mf_hint(ctx, "check the permissions there, or write elsewhere");
        return mf_fail(ctx, "cannot write %s: %s", next->to, mf_errno_text(ctx, error_number));
    }
    return MF_OK;
}

/* A changed file stays. It gets a new name where it would otherwise be taken for data. */
static void plan_removals(commit *self)
{
    mf_context *ctx = self->run->ctx;
    for (size_t i = 0; i < self->earlier.files.count; i++) {
        const listed_file *listed = &self->earlier.files.items[i];
        if (listed->is_elsewhere || is_destination(self, listed->path) ||
            is_input(self, listed->path) || !mf_is_file(listed->path))
            continue;
        mf_groups_add(&self->destinations, MF_KEY(mf_intern(ctx, listed->path)));
        if (is_as_written(ctx, &self->earlier, listed->path))
            *MF_PUSH(ctx, &self->stale_paths) = listed->path;
        else if (claim_is_made(self->run, listed->path) && !is_profiles(self, listed->path))
            plan_to_keep(self, listed->path);
    }
}

static mf_status plan_record(commit *self)
{
    mf_context *ctx = self->run->ctx;
    const char *folder = self->run->pipeline->output_dir;
    const char *to = mf_path_join(ctx, folder, RECORD_FILE);
    MF_TRY(clear_way(self, to, NULL, 0));
    plan_removals(self);
    staging_sweep(ctx, folder);
    MF_TRY(record_stage(self->run));
    const mf_table *journal = self->run->journal;
    *MF_PUSH(ctx, &self->moves) =
        (move){.from = journal_at(journal, journal->row_count - 1).detail, .to = to};
    return MF_OK;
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

mf_status commit_files(run *self, bool has_record)
{
    commit state = commit_create(self);
    MF_TRY(plan_moves(&state));
    if (has_record)
        MF_TRY(plan_record(&state));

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
