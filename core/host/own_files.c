#include "host/own_files.h"

#include "host/identity.h"
#include "host/staging.h"
#include <fcntl.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <stdio.h>
#include <string.h>

#define KEPT_MARK ".kept-"
#define BLOCK_BYTES ((size_t)256 * 1024)
/* Reading a larger file again would cost a noticeable part of the run. */
#define MAX_HASHED_BYTES ((off_t)32 << 20)
#define MAX_RECORD_BYTES ((off_t)256 << 20)
#define NS_PER_S 1000000000
/* How much later than its run.json the file of a copied folder may be. */
#define COPYING_S 2

static long seal_of(time_t modified_s, off_t size_bytes)
{
    return (long)(digest_number((uint64_t)modified_s, (uint64_t)size_bytes) % NS_PER_S);
}

bool is_sealed(const struct stat *status)
{
    return S_ISREG(status->st_mode) &&
           status->st_mtim.tv_nsec == seal_of(status->st_mtime, status->st_size);
}

/* Where this fails, or the file system keeps coarser times, the file counts as another's. */
void seal_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || is_sealed(&status))
        return;
    const bool would_lie_ahead = seal_of(status.st_mtime, status.st_size) > status.st_mtim.tv_nsec;
    const time_t modified_s = status.st_mtime - would_lie_ahead;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                                     {modified_s, seal_of(modified_s, status.st_size)}};
    utimensat(AT_FDCWD, path, times, 0);
}

/* Several words at a time, since one chain of multiplications is slower than reading. */
static uint64_t digest_block(const char *block, size_t size_bytes, uint64_t digest)
{
    uint64_t lanes[8] = {0};
    for (; size_bytes >= sizeof lanes; size_bytes -= sizeof lanes) {
        for (size_t i = 0; i < MF_COUNT_OF(lanes); i++, block += sizeof *lanes) {
            uint64_t word = 0;
            memcpy(&word, block, sizeof word);
            lanes[i] = (lanes[i] ^ lanes[i] >> 32 ^ word) * 0x9e3779b97f4a7c15U + 1;
        }
    }
    return mf_hash_bytes(block, size_bytes, mf_hash_bytes(lanes, sizeof lanes, digest));
}

const char *fingerprint_of_file(mf_context *ctx, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return "";
    uint64_t digest = digest_number((uint64_t)status.st_size, 0);
    FILE *file = status.st_size <= MAX_HASHED_BYTES ? fopen(path, "rbe") : NULL;
    if (!file)
        return mf_format(ctx, "%jd@%jd.%09ld", (intmax_t)status.st_size, (intmax_t)status.st_mtime,
                         status.st_mtim.tv_nsec);
    char *block = mf_realloc(ctx, NULL, BLOCK_BYTES, 1);
    for (size_t size_bytes = 0; (size_bytes = fread(block, 1, BLOCK_BYTES, file)) > 0;)
        digest = digest_block(block, size_bytes, digest);
    (void)fclose(file);
    mf_free(ctx, block);
    return mf_format(ctx, "%016" PRIx64, digest);
}

const char *fingerprint_of_record(mf_context *ctx, const char *text)
{
    return mf_format(ctx, "%016" PRIx64, digest_text(text, 0));
}

bool have_same_bytes(mf_context *ctx, const char *first_path, const char *second_path)
{
    struct stat status[2];
    if (lstat(first_path, &status[0]) != 0 || lstat(second_path, &status[1]) != 0 ||
        !S_ISREG(status[0].st_mode) || !S_ISREG(status[1].st_mode) ||
        status[0].st_size != status[1].st_size)
        return false;
    FILE *first = fopen(first_path, "rbe");
    FILE *second = fopen(second_path, "rbe");
    char *blocks = mf_realloc(ctx, NULL, 2, BLOCK_BYTES);
    bool are_same = first && second;
    for (off_t left_bytes = status[0].st_size; are_same && left_bytes > 0;
         left_bytes -= (off_t)BLOCK_BYTES) {
        const size_t size_bytes = MF_MIN((size_t)left_bytes, BLOCK_BYTES);
        are_same = fread(blocks, size_bytes, 1, first) == 1 &&
                   fread(blocks + BLOCK_BYTES, size_bytes, 1, second) == 1 &&
                   memcmp(blocks, blocks + BLOCK_BYTES, size_bytes) == 0;
    }
    mf_free(ctx, blocks);
    if (first)
        (void)fclose(first);
    if (second)
        (void)fclose(second);
    return are_same;
}

/* NULL unless it is a regular file of a size that a record can have. */
static char *read_record(mf_context *ctx, const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode) || status->st_size > MAX_RECORD_BYTES)
        return NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *text = mf_alloc(ctx, (size_t)status->st_size + 1, 1);
    text[fread(text, 1, (size_t)status->st_size, file)] = '\0';
    (void)fclose(file);
    return text;
}

static void add_listed(mf_context *ctx, const json_object *record, const char *folder,
                       earlier_run *earlier)
{
    const json_object *names = json_object_object_get(record, folder ? "files" : "files_elsewhere");
    const json_object *fingerprints = json_object_object_get(record, "fingerprints");
    const bool is_list = json_object_is_type(names, json_type_array);
    for (size_t i = 0; is_list && i < json_object_array_length(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        if (folder ? !is_plain_file_name(name) : !name)
            continue;
        const char *fingerprint =
            json_object_get_string(json_object_object_get(fingerprints, name));
        *MF_PUSH(ctx, &earlier->files) =
            (listed_file){.path = mf_path_join(ctx, folder ? folder : "", name),
                          .fingerprint = fingerprint ? mf_format(ctx, "%s", fingerprint) : NULL,
                          .is_elsewhere = !folder};
    }
}

earlier_run earlier_run_read(mf_context *ctx, const char *folder)
{
    earlier_run earlier = {0};
    struct stat status;
    char *text = read_record(ctx, mf_path_join(ctx, folder, RECORD_FILE), &status);
    json_object *record = text ? json_tokener_parse(text) : NULL;
    /* Another tool's run.json says nothing about what moeflow wrote. */
    if (text && json_object_object_get(record, "result_format")) {
        earlier = (earlier_run){.is_recorded = true,
                                .has_fingerprints = json_object_object_get(record, "fingerprints"),
                                .recorded = status.st_mtim};
        add_listed(ctx, record, folder, &earlier);
        add_listed(ctx, record, NULL, &earlier);
    }
    json_object_put(record);
    mf_free(ctx, text);
    return earlier;
}

const listed_file *earlier_run_find(const earlier_run *earlier, const char *path)
{
    for (size_t i = 0; i < earlier->files.count; i++) {
        if (mf_equal(earlier->files.items[i].path, path))
            return &earlier->files.items[i];
    }
    return NULL;
}

static bool is_later(int64_t seconds, int64_t nanoseconds, struct timespec than)
{
    return seconds != than.tv_sec ? seconds > than.tv_sec : nanoseconds > than.tv_nsec;
}

/* Version 1.0 left no fingerprints, but it wrote run.json last. A later file was changed, unless
 * it came into being just after run.json, as in a copy of the folder. */
static bool predates_record(const earlier_run *earlier, const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_MTIME | STATX_BTIME, &status) != 0)
        return false;
    if (!is_later(status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec, earlier->recorded))
        return true;
    return status.stx_mask & STATX_BTIME &&
           is_later(status.stx_btime.tv_sec, status.stx_btime.tv_nsec, earlier->recorded) &&
           !is_later(status.stx_mtime.tv_sec - COPYING_S, status.stx_mtime.tv_nsec,
                     earlier->recorded);
}

static bool is_record_as_written(mf_context *ctx, const listed_file *listed)
{
    char *text = read_record(ctx, listed->path, &(struct stat){0});
    char *own = text ? strstr(text, listed->fingerprint) : NULL;
    if (!own || strlen(listed->fingerprint) != strlen(BLANK_FINGERPRINT))
        return false;
    memset(own, BLANK_FINGERPRINT[0], strlen(BLANK_FINGERPRINT));
    return mf_equal(fingerprint_of_record(ctx, text), listed->fingerprint);
}

bool is_as_written(mf_context *ctx, const earlier_run *earlier, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const listed_file *listed = earlier_run_find(earlier, path);
    if (!listed || !listed->fingerprint)
        return is_sealed(&status) ||
               (listed && !earlier->has_fingerprints && predates_record(earlier, path));
    return mf_equal(mf_path_name(path), RECORD_FILE)
               ? is_record_as_written(ctx, listed)
               : mf_equal(fingerprint_of_file(ctx, path), listed->fingerprint);
}

const char *kept_path(mf_context *ctx, const char *path)
{
    const char *name = mf_path_name(path);
    const char *ending = strchrnul(name + (name[0] == '.'), '.');
    for (unsigned number = 1;; number++) {
        const char *kept =
            mf_format(ctx, "%.*s" KEPT_MARK "%u%s", (int)(ending - path), path, number, ending);
        if (lstat(kept, &(struct stat){0}) != 0)
            return kept;
    }
}

static bool is_kept_name(const char *name)
{
    const char *mark = strstr(name, KEPT_MARK);
    const char *number = mark ? mark + strlen(KEPT_MARK) : "";
    const size_t digit_count = strspn(number, "0123456789");
    return digit_count > 0 && strchr(".", number[digit_count]);
}

static bool is_own_entry(mf_context *ctx, const earlier_run *earlier, const char *folder,
                         const char *name)
{
    if (mf_equal(name, PARTIALS_FOLDER))
        return mf_is_file(mf_path_join(ctx, folder, PARTIALS_FOLDER "/" PLAN_FILE));
    if (is_kept_name(name) || !earlier->is_recorded)
        return is_kept_name(name);
    const listed_file *listed = earlier_run_find(earlier, mf_path_join(ctx, folder, name));
    return mf_equal(name, MF_BY_SOURCE_FOLDER) || (listed && !listed->is_elsewhere);
}

bool own_files_find(mf_context *ctx, const char *folder, mf_texts *names)
{
    const earlier_run earlier = earlier_run_read(ctx, folder);
    size_t kept_count = 0;
    for (size_t i = 0; names && i < names->count; i++) {
        if (!is_own_entry(ctx, &earlier, folder, names->items[i]))
            names->items[kept_count++] = names->items[i];
    }
    if (names)
        names->count = kept_count;
    return earlier.is_recorded || is_own_entry(ctx, &earlier, folder, PARTIALS_FOLDER);
}
