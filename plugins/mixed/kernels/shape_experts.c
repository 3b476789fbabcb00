/* Expert matmuls are launched from deep inside an engine's layer, and no operator has all their
 * sizes. These come from the operators around them, from their grids and names, and from --model.
 */
#include "trace.h"

#include <math.h>
#include <moeflow/sdk/draft/search.h>
#include <string.h>

#define MAX_TELLING_CALLS 8 /* of one layer */
#define WIDTH_STEP 32       /* no kernel has finer tiles */
#define MAX_HIDDEN_PADDING 1.25

/* What a layer's sizes rest on. */
enum { FROM_GRIDS = 1, FROM_MODEL = 2, FROM_CAPTURE = 4, ASSUMES_ALL_LOCAL = 8 };

typedef struct layer {
    expert_sizes sizes;
    const char *input_type, *weight_type;
    unsigned grounds;
} layer;

typedef struct shaper {
    trace *run;
    double tp;
    operands *tensors;
    mf_groups told_keys, type_keys, text_keys;
    MF_VECTOR(expert_sizes) told;
    MF_VECTOR(const mf_node *) types;
    MF_VECTOR(operator_call) described;
    launch_site previous; /* of the last layer's down projection */
    layer example;
    unsigned grounds;
    size_t shaped_count, unshaped_count;
} shaper;

static expert_sizes told_by_call(shaper *self, const host_spans *spans, int64_t span)
{
    trace *run = self->run;
    mf_str texts[MF_LAUNCH_TEXT_COUNT] = {0};
    read_call_texts(&run->args, spans, span, texts);
    const uint32_t index = mf_groups_add(
        &self->told_keys, MF_KEY(texts[MF_LAUNCH_OP], texts[MF_LAUNCH_INPUT_DIMS],
                                 texts[MF_LAUNCH_INPUT_TYPES], texts[MF_LAUNCH_INPUT_VALUES]));
    if (index == self->told.count) {
        const cost_rule *rule =
            expert_rule_for_op(&run->asked->rules, mf_text(run->ctx, texts[MF_LAUNCH_OP]));
        *MF_PUSH(run->ctx, &self->told) =
            rule_expert_sizes(run->ctx, &run->asked->rules, rule, texts, self->tensors);
    }
    return self->told.items[index];
}

static bool fill_unknown(expert_sizes *sizes, const expert_sizes *from)
{
    bool has_filled = false;
    for (size_t i = 0; i < EXPERT_SIZE_COUNT; i++) {
        if (isnan(sizes->of[i]) && !isnan(from->of[i])) {
            sizes->of[i] = from->of[i];
            has_filled = true;
        }
    }
    return has_filled;
}

/* The calls since the last layer, the innermost first. */
static expert_sizes told_by_calls(shaper *self, launch_site site)
{
    expert_sizes sizes = unknown_expert_sizes();
    if (site.span == MF_NULL_INT)
        return sizes;
    const host_calls *host = site.host;
    const int64_t after = self->previous.host == host && self->previous.span <= site.span
                              ? self->previous.span
                              : MF_NULL_INT;
    const size_t end = mf_count_below(host->telling.items, host->telling.count, site.span);
    for (size_t i = end; i > 0 && i + MAX_TELLING_CALLS > end; i--) {
        const int64_t span = host->telling.items[i - 1];
        if (span < after || host->spans.tracks[span] != host->spans.tracks[site.span])
            break;
        const expert_sizes told = told_by_call(self, &host->spans, span);
        fill_unknown(&sizes, &told);
    }
    return sizes;
}

/* Both projections have the same rows, so with equal tiles their grids are as their columns. */
static double width_by_grids(const trace *run, const projection_pair *pair, const double *sizes)
{
    const mf_str tile = pattern_finds(run->patterns, PATTERN_TILED, run->names[pair->up]);
    if (pair->up == pair->down || !tile ||
        tile != pattern_finds(run->patterns, PATTERN_TILED, run->names[pair->down]))
        return NAN;
    const double width =
        sizes[EXPERT_HIDDEN] * mf_size_of_axes(run->ctx, site_of_task(run, pair->up).grid) /
        mf_size_of_axes(run->ctx, site_of_task(run, pair->down).grid) / sizes[EXPERT_GATES];
    return width > 0 && fmod(width, WIDTH_STEP) == 0 ? width : NAN;
}

static mf_status check_model(const trace *run, const double *traced)
{
    const model_config *model = &run->asked->model;
    const double routed = model->experts.of[EXPERT_ROUTED];
    if (!(traced[EXPERT_HIDDEN] < model->hidden ||
          traced[EXPERT_HIDDEN] > MAX_HIDDEN_PADDING * model->hidden ||
          fabs(traced[EXPERT_ROUTED] - routed) > 0 || isnan(routed)))
        return MF_OK;
    mf_hint(run->ctx, "give the config.json of the model that was profiled");
    return mf_fail(run->ctx,
                   "%s is another model than that of %s: it has %.0f experts and a hidden size of "
                   "%.0f, and the trace runs %s with %s",
                   model->path, run->ctx->source->path, isnan(routed) ? 0 : routed, model->hidden,
                   isnan(traced[EXPERT_ROUTED])
                       ? "experts"
                       : mf_format(run->ctx, "%.0f experts", traced[EXPERT_ROUTED]),
                   isnan(traced[EXPERT_HIDDEN])
                       ? "an unknown hidden size"
                       : mf_format(run->ctx, "a hidden size of %.0f", traced[EXPERT_HIDDEN]));
}

static void read_types(shaper *self, mf_str kernel_name, layer *found)
{
    const trace *run = self->run;
    const uint32_t index = mf_groups_add(&self->type_keys, MF_KEY(kernel_name));
    if (index == self->types.count)
        *MF_PUSH(run->ctx, &self->types) = expert_types_of(run->patterns, kernel_name);
    const mf_node *named = self->types.items[index];
    const double bytes = found->sizes.of[EXPERT_WEIGHT_BYTES];
    const char *told = bytes == 0.5 ? "fp4" : bytes == 1 ? "fp8" : bytes == 2 ? "bf16" : NULL;
    found->weight_type =
        told ? told : mf_node_text(named, "weights", run->asked->model.expert_type);
    /* Weights of 8 bits are multiplied as such; narrower ones are widened, unless the name says. */
    const bool has_8_bits = found->weight_type && mf_ends_with(found->weight_type, "8");
    found->input_type = mf_node_text(named, "inputs", has_8_bits ? found->weight_type : "bf16");
}

static mf_status size_layer(shaper *self, const projection_pair *pair, layer *found)
{
    const trace *run = self->run;
    const model_config *model = &run->asked->model;
    const launch_site site = site_of_task(run, pair->up);
    *found =
        (layer){told_by_calls(self, site), .grounds = site.host == &run->host ? 0 : FROM_CAPTURE};
    double *sizes = found->sizes.of;
    if (model->path)
        MF_TRY(check_model(run, sizes));
    if (isnan(sizes[EXPERT_GATES]))
        sizes[EXPERT_GATES] = pair->is_gated ? 2 : model->experts.of[EXPERT_GATES];
    if (isnan(sizes[EXPERT_WIDTH])) {
        sizes[EXPERT_WIDTH] = width_by_grids(run, pair, sizes);
        found->grounds |= isnan(sizes[EXPERT_WIDTH]) ? 0 : FROM_GRIDS;
    }
    const double ep = isnan(model->ep) ? 1 : model->ep;
    if (model->path) {
        const int64_t tokens = step_size_of_task(run, pair->up).tokens;
        expert_sizes configured = model->experts;
        configured.of[EXPERT_TOKENS] = tokens > 0 ? (double)tokens * model->dp : NAN;
        configured.of[EXPERT_WIDTH] =
            ceil(configured.of[EXPERT_WIDTH] * ep / (self->tp * model->dp));
        found->grounds |= fill_unknown(&found->sizes, &configured) ? FROM_MODEL : 0;
    }
    if (isnan(sizes[EXPERT_LOCAL] + sizes[EXPERT_ROUTED]) && isnan(model->ep) &&
        run->world_size != 1)
        found->grounds |= ASSUMES_ALL_LOCAL;
    if (isnan(sizes[EXPERT_LOCAL]))
        sizes[EXPERT_LOCAL] = ceil(sizes[EXPERT_ROUTED] / ep);
    if (isnan(sizes[EXPERT_ROUTED]))
        sizes[EXPERT_ROUTED] = sizes[EXPERT_LOCAL] * ep;
    read_types(self, run->names[pair->up], found);
    return MF_OK;
}

static bool is_complete(const layer *found)
{
    double sum = 0;
    for (size_t i = 0; i < EXPERT_WEIGHT_BYTES; i++)
        sum += found->sizes.of[i];
    return !isnan(sum) && found->weight_type &&
           found->sizes.of[EXPERT_TOP_K] <= found->sizes.of[EXPERT_ROUTED];
}

/* operators.yaml has the rules for these operators. */
static void describe(shaper *self, uint32_t task, const layer *found, const char *op,
                     double columns, double depth)
{
    trace *run = self->run;
    mf_context *ctx = run->ctx;
    const double *sizes = found->sizes.of;
    const double figures[] = {sizes[EXPERT_TOKENS],
                              sizes[EXPERT_LOCAL],
                              sizes[EXPERT_TOP_K],
                              sizes[EXPERT_ROUTED],
                              columns,
                              depth};
    const mf_str name = mf_intern(ctx, op);
    const uint32_t index =
        mf_groups_add(&self->text_keys, MF_KEY((int64_t)mf_hash_bytes(figures, sizeof figures, 0),
                                               name, mf_intern(ctx, found->input_type),
                                               mf_intern(ctx, found->weight_type)));
    if (index == self->described.count)
        *MF_PUSH(ctx, &self->described) = (operator_call){
            name,
            mf_intern(ctx,
                      mf_format(ctx, "[[%.0f, %.0f], [%.0f, %.0f, %.0f], [], []]",
                                sizes[EXPERT_TOKENS], depth, sizes[EXPERT_LOCAL], columns, depth)),
            mf_intern(ctx, mf_format(ctx, "%s;%s;;", found->input_type, found->weight_type)),
            mf_intern(ctx,
                      mf_format(ctx, ";;%.0f;%.0f", sizes[EXPERT_TOP_K], sizes[EXPERT_ROUTED]))};
    operator_call call = self->described.items[index];
    call.source = found->grounds & FROM_MODEL     ? SHAPES_CONFIGURED
                  : found->grounds & FROM_CAPTURE ? SHAPES_CAPTURED
                                                  : SHAPES_RECORDED;
    run->call_of_task[task] = (uint32_t)run->calls.count;
    *MF_PUSH(ctx, &run->calls) = call;
}

static void describe_layer(shaper *self, const projection_pair *pair, const layer *found)
{
    const double *sizes = found->sizes.of;
    const double hidden = sizes[EXPERT_HIDDEN], width = sizes[EXPERT_WIDTH];
    if (pair->up == pair->down) {
        describe(self, pair->up, found, "experts::both", (sizes[EXPERT_GATES] + 1) * width, hidden);
    } else {
        describe(self, pair->up, found, "experts::gate_up", sizes[EXPERT_GATES] * width, hidden);
        describe(self, pair->down, found, "experts::down", hidden, width);
    }
    if (self->shaped_count++ == 0)
        self->example = *found;
    self->grounds |= found->grounds;
}

static void note_grounds(const shaper *self)
{
    mf_context *ctx = self->run->ctx;
    const model_config *model = &self->run->asked->model;
    const double *sizes = self->example.sizes.of;
    if (self->unshaped_count > 0 && model->path)
        add_shape_note(
            ctx,
            mf_tr(ctx,
                  "%zu expert layer(s) stay unrated: their step does not state its tokens (pass "
                  "--step-tokens), or the configuration lacks a size or the type of the weights.",
                  self->unshaped_count));
    else if (self->unshaped_count > 0)
        add_shape_note(ctx, mf_tr(ctx,
                                  "%zu expert layer(s) stay unrated, since the trace lacks some of "
                                  "their sizes. Pass --model config.json.",
                                  self->unshaped_count));
    if (self->shaped_count == 0)
        return;
    add_shape_note(
        ctx,
        mf_tr(ctx,
              "The first expert layer has %.0f tokens, top %.0f of %.0f experts with %.0f on this "
              "rank, a hidden size of %.0f, a width of %.0f and %s weights. Its bytes are an "
              "estimate: they leave out the scales, and take routing to be even, which makes %.1f "
              "experts active.",
              sizes[EXPERT_TOKENS], sizes[EXPERT_TOP_K], sizes[EXPERT_ROUTED], sizes[EXPERT_LOCAL],
              sizes[EXPERT_HIDDEN], sizes[EXPERT_WIDTH], self->example.weight_type,
              sizes[EXPERT_LOCAL] *
                  (1 - pow(1 - sizes[EXPERT_TOP_K] / sizes[EXPERT_ROUTED], sizes[EXPERT_TOKENS]))));
    if (self->grounds & FROM_GRIDS)
        add_shape_note(ctx,
                       mf_tr(ctx, "No operator records the experts' width. It follows from the "
                                  "grids of the two projections, and includes their padding."));
    if (self->grounds & FROM_MODEL)
        add_shape_note(ctx, mf_tr(ctx,
                                  "Sizes of the experts that the trace lacks come from %s, with tp "
                                  "%.0f and dp %.0f. They leave out the engine's padding.",
                                  mf_path_name(model->path), self->tp, model->dp));
    if (self->grounds & ASSUMES_ALL_LOCAL)
        add_shape_note(
            ctx,
            mf_tr(ctx,
                  "Every expert is taken to be on each rank. With expert parallelism, pass --ep."));
}

mf_status shape_experts(trace *self, const projection_pairs *pairs)
{
    mf_context *ctx = self->ctx;
    shaper state = {self, .tensors = MF_NEW(ctx, operands, 1),
                    .told_keys = mf_groups_create(ctx, 4), .type_keys = mf_groups_create(ctx, 1),
                    .text_keys = mf_groups_create(ctx, 4)};
    MF_TRY(model_tensor_ranks(ctx, &self->asked->model, self->world_size, &state.tp));
    for (size_t i = 0; i < pairs->count; i++) {
        const projection_pair *pair = &pairs->items[i];
        if (self->call_of_task[pair->up] != NO_CALL || self->call_of_task[pair->down] != NO_CALL)
            continue;
        layer found;
        MF_TRY(size_layer(&state, pair, &found));
        state.previous = site_of_task(self, pair->down);
        if (is_complete(&found))
            describe_layer(&state, pair, &found);
        else
            state.unshaped_count++;
    }
    note_grounds(&state);
    return MF_OK;
}
