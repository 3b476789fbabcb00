#include "torch_file.h"

#include "program.h"
#include <string.h>
#include <zlib.h>

enum { DATA_ALIGNMENT = 64, FLAGS_UTF8_AND_SIZES_AFTER_DATA = 0x0808 };

static void put_number(FILE *file, uint64_t value, int size_bytes)
{
    for (int index = 0; index < size_bytes; index++)
        fputc((int)(value >> 8 * index & 255), file);
}

/* Pickle protocol 2. Python numbers every object in a memo, and refers to it on a second use. */
typedef struct pickler {
    FILE *file;
    int memo_count;
} pickler;

static int put_memoized(pickler *pickle, const char *opcodes)
{
    fprintf(pickle->file, "%sq%c", opcodes, pickle->memo_count);
    return pickle->memo_count++;
}

static int put_text(pickler *pickle, const char *text)
{
    fputc('X', pickle->file);
    put_number(pickle->file, strlen(text), 4);
    return put_memoized(pickle, text);
}

/* `*memo` is 0 before the first use. Text that ends a line is a global's module and name. */
static void put_repeated(pickler *pickle, int *memo, const char *text)
{
    if (*memo > 0)
        fprintf(pickle->file, "h%c", *memo);
    else
        *memo = strchr(text, '\n') ? put_memoized(pickle, text) : put_text(pickle, text);
}

static void put_int(pickler *pickle, int value)
{
    fputc(value < 256 ? 'K' : value < 65536 ? 'M' : 'J', pickle->file);
    put_number(pickle->file, (uint64_t)value, value < 256 ? 1 : value < 65536 ? 2 : 4);
}

static void put_pair(pickler *pickle, int first, int second)
{
    put_int(pickle, first);
    put_int(pickle, second);
    put_memoized(pickle, "\x86");
}

/* Each item is _rebuild_tensor_v2(storage, offset, shape, strides, False, OrderedDict()), where
 * the storage is the persistent id ("storage", LongStorage, key, "cpu", element count). */
static void put_tensor_list(FILE *file, const tensor *tensors, int tensor_count)
{
    pickler pickle = {file, 0};
    int rebuild = 0, storage = 0, storage_type = 0, location = 0, hooks = 0;
    put_memoized(&pickle, "\x80\x02]");
    fputc('(', file);
    for (int index = 0; index < tensor_count; index++) {
        const tensor *item = &tensors[index];
        put_repeated(&pickle, &rebuild, "ctorch._utils\n_rebuild_tensor_v2\n");
        fputs("((", file);
        put_repeated(&pickle, &storage, "storage");
        put_repeated(&pickle, &storage_type, "ctorch\nLongStorage\n");
        put_text(&pickle, (const char[]){(char)('0' + index), '\0'});
        put_repeated(&pickle, &location, "cpu");
        put_int(&pickle, item->row_count * item->column_count);
        put_memoized(&pickle, "t");
        fputc('Q', file);
        put_int(&pickle, 0);
        put_pair(&pickle, item->row_count, item->column_count);
        put_pair(&pickle, item->column_count, 1);
        fputc(0x89, file);
        put_repeated(&pickle, &hooks, "ccollections\nOrderedDict\n");
        put_memoized(&pickle, ")R");
        put_memoized(&pickle, "t");
        put_memoized(&pickle, "R");
    }
    fputs("e.", file);
}

typedef struct member {
    char name[64];
    uint64_t offset_bytes, size_bytes, checksum;
} member;

typedef struct archive {
    FILE *file;
    const char *stem;
    member members[MAX_TENSORS + 3];
    size_t member_count;
} archive;

static void put_checksum_and_sizes(FILE *file, const member *entry)
{
    put_number(file, entry->checksum, 4);
    put_number(file, entry->size_bytes, 4);
    put_number(file, entry->size_bytes, 4);
}

/* As PyTorch does, this pads the header so that the data is aligned, and leaves its sizes zero. */
static void add_member(archive *zip, const char *name, const void *data, size_t size_bytes)
{
    FILE *file = zip->file;
    member *entry = &zip->members[zip->member_count++];
    *entry = (member){"", (uint64_t)ftell(file), size_bytes, crc32_z(0, data, size_bytes)};
    snprintf(entry->name, sizeof entry->name, "%s/%s", zip->stem, name);
    const uint64_t header_end = entry->offset_bytes + 30 + strlen(entry->name) + 4;
    const uint64_t padding_bytes = (DATA_ALIGNMENT - header_end % DATA_ALIGNMENT) % DATA_ALIGNMENT;

    fputs("PK\3\4", file);
    put_number(file, 0, 2);
    put_number(file, FLAGS_UTF8_AND_SIZES_AFTER_DATA, 2);
    put_number(file, 0, 6); /* stored; no time or date */
    put_checksum_and_sizes(file, &(member){0});
    put_number(file, strlen(entry->name), 2);
    put_number(file, padding_bytes + 4, 2);
    fprintf(file, "%sFB", entry->name);
    put_number(file, padding_bytes, 2);
    for (uint64_t index = 0; index < padding_bytes; index++)
        fputc('Z', file);
    fwrite(data, 1, size_bytes, file);
    fputs("PK\7\10", file);
    put_checksum_and_sizes(file, entry);
}

static void put_directory(const archive *zip)
{
    FILE *file = zip->file;
    const long start_bytes = ftell(file);
    for (const member *entry = zip->members; entry < zip->members + zip->member_count; entry++) {
        fputs("PK\1\2", file);
        put_number(file, 0, 4); /* versions */
        put_number(file, FLAGS_UTF8_AND_SIZES_AFTER_DATA, 2);
        put_number(file, 0, 6);
        put_checksum_and_sizes(file, entry);
        put_number(file, strlen(entry->name), 2);
        put_number(file, 0, 6); /* no extra field or comment; disk 0 */
        put_number(file, 0, 6); /* attributes */
        put_number(file, entry->offset_bytes, 4);
        fputs(entry->name, file);
    }
    const long size_bytes = ftell(file) - start_bytes;
    fputs("PK\5\6", file);
    put_number(file, 0, 4); /* disks */
    put_number(file, zip->member_count, 2);
    put_number(file, zip->member_count, 2);
    put_number(file, (uint64_t)size_bytes, 4);
    put_number(file, (uint64_t)start_bytes, 4);
    put_number(file, 0, 2);
}

void torch_save(FILE *file, const char *stem, const tensor *tensors, int tensor_count)
{
    char pickle[1024];
    FILE *memory = fmemopen(pickle, sizeof pickle, "wb");
    if (!memory)
        die(EXIT_IO, "out of memory");
    put_tensor_list(memory, tensors, tensor_count);
    const size_t pickle_bytes = (size_t)ftell(memory);
    output_close(memory);

    archive zip = {file, stem};
    add_member(&zip, "data.pkl", pickle, pickle_bytes);
    add_member(&zip, "byteorder", "little", 6);
    for (int index = 0; index < tensor_count; index++) {
        char name[32];
        snprintf(name, sizeof name, "data/%d", index);
        const tensor *item = &tensors[index];
        add_member(&zip, name, item->words,
                   sizeof(int64_t) * (size_t)item->row_count * (size_t)item->column_count);
    }
    add_member(&zip, "version", "3\n", 2);
    put_directory(&zip);
}
