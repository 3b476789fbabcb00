#include "stored.h"

#include <string.h>

enum { FAMILY_KEY_WIDTH = 4 };

stored_results stored_create(collector *out, int64_t rank)
{
    return (stored_results){.out = out,
                            .rank = rank,
                            .selection = mf_selection_get(out->ctx),
                            .families = {.keys = mf_groups_create(out->ctx, FAMILY_KEY_WIDTH)}};
}

/* The word under which the PyTorch profiler's condensed matrix lists an op. */
static mf_str family_of_op(mf_context *ctx, const char *name)
{
    static const char *const shared_words[] = {"alltoall", "reduce"};
    const mf_str kind = kind_of_op(ctx, name);
    for (size_t i = 0; i < MF_COUNT_OF(shared_words); i++) {
        if (mf_starts_with(mf_text(ctx, kind), shared_words[i]))
            return mf_intern(ctx, shared_words[i]);
    }
    return kind;
}

stored_key stored_key_of(stored_results *self, const char *name, const char *group,
                         const char *step)
{
    mf_context *ctx = self->out->ctx;
    const char *digits = step ? step + strcspn(step, "0123456789") : "";
    int64_t number = 0;
    if (!mf_parse_int(digits, strlen(digits), &number))
        number = MF_NULL_INT;
    const bool has_group = group && group[0] && !mf_equal(group, "N/A");
    const mf_str hash = has_group ? mf_intern(ctx, mf_ascend_group_hash(ctx, group)) : MF_NULL_STR;
    return (stored_key){name, collector_place(self->out, self->rank, number, hash, name),
                        family_of_op(ctx, name)};
}

mf_hccl_transport stored_transport(const char *name)
{
    for (mf_hccl_transport known = 0; known < MF_HCCL_TRANSPORT_COUNT; known++) {
        if (mf_equal(name, mf_hccl_transport_name(known)))
            return known;
    }
    return MF_HCCL_SDMA;
}

void stored_add_op(stored_results *self, const stored_key *key, op_figures figures)
{
    figures.plane_rule = "stored";
    mf_selection_offer(self->out->ctx, &self->selection, self->rank, key->place.step);
    if (figures.elapse_ns < 0)
        self->bad_count++;
    else
        collector_add_op(self->out, &key->place, mf_intern(self->out->ctx, key->name), &figures);
}

#define FAMILY_KEY(key, transport)                                                                 \
    MF_KEY((key)->place.step, (key)->place.group, (key)->family, (transport))

void stored_add_packets(stored_results *self, const stored_key *key, mf_hccl_transport transport,
                        int64_t packet_bytes, int64_t count, double time_ns)
{
    const bool is_whole = packet_bytes >= 0 && count >= 0 && time_ns >= 0;
    self->bad_count += !is_whole;
    if (!is_whole || count == 0)
        return;
    const traffic moved = {transport, rounded((double)packet_bytes * (double)count), time_ns,
                           (double)count};
    collector_add_packets(self->out, &key->place, &moved);
    traffic_sums_add(&self->families, FAMILY_KEY(key, transport), &moved);
}

static bool is_example(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && (mf_starts_with(dash, "-top") || mf_starts_with(dash, "-bottom") ||
                    mf_equal(dash, "-middle"));
}

void stored_add_link(stored_results *self, const stored_key *key, int64_t src, int64_t dst,
                     traffic moved)
{
    if (is_example(key->name))
        return;
    if (src < 0 || dst < 0 || moved.size_bytes < 0 || !(moved.time_ns >= 0)) {
        self->bad_count++;
        return;
    }
    const uint32_t family = mf_groups_find(&self->families.keys, FAMILY_KEY(key, moved.transport));
    if (family != MF_NO_GROUP) {
        const traffic *packets = &self->families.sums.items[family];
        moved.packet_count =
            packets->packet_count * mf_ratio(moved.size_bytes, packets->size_bytes);
    }
    collector_add_link(self->out, &key->place, src, dst, &moved);
}
