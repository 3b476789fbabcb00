#include "rank_view.h"

mf_status rank_view_create(mf_context *ctx, const mf_phased *phased, rank_view *view)
{
    wait_rule *rules = NULL;
    MF_TRY(read_wait_rules(ctx, phased, &rules));
    phase_list *waiters = MF_NEW(ctx, phase_list, phased->phases.count);
    for (uint32_t waiter = 0; waiter < phased->phases.count; waiter++) {
        for (size_t phase = 0; rules[waiter].is_releaser && phase < phased->phases.count; phase++) {
            if (rules[waiter].is_releaser[phase])
                *MF_PUSH(ctx, &waiters[phase]) = waiter;
        }
    }
    *view = (rank_view){.ctx = ctx,
                        .phased = phased,
                        .rules = rules,
                        .waiters_of_phase = waiters,
                        .seqs = mf_find_ints(phased->spans, "seq"),
                        .offsets_ns = mf_ints(ctx, mf_table_get(ctx, "cores"), "clock_offset_ns"),
                        .slack_ns = clock_slack_ns(ctx, phased->profile)};
    return MF_OK;
}

static void make_key(const rank_view *view, uint32_t waiter, uint32_t core, uint32_t span,
                     int64_t *key)
{
    const wait_rule *rule = &view->rules[waiter];
    key[0] = waiter;
    key[1] = rule->scope == SCOPE_UNIT ? view->rank->cores[core].unit : 0;
    /* A name without a number is the first of its kind. */
    key[2] = rule->has_same_seq ? MF_MAX(seq_of(view, span), 0) : MF_NULL_INT;
}

static void index_releases(rank_view *view)
{
    mf_context *ctx = view->ctx;
    const mf_phased *phased = view->phased;
    MF_VECTOR(uint32_t) key_of_release = {0};
    MF_VECTOR(int64_t) times_ns = {0};
    for (uint32_t core = 0; core < view->rank->core_count; core++) {
        const mf_core_run *run = &view->rank->cores[core];
        for (const uint32_t *span = run->rows; span < run->rows + run->row_count; span++) {
            const phase_list *waiters = &view->waiters_of_phase[phased->phase_of_span[*span]];
            for (size_t i = 0; i < waiters->count; i++) {
                const bool is_at_end = view->rules[waiters->items[i]].at == AT_END;
                const int64_t time_ns =
                    mf_add_ns((is_at_end ? phased->end_ns : phased->start_ns)[*span],
                              view->offsets_ns[run->core]);
                int64_t key[3];
                make_key(view, waiters->items[i], core, *span, key);
                *MF_PUSH(ctx, &key_of_release) = mf_groups_add(&view->release_keys, key);
                *MF_PUSH(ctx, &times_ns) = time_ns;
                *MF_PUSH(ctx, &view->releases) = (release){time_ns, core, *span};
            }
        }
    }
    const mf_buckets by_key =
        mf_bucket_rows(ctx, key_of_release.items, key_of_release.count, view->release_keys.count);
    for (size_t key = 0; key < by_key.count; key++)
        mf_sort_rows_by_key(ctx, by_key.rows + by_key.starts[key], mf_bucket_size(&by_key, key),
                            times_ns.items);
    view->releases_by_key = by_key;
    mf_free(ctx, key_of_release.items);
    mf_free(ctx, times_ns.items);
}

void rank_view_load(rank_view *view, const mf_rank_run *rank)
{
    view->rank = rank;
    view->pieces.count = view->releases.count = 0;
    view->release_keys = mf_groups_create(view->ctx, 3);
    view->first_piece = MF_NEW(view->ctx, size_t, rank->core_count + 1);
    for (size_t core = 0; core < rank->core_count; core++) {
        const int64_t offset_ns = view->offsets_ns[rank->cores[core].core];
        mf_core_run_pieces(view->ctx, view->phased, &rank->cores[core], &view->pieces);
        view->first_piece[core + 1] = view->pieces.count;
        for (size_t i = view->first_piece[core]; i < view->pieces.count; i++) {
            mf_piece *piece = &view->pieces.items[i];
            piece->start_ns = mf_add_ns(piece->start_ns, offset_ns);
            piece->end_ns = mf_add_ns(piece->end_ns, offset_ns);
        }
    }
    index_releases(view);
}

void rank_view_unload(rank_view *view)
{
    mf_free(view->ctx, view->first_piece);
    mf_groups_release(&view->release_keys);
    mf_buckets_release(view->ctx, &view->releases_by_key);
}

bool find_release(const rank_view *view, uint32_t core, uint32_t span, int64_t until_ns,
                  release *found)
{
    const uint32_t waiter = view->phased->phase_of_span[span];
    const wait_rule *rule = &view->rules[waiter];
    if (!rule->is_releaser || rule->scope == SCOPE_ALL_RANKS)
        return false;
    int64_t key[3];
    make_key(view, waiter, core, span, key);
    const uint32_t bucket = mf_groups_find(&view->release_keys, key);
    if (bucket == MF_NO_GROUP)
        return false;
    /* Work that releases at any time has been under way for a while. */
    const int64_t limit_ns =
        mf_add_ns(until_ns, rule->at == AT_ANY_TIME ? -view->slack_ns : view->slack_ns);
    const uint32_t *members = mf_bucket(&view->releases_by_key, bucket);
    size_t low = 0;
    for (size_t high = mf_bucket_size(&view->releases_by_key, bucket); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (view->releases.items[members[middle]].time_ns <= limit_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    *found = view->releases.items[members[low - 1]];
    if (rule->at == AT_ANY_TIME)
        found->time_ns = mf_add_ns(view->phased->end_ns[found->span],
                                   view->offsets_ns[view->rank->cores[found->core].core]);
    found->time_ns = MF_MIN(found->time_ns, until_ns);
    return true;
}
