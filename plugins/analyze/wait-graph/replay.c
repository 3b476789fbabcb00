#include "replay.h"

#include <string.h>

change change_create(const graph *self)
{
    const change made = {.factors = MF_NEW(self->ctx, double, self->entries.count)};
    for (size_t label = 0; label < self->entries.count; label++)
        made.factors[label] = 1;
    return made;
}

void change_release(const graph *self, change *made)
{
    mf_free(self->ctx, made->factors);
    for (size_t kind = 0; kind < CELL_KIND_COUNT; kind++) {
        mf_free(self->ctx, made->cells[kind].factors);
        mf_free(self->ctx, made->cells[kind].is_changed);
    }
    *made = (change){0};
}

typedef struct scaler {
    const graph *graph;
    const change *change;
    double strength;
    const float *cell_factors[CELL_KIND_COUNT]; /* of the stretch at hand, or NULL */
    int64_t sum_ns;
    int64_t *times_ns;
} scaler;

static void turn_to(scaler *self, const stretch *at)
{
    for (size_t kind = 0; self->change && kind < CELL_KIND_COUNT; kind++) {
        const cell_factors *cells = &self->change->cells[kind];
        const int64_t cell =
            cells->factors ? mf_packed_at(&cells->cell_of_row, at->row, 0) : MF_NULL_INT;
        self->cell_factors[kind] = cell == MF_NULL_INT ? NULL : cells->factors[cell];
    }
}

static int64_t changed_ns(const scaler *self, uint32_t label, int64_t time_ns)
{
    if (!self->change)
        return time_ns;
    const work_class work = self->graph->entries.items[label].work;
    double factor = self->change->factors[label];
    for (size_t kind = 0; kind < CELL_KIND_COUNT && work != WORK_CLASS_COUNT; kind++) {
        if (self->cell_factors[kind])
            factor *= self->cell_factors[kind][work];
    }
    return factor == 1 ? time_ns : mf_scaled_ns(time_ns, 1 + self->strength * (factor - 1));
}

static void add_difference(void *user, uint32_t label, int64_t time_ns)
{
    scaler *self = user;
    self->sum_ns = mf_add_ns(self->sum_ns, changed_ns(self, label, time_ns) - time_ns);
}

static void free_from_waits(graph *self, uint32_t row)
{
    if (!self->is_freed)
        self->is_freed = MF_NEW(self->ctx, bool, self->waits.node_count);
    self->is_freed[row] = true;
}

static void change_stretch(graph *self, const stretch *at, scaler *scale)
{
    turn_to(scale, at);
    scale->sum_ns = 0;
    visit_stretch(self, at, add_difference, scale);
    self->shifts_ns[at->row] = scale->sum_ns;
    if (at->call == NONE)
        return;
    scale->sum_ns = 0;
    visit_call(self, at, add_difference, scale);
    self->shifts_ns[self->row_count + at->call] = scale->sum_ns;
}

/* Only labels with one of `label_bits` have a factor. */
static void change_lane(graph *self, const lane *own, uint64_t label_bits, scaler *scale)
{
    for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row; row++) {
        const mix *parts = mix_in(self, own, mf_packed_row_at(&self->stretches, row));
        const uint32_t waits_in = parts->wait_label;
        if (waits_in != NONE && self->entries.items[waits_in].frees_host && scale->strength == 1 &&
            scale->change->factors[waits_in] == 0)
            free_from_waits(self, (uint32_t)row);
        if (parts->label_bits & label_bits) {
            const stretch at = stretch_at(self, own, row);
            change_stretch(self, &at, scale);
        }
    }
}

/* Most changes concern a few ranks, or a few labels. A lane has only labels of its source. */
static void change_lanes(graph *self, scaler *scale)
{
    const change *made = scale->change;
    uint64_t *label_bits = MF_NEW(self->ctx, uint64_t, self->ctx->source_count);
    for (size_t label = 0; label < self->entries.count; label++) {
        if (made->factors[label] != 1)
            label_bits[self->entries.items[label].source] |= label_bit(label);
    }
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        uint64_t bits = label_bits[own->source];
        for (size_t kind = 0; kind < CELL_KIND_COUNT; kind++) {
            if (made->cells[kind].factors && made->cells[kind].is_changed[own->capture])
                bits = UINT64_MAX;
        }
        if (bits)
            change_lane(self, own, bits, scale);
    }
    mf_free(self->ctx, label_bits);
}

int64_t replay_ns(graph *self, const change *made, double strength)
{
    memset(self->shifts_ns, 0, self->waits.node_count * sizeof *self->shifts_ns);
    mf_free(self->ctx, self->is_freed);
    self->is_freed = NULL;
    if (made)
        change_lanes(self, &(scaler){self, made, strength});
    mf_wait_graph_replay(&self->waits, self->shifts_ns, self->is_freed);
    int64_t shift_ns = 0;
    for (uint32_t end = 0; end < self->end_count; end++)
        shift_ns = mf_add_ns(shift_ns, self->shifts_ns[self->first_end + end]);
    if (!made)
        self->base_shift_ns = shift_ns;
    return MF_MAX(mf_add_ns(self->wall_ns, mf_length_ns(self->base_shift_ns, shift_ns)), 0);
}

static void add_to_label(void *user, uint32_t label, int64_t time_ns)
{
    const scaler *self = user;
    self->times_ns[label] = mf_add_ns(self->times_ns[label], changed_ns(self, label, time_ns));
}

/* What lies between a capture's start and the path's, or was lost where a cycle was cut, is
 * unknown. */
static void follow_cycle(const graph *self, uint32_t end, scaler *scale,
                         const path_visitor *visitor)
{
    const lane *own = NULL;
    int64_t start_ns = 0;
    for (uint32_t node = end; node != MF_NO_NODE;
         node = mf_wait_graph_blocker(&self->waits, node, self->shifts_ns, self->is_freed)) {
        const bool is_stretch = node < self->row_count;
        if (node >= self->row_count + self->job.calls.count)
            continue;
        const stretch at =
            find_stretch(self, is_stretch ? node : self->row_of_call[node - self->row_count]);
        own = at.lane;
        self->is_on_path[at.row] |= !scale->change;
        turn_to(scale, &at);
        (is_stretch ? visit_stretch : visit_call)(self, &at, add_to_label, scale);
        const int64_t end_ns = at.call == NONE ? at.end_ns
                               : is_stretch    ? arrival_ns(self, &at)
                                               : call_time(self, at.call).end_ns;
        start_ns = is_stretch ? start_of(&at) : mf_length_ns(release_ns(self, at.call), end_ns);
        if (visitor->piece && end_ns > start_ns)
            visitor->piece(visitor->user, own, (mf_interval){start_ns, end_ns});
    }
    if (own) {
        const int64_t lost_ns = scale->change ? 0 : MF_MAX(-self->shifts_ns[end], 0);
        add_to_label(
            scale, own->idle_label,
            mf_add_ns(lost_ns, MF_MAX(mf_length_ns(self->starts_ns[own->capture], start_ns), 0)));
    }
}

void follow_path(const graph *self, const change *made, const path_visitor *visitor)
{
    scaler scale = {self, made, 1, .times_ns = visitor->times_ns};
    for (uint32_t end = self->end_count; end-- > 0;)
        follow_cycle(self, self->first_end + end, &scale, visitor);
    const mf_str left_out = mf_intern(self->ctx, CAUSE_LEFT_OUT);
    for (size_t label = 0; label < self->entries.count; label++)
        visitor->times_ns[label] =
            self->entries.items[label].cause == left_out ? 0 : visitor->times_ns[label];
}
