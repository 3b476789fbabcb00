#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/phased.h>
#include <string.h>

typedef struct tie_order {
    mf_context *ctx;
    const int64_t *end_ns;
    const mf_str *names;
} tie_order;

static int compare_ties(const void *user, uint32_t a, uint32_t b)
{
    const tie_order *order = user;
    if (order->end_ns[a] != order->end_ns[b])
        return MF_COMPARE(order->end_ns[a], order->end_ns[b]);
    return strcmp(mf_text(order->ctx, order->names[a]), mf_text(order->ctx, order->names[b]));
}

/* Spans that start together are stored longer first. */
static void order_ties(mf_context *ctx, mf_phased *self)
{
    const int64_t *tracks = mf_ints(ctx, self->spans, "track");
    const tie_order order = {ctx, self->end_ns, mf_strs(ctx, self->spans, "name")};
    uint32_t *rows = self->rows;
    for (size_t first = 0, end = 0; first < self->row_count; first = end) {
        while (++end < self->row_count && tracks[rows[end]] == tracks[rows[first]] &&
               self->start_ns[rows[end]] == self->start_ns[rows[first]])
            continue;
        if (end - first > 1)
            mf_sort_rows(ctx, rows + first, end - first, compare_ties, &order);
    }
}

static void number_phases(mf_context *ctx, mf_phased *self)
{
    const mf_str *phases = mf_strs(ctx, self->spans, "phase");
    const mf_str *categories = mf_strs(ctx, self->spans, "category");
    uint32_t *number_of_name = MF_NEW(ctx, uint32_t, mf_string_count(ctx)); /* from 1 */
    self->phase_of_span = mf_realloc(ctx, NULL, self->spans->row_count, sizeof(uint32_t));
    memset(self->phase_of_span, 0xFF, self->spans->row_count * sizeof(uint32_t));
    for (size_t i = 0; i < self->row_count; i++) {
        const uint32_t row = self->rows[i];
        if (number_of_name[phases[row]] == 0) {
            *MF_PUSH(ctx, &self->phases) =
                (mf_phase){phases[row], categories[row],
                           mf_profile_role(self->profile, mf_text(ctx, phases[row]),
                                           mf_text(ctx, categories[row]))};
            number_of_name[phases[row]] = (uint32_t)self->phases.count;
        }
        self->phase_of_span[row] = number_of_name[phases[row]] - 1;
    }
    mf_free(ctx, number_of_name);
}

mf_status mf_phased_read(mf_context *ctx, mf_phased *phased)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_str *phases = mf_strs(ctx, spans, "phase");
    const int64_t *selected = mf_find_ints(spans, "selected");
    *phased = (mf_phased){.profile = mf_profile(ctx),
                          .spans = spans,
                          .start_ns = mf_ints(ctx, spans, "start_ns"),
                          .end_ns = mf_ints(ctx, spans, "end_ns"),
                          .rows = mf_realloc(ctx, NULL, spans->row_count, sizeof(uint32_t))};
    for (uint32_t row = 0; row < spans->row_count; row++) {
        if (phases[row] && (!selected || selected[row]))
            phased->rows[phased->row_count++] = row;
    }
    if (phased->row_count == 0)
        return mf_skip(ctx, "no interval has a phase");
    order_ties(ctx, phased);
    number_phases(ctx, phased);
    return MF_OK;
}

mf_intervals *mf_phased_unions(mf_context *ctx, const mf_phased *phased)
{
    mf_intervals *unions = MF_NEW(ctx, mf_intervals, phased->phases.count);
    for (size_t i = 0; i < phased->row_count; i++) {
        const uint32_t row = phased->rows[i];
        mf_intervals_add(ctx, &unions[phased->phase_of_span[row]], phased->start_ns[row],
                         phased->end_ns[row]);
    }
    for (size_t phase = 0; phase < phased->phases.count; phase++)
        mf_intervals_normalize(ctx, &unions[phase]);
    return unions;
}

uint32_t mf_phased_find(mf_context *ctx, const mf_phased *phased, const char *name)
{
    const mf_str wanted = mf_intern(ctx, name);
    for (uint32_t phase = 0; phase < phased->phases.count; phase++) {
        if (phased->phases.items[phase].name == wanted)
            return phase;
    }
    return MF_NO_GROUP;
}

bool *mf_phased_match(mf_context *ctx, const mf_phased *phased, const mf_node *names)
{
    bool *is_included = MF_NEW(ctx, bool, phased->phases.count);
    for (size_t phase = 0; phase < phased->phases.count; phase++)
        is_included[phase] =
            mf_phases_include(names, mf_text(ctx, phased->phases.items[phase].name));
    return is_included;
}
