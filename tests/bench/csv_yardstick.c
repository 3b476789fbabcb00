/* The yardstick for CSV files: one pass of libcsv that counts fields and rows, and does no more. */
#include <csv.h>
#include <stdio.h>

typedef struct counts {
    size_t fields, rows;
} counts;

static void count_field(void *text, size_t size_bytes, void *user)
{
    (void)text;
    (void)size_bytes;
    ((counts *)user)->fields++;
}

static void count_row(int terminator, void *user)
{
    (void)terminator;
    ((counts *)user)->rows++;
}

int main(int argc, char **argv)
{
    static char block[1 << 16];
    struct csv_parser parser;
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 1;
    counts found = {0};
    int status = csv_init(&parser, 0);
    while (status == 0 && !feof(file)) {
        const size_t size_bytes = fread(block, 1, sizeof block, file);
        status = ferror(file) || csv_parse(&parser, block, size_bytes, count_field, count_row,
                                           &found) != size_bytes;
    }
    csv_fini(&parser, count_field, count_row, &found);
    csv_free(&parser);
    printf("%zu rows, %zu fields\n", found.rows, found.fields);
    return fclose(file) != 0 || status != 0;
}
