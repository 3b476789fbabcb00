/* moeflow-unpack PACKED DESTINATION MAX_BYTES MAX_ENTRIES [head]
 *
 * Makes DESTINATION a folder with the files of an archive, or the plain form of a compressed file.
 * It makes no link or device, so no name can lead elsewhere. With "head" it stops quietly at
 * MAX_BYTES. It prints the counts of bytes, of entries and of those left out, or else the cause. */
#include "run/unpack_protocol.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES ((size_t)256 * 1024)
#define MAX_NAME_DEPTH 64

typedef struct unpacking {
    struct archive *archive;
    const char *destination;
    uint64_t max_bytes, max_entries;
    uint64_t size_bytes, entry_count, left_out_count;
} unpacking;

static unpack_exit fail(unpack_exit code, const char *name, const char *cause)
{
    printf("%s%s%s", name ? name : "", name ? ": " : "", cause ? cause : "it cannot be decoded");
    return code;
}

static unpack_exit fail_to_write(const char *name)
{
    const bool is_disks = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail(is_disks ? UNPACK_NO_ROOM : UNPACK_DAMAGED, name, strerror(errno));
}

/* The name's place below the destination, with the folders above it made. */
static unpack_exit place(unpacking *self, const char *name, char path[PATH_MAX])
{
    size_t size_bytes = (size_t)snprintf(path, PATH_MAX, "%s", self->destination);
    int depth = 0;
    for (const char *part = name; *(part += strspn(part, "/")) != '\0';) {
        const size_t part_bytes = strcspn(part, "/");
        if (part_bytes == 2 && memcmp(part, "..", 2) == 0)
            return fail(UNPACK_DAMAGED, name, "the name leads out of the archive");
        if (++depth > MAX_NAME_DEPTH || size_bytes + part_bytes + 2 > PATH_MAX)
            return fail(UNPACK_DAMAGED, NULL, "a name is too long, or more than 64 folders deep");
        if (mkdir(path, 0700) == 0)
            self->entry_count += depth > 1;
        else if (errno != EEXIST)
            return fail_to_write(name);
        size_bytes += (size_t)sprintf(path + size_bytes, "/%.*s", (int)part_bytes, part);
        part += part_bytes;
    }
    return UNPACK_DONE;
}

static unpack_exit copy_data(unpacking *self, const char *name, FILE *file)
{
    static char block[BLOCK_BYTES];
    for (;;) {
        const la_ssize_t read_bytes = archive_read_data(self->archive, block, sizeof block);
        if (read_bytes == 0)
            return UNPACK_DONE;
        if (read_bytes < 0)
            return fail(UNPACK_DAMAGED, name, archive_error_string(self->archive));
        self->size_bytes += (uint64_t)read_bytes;
        if (self->size_bytes > self->max_bytes)
            return UNPACK_TOO_LARGE;
        if (fwrite(block, (size_t)read_bytes, 1, file) != 1)
            return fail_to_write(name);
    }
}

/* As with tar, a later entry replaces one of the same name. */
static unpack_exit write_file(unpacking *self, const char *name, const char *path)
{
    unlink(path);
    FILE *file = fopen(path, "wbxe");
    if (!file)
        return fail_to_write(name);
    const unpack_exit code = copy_data(self, name, file);
    return fclose(file) != 0 && code == UNPACK_DONE ? fail_to_write(name) : code;
}

static unpack_exit write_entry(unpacking *self, struct archive_entry *entry)
{
    if (archive_format(self->archive) == ARCHIVE_FORMAT_RAW)
        return write_file(self, NULL, self->destination);
    const char *name = archive_entry_pathname(entry);
    const char *twin = archive_entry_hardlink(entry);
    const mode_t type = archive_entry_filetype(entry);
    if (!name || (!twin && type != AE_IFREG && type != AE_IFDIR)) {
        self->left_out_count++;
        return UNPACK_DONE;
    }
    char path[PATH_MAX];
    char twin_path[PATH_MAX];
    unpack_exit code = place(self, name, path);
    if (code == UNPACK_DONE && twin)
        code = place(self, twin, twin_path);
    if (code != UNPACK_DONE)
        return code;
    if (!twin && type == AE_IFREG)
        return write_file(self, name, path);
    const bool is_made = (twin ? link(twin_path, path) : mkdir(path, 0700)) == 0;
    return is_made || errno == EEXIST ? UNPACK_DONE : fail_to_write(name);
}

static unpack_exit write_entries(unpacking *self)
{
    for (;;) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(self->archive, &entry);
        if (result == ARCHIVE_EOF && self->entry_count == self->left_out_count)
            return mkdir(self->destination, 0700) == 0 ? UNPACK_DONE : fail_to_write(NULL);
        if (result == ARCHIVE_EOF)
            return UNPACK_DONE;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return fail(UNPACK_DAMAGED, NULL, archive_error_string(self->archive));
        if (++self->entry_count > self->max_entries)
            return UNPACK_TOO_MANY;
        const unpack_exit code = write_entry(self, entry);
        if (code != UNPACK_DONE)
            return code;
    }
}

/* Not every filter, since libarchive runs other programs for some. */
static struct archive *create_reader(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_raw(archive);
    return archive;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return (int)fail(UNPACK_DAMAGED, NULL, "moeflow runs this program itself");
    /* libarchive gives the names of a zip in the locale's encoding. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    unpacking self = {.archive = create_reader(),
                      .destination = argv[2],
                      .max_bytes = strtoull(argv[3], NULL, 10),
                      .max_entries = strtoull(argv[4], NULL, 10)};
    unpack_exit code = archive_read_open_filename(self.archive, argv[1], BLOCK_BYTES) == ARCHIVE_OK
                           ? write_entries(&self)
                           : fail(UNPACK_DAMAGED, NULL, archive_error_string(self.archive));
    if (code == UNPACK_DONE && archive_format(self.archive) == ARCHIVE_FORMAT_RAW &&
        archive_filter_count(self.archive) < 2)
        code = fail(UNPACK_DAMAGED, NULL, "its header is damaged");
    if (code == UNPACK_TOO_LARGE && argc > 5)
        code = UNPACK_DONE;
    if (code == UNPACK_DONE)
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64, self.size_bytes, self.entry_count,
               self.left_out_count);
    archive_read_free(self.archive);
    return (int)code;
}
