/* Source stage: the offsets of cores, and the instants that each rank shares with the others. */
#include "clock.h"

#include <math.h>
#include <moeflow/sdk/timeline/cycles.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define HZ_PER_MHZ 1e6

typedef struct counters {
    const int64_t *start_cycles;
    const double *cycles_per_us;
    int64_t rescaled_hz; /* 0 unless the input changed the rate */
} counters;

static counters find_counters(mf_context *ctx, const mf_phased *phased)
{
    counters found = {
        mf_find_ints(phased->spans, counter_column(ctx, phased->profile, "start_cycle_arg")),
        mf_find_reals(phased->spans, counter_column(ctx, phased->profile, "cycles_per_us_arg")), 0};
    mf_parse_counter_hz(mf_metadata_value(ctx, MF_METADATA_CLOCK_DIVISOR), &found.rescaled_hz);
    return found;
}

/* MF_NULL_INT when the rate is unknown. */
static int64_t cycles_to_ns(const counters *self, uint32_t row, int64_t cycles)
{
    if (self->rescaled_hz > 0)
        return mf_cycles_to_ns(cycles, self->rescaled_hz);
    const double rate = self->cycles_per_us ? self->cycles_per_us[row] : 0;
    return rate >= 1 && rate <= HZ_PER_MHZ ? mf_cycles_to_ns(cycles, llround(rate * HZ_PER_MHZ))
                                           : MF_NULL_INT;
}

static mf_interval extent_of(const mf_phased *phased, const mf_rank_run *rank,
                             const int64_t *offsets_ns)
{
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    for (const mf_core_run *core = rank->cores; core < rank->cores + rank->core_count; core++) {
        const int64_t offset_ns = offsets_ns[core->core];
        extent.start_ns =
            MF_MIN(extent.start_ns, mf_add_ns(phased->start_ns[core->rows[0]], offset_ns));
        for (size_t i = 0; i < core->row_count; i++)
            extent.end_ns =
                MF_MAX(extent.end_ns, mf_add_ns(phased->end_ns[core->rows[i]], offset_ns));
    }
    return extent;
}

/* Returns the skew, or MF_NULL_INT when the counters are absent or cannot be of one launch. */
static int64_t align_cores(mf_context *ctx, const counters *raw, const mf_phased *phased,
                           const mf_rank_run *rank, int64_t *offsets_ns)
{
    int64_t first_cycle = INT64_MAX;
    int64_t last_cycle = -INT64_MAX;
    for (size_t i = 0; i < rank->core_count; i++) {
        const uint32_t row = rank->cores[i].rows[0];
        if (!raw->start_cycles || raw->start_cycles[row] == MF_NULL_INT)
            return MF_NULL_INT;
        first_cycle = MF_MIN(first_cycle, raw->start_cycles[row]);
        last_cycle = MF_MAX(last_cycle, raw->start_cycles[row]);
    }
    const uint32_t any_row = rank->cores[0].rows[0];
    const int64_t skew_ns = cycles_to_ns(raw, any_row, mf_length_ns(first_cycle, last_cycle));
    const mf_interval extent = extent_of(phased, rank, offsets_ns);
    if (skew_ns == MF_NULL_INT || skew_ns > mf_length_ns(extent.start_ns, extent.end_ns)) {
        mf_note(ctx, "Raw counters that cannot belong to one launch are not used to align cores.");
        return MF_NULL_INT;
    }
    for (size_t i = 0; i < rank->core_count; i++)
        offsets_ns[rank->cores[i].core] =
            cycles_to_ns(raw, any_row, raw->start_cycles[rank->cores[i].rows[0]] - first_cycle);
    return skew_ns;
}

static uint32_t first_present(mf_context *ctx, const mf_phased *phased, const char *key)
{
    const mf_node *choices = mf_node_get(mf_node_get(phased->profile, "clock"), key);
    uint32_t phase = MF_NO_GROUP;
    for (size_t i = 0; i < mf_node_count(choices) && phase == MF_NO_GROUP; i++)
        phase = mf_phased_find(ctx, phased, mf_node_item(choices, i)->text);
    return phase;
}

typedef struct anchor {
    mf_str phase;
    bool is_pure;
    int64_t mean_ns, start_ns, end_ns;
} anchor;

typedef struct anchor_search {
    mf_context *ctx;
    const mf_phased *phased;
    const mf_rank_run *rank;
    const int64_t *offsets_ns;
    int64_t origin_ns;
} anchor_search;

/* A pure wait ends with its last core. Where work follows the release, the median core stands for
 * the rank, so that one slow core does not move its clock. */
static anchor find_anchor(const anchor_search *self, uint32_t phase, bool takes_last)
{
    const mf_phased *phased = self->phased;
    const mf_rank_run *rank = self->rank;
    int64_t *ends_ns = MF_NEW(self->ctx, int64_t, rank->core_count);
    anchor found = {MF_NULL_STR, false, MF_NULL_INT, MF_NULL_INT, MF_NULL_INT};
    int64_t sum_ns = 0;
    size_t count = 0;
    for (const mf_core_run *core = rank->cores; core < rank->cores + rank->core_count; core++) {
        const int64_t shift_ns = mf_length_ns(self->origin_ns, self->offsets_ns[core->core]);
        for (size_t i = 0; i < core->row_count; i++) {
            const uint32_t row = core->rows[takes_last ? core->row_count - 1 - i : i];
            if (phased->phase_of_span[row] != phase)
                continue;
            sum_ns = mf_add_ns(sum_ns, mf_length_ns(phased->start_ns[row], phased->end_ns[row]));
            found.start_ns = MF_MAX(found.start_ns, mf_add_ns(phased->start_ns[row], shift_ns));
            ends_ns[count++] = mf_add_ns(phased->end_ns[row], shift_ns);
            break;
        }
    }
    if (count > 0) {
        mf_sort_ints(self->ctx, ends_ns, count);
        found.phase = phased->phases.items[phase].name;
        found.is_pure = phased->phases.items[phase].role == MF_ROLE_WAIT;
        found.mean_ns = sum_ns / (int64_t)count;
        found.end_ns = ends_ns[found.is_pure || !takes_last ? count - 1 : count / 2];
    }
    mf_free(self->ctx, ends_ns);
    return found;
}

mf_status measure_anchors(mf_context *ctx)
{
    const mf_node *profile = mf_profile(ctx);
    if (!mf_node_get(profile, "clock") && !mf_node_get(profile, "launches") &&
        !mf_node_get(profile, "waits") && !mf_node_get(profile, "experts"))
        return mf_skip(ctx, "the profile describes no kernel launches");
    mf_core_runs runs;
    MF_TRY(mf_core_runs_read(ctx, &runs));
    const mf_phased *phased = &runs.phased;
    const counters raw = find_counters(ctx, phased);
    const uint32_t entry_phase = first_present(ctx, phased, "entry");
    const uint32_t exit_phase = first_present(ctx, phased, "exit");
    mf_table *offsets = mf_table_create(ctx, &core_offsets);
    mf_table *table = mf_table_create(ctx, &anchors_table);
    int64_t *offsets_ns = offsets->columns[0].ints;
    memset(offsets_ns, 0, offsets->row_count * sizeof(int64_t));
    for (size_t i = 0; i < runs.ranks.count; i++) {
        const mf_rank_run *rank = &runs.ranks.items[i];
        const int64_t skew_ns = align_cores(ctx, &raw, phased, rank, offsets_ns);
        const mf_interval extent = extent_of(phased, rank, offsets_ns);
        const anchor_search search = {ctx, phased, rank, offsets_ns, extent.start_ns};
        const anchor entry = find_anchor(&search, entry_phase, false);
        const anchor leave = find_anchor(&search, exit_phase, true);
        MF_APPEND(ctx, table, mf_cell_int(rank->launch_id), mf_cell_int(rank->rank),
                  mf_cell_int(rank->is_warmup), mf_cell_text(mf_profile_name(profile)),
                  mf_cell_int(extent.start_ns),
                  mf_cell_int(mf_length_ns(extent.start_ns, extent.end_ns)), mf_cell_int(skew_ns),
                  mf_cell_str(entry.phase), mf_cell_int(entry.mean_ns), mf_cell_int(entry.start_ns),
                  mf_cell_int(entry.end_ns), mf_cell_int(entry.is_pure), mf_cell_str(leave.phase),
                  mf_cell_int(leave.mean_ns), mf_cell_int(leave.start_ns),
                  mf_cell_int(leave.end_ns));
    }
    return MF_OK;
}
