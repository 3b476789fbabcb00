/* The plan, as the engines load it. */
#include "study.h"

static void put_experts(mf_buffer *out, const uint32_t *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        mf_put(out, i == 0 ? "[" : ", ");
        mf_put_int(out, slots[i]);
    }
    mf_put_char(out, ']');
}

/* SGLang passes every key on as an argument, so there may be no other. It wants dense layers too.
 */
static mf_status write_for_sglang(const study *self)
{
    const placement *plan = &self->plan;
    mf_buffer out = mf_buffer_open(self->ctx, PLACEMENT_FILE, 0);
    mf_put(&out, "{\"physical_to_logical_map\": [");
    for (size_t layer = 0; layer < plan->layer_count; layer++) {
        mf_put(&out, layer == 0 ? "\n " : ",\n ");
        put_experts(&out, plan->slots + layer * plan->slot_count, plan->slot_count);
    }
    mf_put(&out, "\n]}\n");
    return mf_buffer_close(&out);
}

/* vllm-ascend and MindIE count only the layers with experts. */
static mf_status write_for_ascend(const study *self)
{
    const placement *plan = &self->plan;
    const size_t width = self->shape.slots_per_rank;
    size_t layer_count = 0;
    for (size_t layer = 0; layer < plan->layer_count; layer++)
        layer_count += !self->is_dense[layer];
    mf_buffer out = mf_buffer_open(self->ctx, DEPLOYMENT_FILE, 0);
    mf_putf(&out, "{\"moe_layer_count\": %zu, \"layer_list\": [", layer_count);
    for (size_t layer = 0, id = 0; layer < plan->layer_count; layer++) {
        if (self->is_dense[layer])
            continue;
        mf_putf(&out, "%s\n {\"layer_id\": %zu, \"device_count\": %zu, \"device_list\": [",
                id == 0 ? "" : ",", id, plan->rank_count);
        for (size_t rank = 0; rank < plan->rank_count; rank++) {
            mf_putf(&out, "%s\n  {\"device_id\": %zu, \"device_expert\": ", rank == 0 ? "" : ",",
                    rank);
            put_experts(&out, plan->slots + layer * plan->slot_count + rank * width, width);
            mf_put_char(&out, '}');
        }
        mf_put(&out, "\n ]}");
        id++;
    }
    mf_put(&out, "\n]}\n");
    return mf_buffer_close(&out);
}

mf_status write_placement_files(const study *self)
{
    MF_TRY(write_for_sglang(self));
    return write_for_ascend(self);
}
