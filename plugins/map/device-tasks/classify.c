/* Gives each task its short name, its kind and its stage. */
#include "work.h"

typedef struct classifier {
    const timeline *line;
    const mf_catalogue *rules;
    const mf_str *op_types, *collectives; /* columns of spans, or NULL */
    mf_groups keys;
    MF_VECTOR(task) classified; /* by key */
} classifier;

static mf_status classify_new(classifier *self, const task *example, mf_str op_type,
                              mf_str collective)
{
    mf_context *ctx = self->line->ctx;
    const mf_kernel_names names = {.name = mf_text(ctx, self->line->names[example->span]),
                                   .op = mf_text(ctx, op_type),
                                   .range = mf_text(ctx, example->range),
                                   .collective = mf_text(ctx, collective)};
    mf_kernel_class found;
    MF_TRY(mf_catalogue_classify(self->rules, &names, (mf_task_kind)example->kind, &found));
    *MF_PUSH(ctx, &self->classified) = (task){.op = mf_intern(ctx, found.op),
                                              .stage = mf_intern(ctx, found.stage),
                                              .kind = (uint8_t)found.kind,
                                              .part = (uint8_t)layer_part_of(found.stage),
                                              .traits = (uint8_t)found.traits};
    return MF_OK;
}

/* Annotations may differ at every step, so tasks share a class when the same rules like theirs. */
static mf_status key_of_range(classifier *self, int64_t *keys_by_range, mf_str range, int64_t *key)
{
    if (keys_by_range[range] == 0) {
        MF_TRY(mf_catalogue_range_key(self->rules, mf_text(self->line->ctx, range),
                                      &keys_by_range[range]));
    }
    *key = keys_by_range[range];
    return MF_OK;
}

static mf_status classify_by_name(classifier *self, const work *all)
{
    int64_t *keys_by_range = MF_NEW(self->line->ctx, int64_t, self->line->string_count);
    for (task *at = all->tasks; at < all->tasks + all->task_count; at++) {
        const mf_str collective = self->collectives ? self->collectives[at->span] : MF_NULL_STR;
        const int64_t op_type = self->op_types ? self->op_types[at->span] : MF_NULL_STR;
        int64_t range_key = 0;
        MF_TRY(key_of_range(self, keys_by_range, at->range, &range_key));
        const uint32_t key = mf_groups_add(
            &self->keys, MF_KEY((int64_t)self->line->names[at->span] << 3 | at->kind,
                                (int64_t)((uint64_t)op_type << 32 | collective), range_key));
        if (key == self->classified.count)
            MF_TRY(classify_new(self, at, (mf_str)op_type, collective));
        const task *alike = &self->classified.items[key];
        at->op = alike->op;
        at->stage = alike->stage;
        at->kind = alike->kind;
        at->part = alike->part;
        at->traits = alike->traits;
    }
    mf_free(self->line->ctx, keys_by_range);
    return MF_OK;
}

static void set_stage(task *self, mf_str stage, layer_part part)
{
    self->stage = stage;
    self->part = (uint8_t)part;
}

/* A handshake has the stage of the communication that follows it. */
static void resolve_handshakes(mf_context *ctx, const device *self)
{
    task following = {.stage = mf_intern(ctx, STAGE_COLLECTIVE)};
    for (size_t i = self->task_count; i-- > 0;) {
        task *at = &self->tasks[i];
        if (at->part == PART_OF_NEXT)
            set_stage(at, following.stage, (layer_part)following.part);
        else if (at->kind == MF_TASK_FUSED_COMM)
            following = *at;
    }
}

/* For each task, how many tasks away the experts run in one direction; 0 when attention or the end
 * comes first. */
static uint32_t *distances_to_experts(mf_context *ctx, const device *self, bool looks_back)
{
    uint32_t *distances = MF_NEW(ctx, uint32_t, self->task_count);
    uint32_t distance = 0;
    for (size_t walked = 0; walked < self->task_count; walked++) {
        const size_t i = looks_back ? walked : self->task_count - 1 - walked;
        distances[i] = distance;
        if (self->tasks[i].part == PART_EXPERTS)
            distance = 1;
        else if (self->tasks[i].part == PART_ATTENTION)
            distance = 0;
        else
            distance += distance > 0;
    }
    return distances;
}

/* An all-to-all dispatches when the experts follow it, and combines when it follows them. */
static void resolve_exchanges(mf_context *ctx, const device *self)
{
    const mf_str dispatch = mf_intern(ctx, STAGE_DISPATCH);
    const mf_str combine = mf_intern(ctx, STAGE_COMBINE);
    const mf_str collective = mf_intern(ctx, STAGE_COLLECTIVE);
    uint32_t *behind = distances_to_experts(ctx, self, true);
    uint32_t *ahead = distances_to_experts(ctx, self, false);
    for (size_t i = 0; i < self->task_count; i++) {
        task *at = &self->tasks[i];
        if (at->part != PART_AROUND_EXPERTS)
            continue;
        if (!behind[i] && !ahead[i])
            set_stage(at, collective, PART_NONE);
        else if (!ahead[i] || (behind[i] && behind[i] < ahead[i]))
            set_stage(at, combine, PART_MOE);
        else
            set_stage(at, dispatch, PART_MOE);
    }
    mf_free(ctx, behind);
    mf_free(ctx, ahead);
}

mf_status classify_tasks(const timeline *line, const mf_catalogue *rules, const work *all)
{
    classifier self = {.line = line,
                       .rules = rules,
                       .op_types = mf_find_strs(line->spans, "op_type"),
                       .collectives = mf_find_strs(line->spans, "arg.Collective name"),
                       .keys = mf_groups_create(line->ctx, 3)};
    MF_TRY(classify_by_name(&self, all));
    for (size_t i = 0; i < all->device_count; i++) {
        resolve_exchanges(line->ctx, &all->devices[i]);
        resolve_handshakes(line->ctx, &all->devices[i]);
    }
    return MF_OK;
}
