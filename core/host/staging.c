#include "host/staging.h"

#include "host/call.h"
#include "host/progress.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct mf_file {
    const char *name, *destination, *staged_path;
    uint32_t flags;
    int descriptor; /* -1 when closed or never opened */
    int error_number;
    mf_bytes footer;
};

static const char *machine_prefix(mf_context *ctx)
{
    char host_name[256] = "";
    gethostname(host_name, sizeof host_name - 1);
    return mf_format(ctx, ".moeflow-%08x-",
                     (unsigned)mf_hash_bytes(host_name, strlen(host_name), 0));
}

mf_status staging_create(mf_context *ctx, const char *output_dir, staging *area)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && temporary[0] ? temporary : "/tmp";
    staging_sweep(ctx, temporary);
    const char *prefix = mf_format(ctx, "%s%ld-", machine_prefix(ctx), (long)getpid());
    char *scratch_dir = mf_format(ctx, "%s/%sXXXXXX", temporary, prefix);
    if (!mkdtemp(scratch_dir)) {
        const char *reason = mf_errno_text(ctx, errno);
        mf_hint(ctx, "set TMPDIR to a folder that you can write to");
        return mf_fail(ctx, "cannot make a scratch folder in %s: %s", temporary, reason);
    }
    *area = (staging){scratch_dir, output_dir, prefix, TRAVEL_NONE};
    return MF_OK;
}

/* Unique among the processes and threads of one run. */
static const char *unique_name(mf_context *ctx)
{
    static atomic_uint counter;
    return mf_format(ctx, "%ld-%u", (long)getpid(), counter++);
}

const char *staging_scratch_path(mf_context *ctx, const staging *area)
{
    return mf_path_join(ctx, area->scratch_dir, unique_name(ctx));
}

static void remember_for_cleanup(mf_context *ctx, const staging *area, const char *path)
{
    char working_dir[PATH_MAX] = "";
    if (!getcwd(working_dir, sizeof working_dir))
        working_dir[0] = '\0';
    const char *link = staging_scratch_path(ctx, area);
    /* Without the link the file outlives a failed run only until a later run sweeps it. */
    if (symlink(mf_path_join(ctx, working_dir, path), link) != 0)
        return;
}

typedef enum removal { FIRST_PASSES, LAST_PASS, INSIDE_COPY } removal;

static void remove_folder(int parent, const char *name, bool is_scratch);

/* Removes an entry of the scratch folder, with the staged file or the empty folder that it links
 * to. The link to a folder that is not empty stays, except in the last pass. */
static bool remove_entry(int folder, const char *name, removal pass)
{
    char target[PATH_MAX] = "";
    if (pass != INSIDE_COPY && readlinkat(folder, name, target, sizeof target - 1) > 0) {
        if (mf_starts_with(mf_path_name(target), ".moeflow-"))
            unlink(target);
        else if (rmdir(target) != 0 && pass != LAST_PASS)
            return false;
    }
    if (unlinkat(folder, name, 0) == 0)
        return true;
    if (!mf_equal(name, ".") && !mf_equal(name, ".."))
        remove_folder(folder, name, false);
    return false;
}

static bool remove_entries(int folder, removal pass)
{
    _Alignas(struct dirent64) char entries[4096];
    bool has_removed = false;
    lseek(folder, 0, SEEK_SET);
    for (long size_bytes = 0;
         (size_bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size_bytes;) {
            const struct dirent64 *entry = (const void *)at;
            has_removed |= remove_entry(folder, entry->d_name, pass);
            at += entry->d_reclen;
        }
    }
    return has_removed;
}

/* It must work when memory has run out, so it does without `opendir`. */
static void remove_folder(int parent, const char *name, bool is_scratch)
{
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    while (remove_entries(folder, is_scratch ? FIRST_PASSES : INSIDE_COPY))
        continue;
    if (is_scratch)
        remove_entries(folder, LAST_PASS);
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_scratch(const char *scratch_dir)
{
    remove_folder(AT_FDCWD, scratch_dir, true);
}

void staging_destroy(const staging *area)
{
    remove_scratch(area->scratch_dir);
}

void staging_sweep(mf_context *ctx, const char *folder)
{
    const char *prefix = machine_prefix(ctx);
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing)) != NULL;) {
        if (!mf_starts_with(entry->d_name, prefix))
            continue;
        const long owner = strtol(entry->d_name + strlen(prefix), NULL, 10);
        const char *path = mf_path_join(ctx, folder, entry->d_name);
        struct stat status;
        if (owner <= 0 || kill((pid_t)owner, 0) == 0 || errno != ESRCH ||
            lstat(path, &status) != 0 || status.st_uid != geteuid())
            continue;
        if (S_ISDIR(status.st_mode))
            remove_scratch(path);
        else
            unlink(path);
    }
    if (listing)
        closedir(listing);
}

const char *staging_destination(mf_context *ctx, const staging *area, const char *name,
                                uint32_t flags)
{
    return mf_path_join(ctx, flags & MF_FILE_AT_PATH ? "" : area->output_dir, name);
}

const char *staging_target(mf_context *ctx, const char *destination, uint32_t flags)
{
    char target[PATH_MAX];
    struct stat status;
    const bool is_link = flags & MF_FILE_AT_PATH && lstat(destination, &status) == 0 &&
                         S_ISLNK(status.st_mode) && realpath(destination, target);
    return is_link ? mf_format(ctx, "%s", target) : destination;
}

mf_status staging_check_folder(mf_context *ctx, const char *folder)
{
    const char *existing = folder;
    while (access(existing, F_OK) != 0 && errno == ENOENT && !mf_equal(existing, "."))
        existing = mf_path_folder(ctx, existing);
    errno = ENOTDIR;
    if (mf_is_folder(existing) && access(existing, W_OK | X_OK) == 0)
        return MF_OK;
    const char *reason = mf_errno_text(ctx, errno);
    mf_hint(ctx, "choose another --output-dir");
    return mf_fail(ctx, "cannot write to the folder %s: %s", folder, reason);
}

static bool is_beside_source(uint32_t flags)
{
    return (flags & (MF_FILE_AT_PATH | MF_FILE_PART)) == MF_FILE_AT_PATH;
}

bool staging_travels(const staging *area, uint32_t flags)
{
    return area->travel == TRAVEL_ALL ||
           (area->travel == TRAVEL_SHARED && !is_beside_source(flags));
}

bool make_folders(mf_context *ctx, const staging *area, const char *folder)
{
    char *path = mf_format(ctx, "%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        if (!mf_is_folder(path)) {
            const bool is_made = mkdir(path, 0777) == 0;
            if (!is_made && errno != EEXIST)
                return false;
            if (is_made && area)
                remember_for_cleanup(ctx, area, path);
        }
        *slash = '/';
    }
    return true;
}

/* Such as /dev/null or a pipe that the user named: it takes the bytes as they come, and must never
 * be replaced. One that merely lies in the output folder is not written to. */
static bool is_stream(const char *path, uint32_t flags)
{
    struct stat status;
    return flags & MF_FILE_AT_PATH && stat(path, &status) == 0 && !S_ISREG(status.st_mode) &&
           !S_ISDIR(status.st_mode);
}

const char *staging_temporary(mf_context *ctx, const staging *area, const char *destination,
                              uint32_t flags)
{
    destination = staging_target(ctx, destination, flags);
    if (is_stream(destination, flags))
        return staging_scratch_path(ctx, area);
    const char *folder = mf_path_folder(ctx, destination);
    struct stat status;
    const bool is_folder = lstat(destination, &status) == 0 && S_ISDIR(status.st_mode);
    errno = EISDIR;
    if (is_folder || !make_folders(ctx, area, folder))
        return NULL;
    const char *path =
        mf_path_join(ctx, folder, mf_format(ctx, "%s%s", area->name_prefix, unique_name(ctx)));
    remember_for_cleanup(ctx, area, path);
    return path;
}

static void create_file(mf_context *ctx, const staging *area, mf_file *file)
{
    if (!(file->flags & MF_FILE_PART) && is_stream(file->destination, file->flags)) {
        progress_end();
        file->descriptor = open(file->destination, O_WRONLY | O_CLOEXEC);
    } else {
        file->staged_path = staging_travels(area, file->flags)
                                ? staging_scratch_path(ctx, area)
                                : staging_temporary(ctx, area, file->destination, file->flags);
        if (file->staged_path)
            file->descriptor =
                open(file->staged_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    file->error_number = file->descriptor < 0 ? errno : 0;
}

bool is_plain_file_name(const char *name)
{
    return name && name[0] != '.' && name[0] != '\0' && !strchr(name, '/');
}

static void begin_part(mf_context *ctx, mf_file *file, const mf_file_spec *spec)
{
    if (!(file->flags & MF_FILE_PART)) {
        file->footer =
            (mf_bytes){mf_copy_text(ctx, spec->footer.data, spec->footer.size), spec->footer.size};
        staged_file_write(file, spec->header.data, spec->header.size);
        return;
    }
    const part_preamble preamble = {spec->header.size, spec->separator.size, spec->footer.size};
    staged_file_write(file, &preamble, sizeof preamble);
    staged_file_write(file, spec->header.data, spec->header.size);
    staged_file_write(file, spec->separator.data, spec->separator.size);
    staged_file_write(file, spec->footer.data, spec->footer.size);
}

mf_file *staged_file_open(mf_context *ctx, const staging *area, const mf_file_spec *spec)
{
    mf_file *file = MF_NEW(ctx, mf_file, 1);
    *file = (mf_file){.flags = spec->flags, .descriptor = -1};
    if (spec->flags & MF_FILE_STDOUT) {
        progress_end();
        file->flags = MF_FILE_STDOUT;
        file->name = file->destination = "standard output";
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        file->error_number = file->descriptor < 0 ? errno : 0;
        return file;
    }
    file->name = mf_format(ctx, "%s", spec->name);
    file->destination = staging_destination(ctx, area, spec->name, spec->flags);
    if (ctx->source_count <= 1)
        file->flags &= ~(uint32_t)MF_FILE_PART;
    if (!(spec->flags & MF_FILE_AT_PATH) && !is_plain_file_name(spec->name))
        file->error_number = EINVAL;
    else
        create_file(ctx, area, file);
    if (spec->flags & MF_FILE_PART)
        begin_part(ctx, file, spec);
    return file;
}

bool staged_file_write(mf_file *file, const void *data, size_t size_bytes)
{
    for (size_t done_bytes = 0; done_bytes < size_bytes && file->error_number == 0;) {
        const ssize_t written_bytes =
            write(file->descriptor, (const char *)data + done_bytes, size_bytes - done_bytes);
        if (written_bytes >= 0)
            done_bytes += (size_t)written_bytes;
        else if (errno != EINTR)
            file->error_number = errno;
    }
    /* A reader of standard output, such as `head`, may leave once it has enough. */
    return file->error_number == 0 || (file->error_number == EPIPE && file->flags & MF_FILE_STDOUT);
}

/* A file beside a source may be unwritable for that source alone. Any other failure would only
 * cost further sources, and a result without them must not replace the earlier one. */
static mf_status fail_to_write(mf_context *ctx, const mf_file *file)
{
    const journal_entry failure = {
        .kind = ENTRY_OUTPUT_FAILED,
        .text = mf_format(ctx, "cannot write %s: %s", file->destination,
                          mf_errno_text(ctx, file->error_number)),
        .detail = "check the free space and the permissions there, or write elsewhere"};
    if (!is_beside_source(file->flags) || file->error_number == ENOSPC ||
        file->error_number == EDQUOT)
        call_record(call_of(ctx), failure);
    return call_fail_as(ctx, &failure);
}

mf_status staged_file_close(mf_context *ctx, mf_file *file, bool is_kept)
{
    bool is_whole = staged_file_write(file, file->footer.data, file->footer.size);
    if (file->descriptor >= 0 && close(file->descriptor) != 0 && is_whole) {
        file->error_number = errno;
        is_whole = false;
    }
    file->descriptor = -1;
    if (!is_whole)
        return fail_to_write(ctx, file);
    if (is_kept)
        call_record(call_of(ctx), (journal_entry){.kind = ENTRY_FILE,
                                                  .text = file->name,
                                                  .detail = file->staged_path,
                                                  .value = file->flags});
    return MF_OK;
}
