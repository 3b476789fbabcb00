/* Links in global ranks. Where no profile lists a group's members, the ranks tell: each records its
 * own number within the group as the source of its links. */
#include "parts.h"

#include <inttypes.h>
#include <string.h>

#define BYTES_PER_MB 1e6
#define SHOWN_HASH_DIGITS 3

typedef struct link_cells {
    const int64_t *ranks, *sources, *peers, *world_sizes;
    int64_t *src_ranks, *dst_ranks;
} link_cells;

/* Fails when two ranks claim one number or one rank two: these are then several groups. */
static bool list_members(mf_context *ctx, const link_cells *cells, const uint32_t *rows,
                         size_t count, mf_groups *numbers, mf_groups *ranks)
{
    *numbers = mf_groups_create(ctx, 1);
    *ranks = mf_groups_create(ctx, 1);
    for (const uint32_t *row = rows; row < rows + count; row++) {
        if (mf_groups_add(numbers, &cells->sources[*row]) !=
            mf_groups_add(ranks, &cells->ranks[*row]))
            return false;
    }
    return true;
}

static bool holds_all_ranks(const link_cells *cells, const uint32_t *rows, size_t count)
{
    bool reaches_last = false;
    for (const uint32_t *row = rows; row < rows + count; row++) {
        if (cells->sources[*row] != cells->ranks[*row])
            return false;
        const int64_t highest = MF_MAX(cells->sources[*row], cells->peers[*row]);
        reaches_last |= mf_add_ns(highest, 1) == cells->world_sizes[*row];
    }
    return reaches_last;
}

static void resolve_group(mf_context *ctx, const link_cells *cells, const uint32_t *rows,
                          size_t count)
{
    mf_groups numbers;
    mf_groups ranks;
    const bool is_one_group = list_members(ctx, cells, rows, count, &numbers, &ranks);
    const bool is_world = is_one_group && holds_all_ranks(cells, rows, count);
    for (const uint32_t *row = rows; row < rows + count; row++) {
        const uint32_t peer = mf_groups_find(&numbers, &cells->peers[*row]);
        if (cells->src_ranks[*row] == MF_NULL_INT)
            cells->src_ranks[*row] = cells->ranks[*row];
        if (cells->dst_ranks[*row] != MF_NULL_INT)
            continue;
        if (cells->peers[*row] == cells->sources[*row])
            cells->dst_ranks[*row] = cells->src_ranks[*row];
        else if (is_world)
            cells->dst_ranks[*row] = cells->peers[*row];
        else if (is_one_group && peer != MF_NO_GROUP)
            cells->dst_ranks[*row] = *mf_groups_key(&ranks, peer);
    }
    mf_groups_release(&numbers);
    mf_groups_release(&ranks);
}

static char *peer_name(mf_context *ctx, mf_str group, int64_t in_group, int64_t rank)
{
    if (rank != MF_NULL_INT)
        return mf_format(ctx, "%" PRId64, rank);
    const char *hash = mf_text(ctx, group);
    const size_t digit_count = strspn(hash, "0123456789");
    if (hash[digit_count] == '\0' && digit_count > SHOWN_HASH_DIGITS)
        hash += digit_count - SHOWN_HASH_DIGITS;
    return mf_format(ctx, "#%" PRId64 "%s%s", in_group, group ? " @" : "", hash);
}

/* A copy of the crossed links in global ranks, with a further column `peer`. */
static mf_table *resolve_ranks(mf_context *ctx)
{
    static const mf_column_decl peer_decl = MF_STR_COLUMN("peer", "How a chart names the peer.");
    const mf_table *crossed = mf_table_get(ctx, group_links_table.name);
    mf_table *links = mf_table_create(ctx, &scratch_links_table);
    for (size_t i = 0; i < crossed->column_count; i++)
        mf_table_add_column(ctx, links, &crossed->columns[i].decl);
    const size_t peer_column = mf_table_add_column(ctx, links, &peer_decl);
    mf_table_copy_rows(ctx, links, crossed, NULL, crossed->row_count);
    const link_cells cells = {.ranks = mf_ints(ctx, links, "rank"),
                              .sources = mf_ints(ctx, links, "src_in_group"),
                              .peers = mf_ints(ctx, links, "dst_in_group"),
                              .world_sizes = mf_ints(ctx, links, "world_size"),
                              .src_ranks = mf_column_find(links, "src_rank")->ints,
                              .dst_ranks = mf_column_find(links, "dst_rank")->ints};
    mf_buckets groups = mf_group_by(ctx, links, with_label(ctx, links, "group"));
    for (size_t group = 0; group < groups.count; group++)
        resolve_group(ctx, &cells, mf_bucket(&groups, group), mf_bucket_size(&groups, group));
    mf_buckets_release(ctx, &groups);

    mf_str *hashes = mf_column_find(links, "group")->strs;
    int64_t *peers = mf_column_find(links, "dst_in_group")->ints;
    for (size_t row = 0; row < links->row_count; row++) {
        char *name = peer_name(ctx, hashes[row], peers[row], cells.dst_ranks[row]);
        links->columns[peer_column].strs[row] = mf_intern(ctx, name);
        mf_free(ctx, name);
        if (cells.dst_ranks[row] != MF_NULL_INT) {
            hashes[row] = MF_NULL_STR;
            peers[row] = MF_NULL_INT;
        }
    }
    return links;
}

const mf_table *write_links(mf_context *ctx)
{
    mf_table *all = resolve_ranks(ctx);
    mf_table_sort(ctx, all, with_label(ctx, all, "dst_rank,group,dst_in_group,src_rank"));
    const mf_str local = mf_intern(ctx, "LOCAL");
    const mf_str *transports = mf_strs(ctx, all, "transport");
    bool *is_remote = MF_NEW(ctx, bool, all->row_count);
    for (size_t row = 0; row < all->row_count; row++)
        is_remote[row] = transports[row] != local;
    const kept_rows remote = {all, is_remote};

    const mf_table *grid = sum_rows(ctx, &link_grid_table, remote, "src_rank,peer", TRAFFIC_SUMS);
    const int64_t *sizes_bytes = mf_ints(ctx, grid, "size_bytes");
    double *sizes_mb = mf_column_find(grid, "size_mb")->reals;
    for (size_t row = 0; row < grid->row_count; row++)
        sizes_mb[row] = (double)sizes_bytes[row] / BYTES_PER_MB;
    mf_table *links = sum_rows(ctx, &links_table, remote,
                               "src_rank,dst_rank,group,dst_in_group,transport", TRAFFIC_SUMS);
    mf_table_sort(ctx, links,
                  with_label(ctx, links, "src_rank,dst_rank,group,dst_in_group,transport"));
    mf_table_resize(ctx, all, 0);
    return links;
}
