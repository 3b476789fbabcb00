#include <ctype.h>
#include <moeflow/sdk/general/text.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
/* Longer names are not compared for misspellings. */
#define MAX_NAME_BYTES 64

bool mf_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool mf_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool mf_ends_with(const char *text, const char *suffix)
{
    const size_t text_size = strlen(text);
    const size_t suffix_size = strlen(suffix);
    return text_size >= suffix_size && strcmp(text + text_size - suffix_size, suffix) == 0;
}

int mf_compare_natural(const char *a, const char *b)
{
    const int byte_order = strcmp(a, b);
    while (*a && *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            if (*a != *b)
                break;
            a++;
            b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t a_size = strspn(a, DIGITS);
        const size_t b_size = strspn(b, DIGITS);
        const int order = a_size != b_size ? MF_COMPARE(a_size, b_size) : memcmp(a, b, a_size);
        if (order != 0)
            return order;
        a += a_size;
        b += b_size;
    }
    return *a != *b ? MF_COMPARE((unsigned char)*a, (unsigned char)*b) : byte_order;
}

static int compare_texts(const void *a, const void *b)
{
    return mf_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void mf_sort_texts(mf_texts *texts)
{
    if (texts->count > 1)
        qsort((void *)texts->items, texts->count, sizeof *texts->items, compare_texts);
}

/* The next trimmed item; `*list` becomes NULL after the last. */
static mf_bytes next_item(const char **list, char separator)
{
    const char *start = *list;
    const char *end = strchrnul(start, separator);
    *list = *end ? end + 1 : NULL;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return (mf_bytes){start, (size_t)(end - start)};
}

mf_texts mf_split(mf_context *ctx, const char *list, char separator)
{
    mf_texts items = {0};
    while (list) {
        const mf_bytes item = next_item(&list, separator);
        if (item.size > 0)
            *MF_PUSH(ctx, &items) = mf_copy_text(ctx, item.data, item.size);
    }
    return items;
}

bool mf_list_contains(const char *comma_separated, const char *item)
{
    const size_t size_bytes = strlen(item);
    while (comma_separated && size_bytes > 0) {
        const mf_bytes listed = next_item(&comma_separated, ',');
        if (listed.size == size_bytes && memcmp(listed.data, item, size_bytes) == 0)
            return true;
    }
    return false;
}

static int fold(char byte)
{
    return byte == '_' ? '-' : tolower((unsigned char)byte);
}

/* Edits between two names, with a swap of neighbours as one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    uint8_t edits[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best = edits[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
                best = MF_MIN(best, MF_MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MF_MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a_size][b_size];
}

const char *mf_nearest_name(const char *name, const mf_texts *candidates)
{
    const size_t name_size = strlen(name);
    const char *nearest = NULL;
    size_t nearest_edits = MF_MAX(name_size / 3, 1) + 1;
    for (size_t i = 0; i < candidates->count && name_size <= MAX_NAME_BYTES; i++) {
        const size_t size = MF_MIN(strlen(candidates->items[i]), MAX_NAME_BYTES);
        const size_t edits = edit_distance(name, name_size, candidates->items[i], size);
        if (edits < nearest_edits) {
            nearest = candidates->items[i];
            nearest_edits = edits;
        }
    }
    return nearest;
}
