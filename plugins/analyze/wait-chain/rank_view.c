#include "rank_view.h"

#include <moeflow/sdk/draft/search.h>

/* A shorter span may have had nothing to do, and so nothing to wait for. */
#define MIN_WORKING_NS 2000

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

/* The bucket of `releases_by_key` that the span waits for, or MF_NO_GROUP. */
static uint32_t releases_of(const rank_view *view, uint32_t core, uint32_t span)
{
    const uint32_t waiter = view->phased->phase_of_span[span];
    const wait_rule *rule = &view->rules[waiter];
    if (!rule->is_releaser || rule->scope == SCOPE_ALL_RANKS || view->is_refuted[waiter])
        return MF_NO_GROUP;
    int64_t key[3];
    make_key(view, waiter, core, span, key);
    return mf_groups_find(&view->release_keys, key);
}

/* Work cannot end before its input exists. Where all of it did, for some counter, the phase does
 * not wait as the profile says, and a release that falls inside it is a coincidence. */
static void find_refuted_waits(rank_view *view)
{
    const mf_phased *phased = view->phased;
    int64_t *last_ends_ns = MF_NEW(view->ctx, int64_t, view->releases_by_key.count);
    bool *has_work = MF_NEW(view->ctx, bool, view->releases_by_key.count);
    for (uint32_t core = 0; core < view->rank->core_count; core++) {
        const mf_core_run *run = &view->rank->cores[core];
        for (const uint32_t *span = run->rows; span < run->rows + run->row_count; span++) {
            const uint32_t waiter = phased->phase_of_span[*span];
            const wait_rule *rule = &view->rules[waiter];
            if (!rule->has_same_seq || rule->at != AT_END ||
                phased->phases.items[waiter].role != MF_ROLE_WORK ||
                mf_length_ns(phased->start_ns[*span], phased->end_ns[*span]) < MIN_WORKING_NS)
                continue;
            const uint32_t bucket = releases_of(view, core, *span);
            if (bucket == MF_NO_GROUP)
                continue;
            const int64_t end_ns = mf_add_ns(phased->end_ns[*span], view->offsets_ns[run->core]);
            last_ends_ns[bucket] = has_work[bucket] ? MF_MAX(last_ends_ns[bucket], end_ns) : end_ns;
            has_work[bucket] = true;
        }
    }
    for (size_t i = 0; i < view->releases_by_key.count; i++) {
        const uint32_t last =
            mf_bucket(&view->releases_by_key, i)[mf_bucket_size(&view->releases_by_key, i) - 1];
        if (has_work[i] &&
            mf_add_ns(last_ends_ns[i], view->slack_ns) < view->releases.items[last].time_ns)
            view->is_refuted[mf_groups_key(&view->release_keys, i)[0]] = true;
    }
    mf_free(view->ctx, has_work);
    mf_free(view->ctx, last_ends_ns);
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
    view->is_refuted = MF_NEW(view->ctx, bool, view->phased->phases.count);
    find_refuted_waits(view);
}

void rank_view_unload(rank_view *view)
{
    mf_free(view->ctx, view->first_piece);
    mf_free(view->ctx, view->is_refuted);
    mf_groups_release(&view->release_keys);
    mf_buckets_release(view->ctx, &view->releases_by_key);
}

bool has_releases(const rank_view *view, uint32_t core, uint32_t span)
{
    return releases_of(view, core, span) != MF_NO_GROUP;
}

bool find_release(const rank_view *view, uint32_t core, uint32_t span, int64_t until_ns,
                  release *found)
{
    const wait_rule *rule = &view->rules[view->phased->phase_of_span[span]];
    const uint32_t bucket = releases_of(view, core, span);
    if (bucket == MF_NO_GROUP)
        return false;
    /* Work that releases at any time has been under way for a while. */
    const int64_t limit_ns =
        mf_add_ns(until_ns, rule->at == AT_ANY_TIME ? -view->slack_ns : view->slack_ns);
    const uint32_t *members = mf_bucket(&view->releases_by_key, bucket);
    const size_t low = mf_count_below_strided(
        &view->releases.items->time_ns, sizeof(release), members,
        mf_bucket_size(&view->releases_by_key, bucket), mf_add_ns(limit_ns, 1));
    if (low == 0)
        return false;
    *found = view->releases.items[members[low - 1]];
    if (rule->at == AT_ANY_TIME)
        found->time_ns = mf_add_ns(view->phased->end_ns[found->span],
                                   view->offsets_ns[view->rank->cores[found->core].core]);
    found->time_ns = MF_MIN(found->time_ns, until_ns);
    return true;
}
