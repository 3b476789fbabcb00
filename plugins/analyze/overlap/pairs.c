#include "overlap.h"
#include <moeflow/sdk.h>

#define LOW_OVERLAP_RATIO 0.2
#define MAX_LOW_OVERLAP_ROWS 1000

#define PAIR                                                                                       \
    MF_STR_COLUMN("phase_a", "The phase that appears first."),                                     \
        MF_STR_COLUMN("phase_b", "The other phase."),                                              \
        MF_US_COLUMN("overlap_us", "The time that both cover, on any cores and ranks.")
#define RATIO_MIN MF_REAL_COLUMN("overlap_ratio_min", "", "The overlap over the smaller union.")
#define UNIONS                                                                                     \
    MF_US_COLUMN("union_us_a", "The union of phase_a."),                                           \
        MF_US_COLUMN("union_us_b", "The union of phase_b.")

enum { PHASE_A, PHASE_B, OVERLAP, RATIO_A, RATIO_B, RATIO_SMALLER, RATIO_LARGER, UNION_A, UNION_B };

const mf_table_decl overlap_summary_table = {
    "overlap_summary", "How long each pair of phases runs at the same time.", MF_TABLE_RESULT,
    MF_COLUMNS(PAIR, MF_REAL_COLUMN("overlap_ratio_a", "", "The overlap over union_us_a."),
               MF_REAL_COLUMN("overlap_ratio_b", "", "The overlap over union_us_b."), RATIO_MIN,
               MF_REAL_COLUMN("overlap_ratio_max", "", "The overlap over the larger union."),
               UNIONS, MF_US_COLUMN("non_overlap_a_us", "The time of phase_a alone."),
               MF_US_COLUMN("non_overlap_b_us", "The time of phase_b alone."))};

const mf_table_decl low_overlap_table = {"low_overlap_pairs",
                                         "The longest pairs of phases that hardly overlap.",
                                         MF_TABLE_CROSSES, MF_COLUMNS(PAIR, RATIO_MIN, UNIONS)};

uint32_t *top_phases(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                     size_t count)
{
    const size_t phase_count = phased->phases.count;
    int64_t *keys = MF_NEW(ctx, int64_t, phase_count);
    for (size_t phase = 0; phase < phase_count; phase++)
        keys[phase] = -mf_intervals_length_ns(&unions[phase]);
    uint32_t *phases = mf_row_numbers(ctx, phase_count);
    mf_sort_rows_by_key(ctx, phases, phase_count, keys);
    for (size_t phase = 0; phase < phase_count; phase++)
        keys[phase] = (int64_t)phase;
    mf_sort_rows_by_key(ctx, phases, count, keys);
    return phases;
}

static void write_low_overlaps(mf_context *ctx, const mf_table *pairs)
{
    const mf_column *columns = pairs->columns;
    int64_t *shortness = MF_NEW(ctx, int64_t, pairs->row_count);
    uint32_t *rows = MF_NEW(ctx, uint32_t, pairs->row_count);
    size_t count = 0;
    for (uint32_t row = 0; row < pairs->row_count; row++) {
        shortness[row] = -MF_MIN(columns[UNION_A].ints[row], columns[UNION_B].ints[row]);
        if (shortness[row] < 0 && columns[RATIO_SMALLER].reals[row] <= LOW_OVERLAP_RATIO)
            rows[count++] = row;
    }
    mf_sort_rows_by_key(ctx, rows, count, columns[OVERLAP].ints);
    mf_sort_rows_by_key(ctx, rows, count, shortness);
    mf_table_copy_rows(ctx, mf_table_create(ctx, &low_overlap_table), pairs, rows,
                       MF_MIN(count, MAX_LOW_OVERLAP_ROWS));
}

void write_overlap_summary(mf_context *ctx, const mf_phased *phased, const mf_intervals *unions,
                           size_t max_phases)
{
    const size_t count = MF_MIN(phased->phases.count, max_phases);
    const uint32_t *phases = top_phases(ctx, phased, unions, count);
    int64_t *lengths_ns = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        lengths_ns[i] = mf_intervals_length_ns(&unions[phases[i]]);
    mf_table *table = mf_table_create(ctx, &overlap_summary_table);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            const int64_t a_ns = lengths_ns[a];
            const int64_t b_ns = lengths_ns[b];
            const int64_t both_ns = mf_intervals_overlap_ns(&unions[phases[a]], &unions[phases[b]]);
            MF_APPEND(ctx, table, mf_cell_str(phased->phases.items[phases[a]].name),
                      mf_cell_str(phased->phases.items[phases[b]].name), mf_cell_int(both_ns),
                      mf_cell_real(mf_ratio(both_ns, a_ns)), mf_cell_real(mf_ratio(both_ns, b_ns)),
                      mf_cell_real(mf_ratio(both_ns, MF_MIN(a_ns, b_ns))),
                      mf_cell_real(mf_ratio(both_ns, MF_MAX(a_ns, b_ns))), mf_cell_int(a_ns),
                      mf_cell_int(b_ns), mf_cell_int(a_ns - both_ns), mf_cell_int(b_ns - both_ns));
        }
    }
    mf_table_sort(ctx, table, "-overlap_us,-overlap_ratio_a,-overlap_ratio_b");
    write_low_overlaps(ctx, table);
}
