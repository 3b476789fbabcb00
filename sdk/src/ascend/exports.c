/* Choosing among the slices and the repeated exports in one folder. */
#include "layout.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>

typedef struct export_file {
    const char *path;
    export_name name;
} export_file;

static int compare_exports(const void *user, uint32_t a, uint32_t b)
{
    const export_name *left = &((const export_file *)user)[a].name;
    const export_name *right = &((const export_file *)user)[b].name;
    const int by_part = mf_compare_natural(left->part, right->part);
    if (by_part != 0)
        return by_part;
    return left->slice != right->slice ? MF_COMPARE(left->slice, right->slice)
                                       : MF_COMPARE(right->stamp, left->stamp);
}

/* Slices of one export may differ in their stamps. Once the first slice has been written again,
 * those older than it are left over from the earlier export. */
static void choose_slices(mf_context *ctx, const export_file *slices, size_t count,
                          mf_texts *chosen, mf_texts *oddities)
{
    const bool is_repeated = count > 1 && slices[1].name.slice == slices[0].name.slice &&
                             slices[1].name.stamp < slices[0].name.stamp;
    int64_t expected = 0;
    for (const export_file *file = slices; file < slices + count; file++) {
        if (file->name.slice < expected || (is_repeated && file->name.stamp < slices->name.stamp))
            continue;
        if (file->name.slice > expected)
            *MF_PUSH(ctx, oddities) =
                mf_format(ctx, "slice %lld, before %s, is missing: the results lack its events",
                          (long long)expected, file->path);
        *MF_PUSH(ctx, chosen) = file->path;
        expected = mf_add_ns(file->name.slice, 1);
    }
}

/* Whole files come first, then the slices; the newest of each leads. */
static void choose_part(mf_context *ctx, const export_file *files, size_t count, mf_texts *chosen,
                        mf_texts *oddities)
{
    size_t whole_count = 0;
    while (whole_count < count && files[whole_count].name.slice == NO_SLICE)
        whole_count++;
    const size_t first_chosen = chosen->count;
    if (whole_count == count ||
        (whole_count > 0 && files->name.stamp >= files[whole_count].name.stamp))
        *MF_PUSH(ctx, chosen) = files->path;
    else
        choose_slices(ctx, files + whole_count, count - whole_count, chosen, oddities);
    const size_t unused_count = count - (chosen->count - first_chosen);
    if (unused_count > 0 && chosen->count > first_chosen)
        *MF_PUSH(ctx, oddities) =
            mf_format(ctx, "%s is the newest export; %zu other file(s) of its kind are not read",
                      chosen->items[first_chosen], unused_count);
}

mf_texts mf_ascend_choose_exports(mf_context *ctx, const char *folder, file_role role,
                                  mf_texts *oddities)
{
    mf_texts names;
    MF_VECTOR(export_file) found = {0};
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const export_name name = mf_ascend_parse_name(ctx, names.items[i]);
        const char *path = name.role == role ? mf_path_join(ctx, folder, names.items[i]) : NULL;
        if (path && mf_is_file(path))
            *MF_PUSH(ctx, &found) = (export_file){path, name};
    }
    uint32_t *order = mf_row_numbers(ctx, found.count);
    mf_sort_rows(ctx, order, found.count, compare_exports, found.items);
    export_file *sorted = MF_NEW(ctx, export_file, found.count);
    for (size_t i = 0; i < found.count; i++)
        sorted[i] = found.items[order[i]];

    mf_texts chosen = {0};
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        while (end < found.count && mf_equal(sorted[end].name.part, sorted[first].name.part))
            end++;
        choose_part(ctx, sorted + first, end - first, &chosen, oddities);
    }
    return chosen;
}
