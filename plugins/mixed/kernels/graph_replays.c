/* Matches the kernels of each graph launch with the launches that were captured. */
#include "graph_capture.h"
#include "kernel.h"

#include <math.h>
#include <moeflow/sdk/draft/catalogue.h>

/* An engine pads a step to at most this many times its size. */
#define MAX_PADDING 2

typedef struct replay {
    const uint32_t *tasks; /* its kernels, by start */
    size_t count;
    step_size size;
    size_t place; /* among the graph launches of its step */
    uint64_t name_sum;
} replay;

typedef struct matcher {
    trace *run;
    MF_VECTOR(replay) replays;
    graph_capture capture;
    mf_str matmul_stages[2];
    size_t kernel_count, matched_count;
    const captured_graph *example;
} matcher;

static mf_status find_replays(matcher *self)
{
    enum { UNASKED, GRAPH_LAUNCH, OTHER_CALL };
    const trace *run = self->run;
    mf_context *ctx = run->ctx;
    mf_catalogue *catalogue = NULL;
    MF_TRY(mf_catalogue_load(ctx, MF_NAMING_GPU, NULL, &catalogue));
    uint8_t *kind_of_name = MF_NEW(ctx, uint8_t, mf_string_count(ctx));
    uint32_t *replay_of_task = MF_NEW(ctx, uint32_t, run->count);
    mf_groups launches = mf_groups_create(ctx, 1);
    for (size_t task = 0; task < run->count; task++) {
        replay_of_task[task] = MF_NO_GROUP;
        if (run->launch_spans[task] == MF_NULL_INT || run->kinds[task] == MF_TASK_COPY)
            continue;
        const mf_str call = run->host.spans.names[run->launch_spans[task]];
        if (kind_of_name[call] == UNASKED) {
            bool is_graph = false;
            MF_TRY(mf_catalogue_is_call(catalogue, MF_CALL_GRAPH_LAUNCH, mf_text(ctx, call),
                                        &is_graph));
            kind_of_name[call] = is_graph ? GRAPH_LAUNCH : OTHER_CALL;
        }
        if (kind_of_name[call] == GRAPH_LAUNCH &&
            !pattern_finds(run->patterns, PATTERN_COPY_KERNELS, run->names[task]))
            replay_of_task[task] = mf_groups_add(&launches, &run->launch_spans[task]);
    }
    const mf_buckets kernels = mf_bucket_rows(ctx, replay_of_task, run->count, launches.count);
    for (size_t i = 0; i < kernels.count; i++) {
        const uint32_t *tasks = mf_bucket(&kernels, i);
        replay found = {tasks, mf_bucket_size(&kernels, i), step_size_of_task(run, tasks[0])};
        if (i > 0 && run->steps[tasks[0]] == run->steps[self->replays.items[i - 1].tasks[0]])
            found.place = self->replays.items[i - 1].place + 1;
        self->kernel_count += found.count;
        *MF_PUSH(ctx, &self->replays) = found;
    }
    mf_free(ctx, replay_of_task);
    mf_free(ctx, kind_of_name);
    return MF_OK;
}

/* Without names, only the order tells. It must be a single one, and every matmul of the capture
 * must fall on a matmul kernel. */
static bool fits_by_order(const matcher *self, const replay *played, const captured_graph *graph)
{
    const trace *run = self->run;
    uint32_t open_call = NO_CALL;
    size_t matmul_count = 0;
    bool is_met = true;
    for (size_t i = 0; i < played->count; i++) {
        const uint32_t task = played->tasks[i], before = played->tasks[i - (i > 0)];
        if (run->lanes[task] != run->lanes[before] && run->starts[task] < run->ends[before])
            return false;
        const uint32_t call = call_around(graph->host, graph->launches.items[i].span);
        if (call != open_call && !is_met)
            return false;
        if (call != open_call && call != NO_CALL) {
            const char *op =
                mf_text(run->ctx, graph->host->spans.names[graph->host->modelled.items[call]]);
            is_met = !mf_equal(
                mf_node_text(rule_for_op(&run->asked->rules, op)->node, "family", NULL), "matmul");
            matmul_count += !is_met;
        }
        open_call = call;
        is_met |= run->stages[task] == self->matmul_stages[0] ||
                  run->stages[task] == self->matmul_stages[1];
    }
    return is_met && matmul_count > 0;
}

/* How much larger the graph is than the step: 0 when either size is unknown, and negative when the
 * step cannot have replayed it. */
static int64_t padding_of(const replay *played, const captured_graph *graph)
{
    const bool counts_requests = graph->size.requests != MF_NULL_INT;
    const int64_t room = counts_requests ? graph->size.requests : graph->size.tokens;
    const int64_t needed = counts_requests ? played->size.requests : played->size.tokens;
    if (room == MF_NULL_INT || needed <= 0)
        return 0;
    return room / MAX_PADDING > needed ? -1 : room - needed;
}

/* NULL unless all graphs that could be meant have the same shapes, or its place in the step tells.
 */
static const captured_graph *choose_graph(const matcher *self, const replay *played)
{
    const captured_graph *chosen = NULL, *placed = NULL;
    int64_t least_padding = INT64_MAX;
    bool do_agree = true, do_placed_agree = true;
    for (size_t i = 0; i < self->capture.graphs.count; i++) {
        const captured_graph *graph = &self->capture.graphs.items[i];
        const int64_t padding = padding_of(played, graph);
        if (graph->launches.count != played->count || padding < 0 || padding > least_padding ||
            !(graph->has_names ? graph->name_sum == played->name_sum
                               : fits_by_order(self, played, graph)))
            continue;
        if (!chosen || padding < least_padding) {
            least_padding = padding;
            chosen = graph;
            placed = NULL;
            do_agree = do_placed_agree = true;
        }
        do_agree &= graph->signature == chosen->signature;
        if (graph->place == played->place) {
            do_placed_agree &= !placed || placed->signature == graph->signature;
            placed = graph;
        }
    }
    return do_agree ? chosen : do_placed_agree ? placed : NULL;
}

/* Branches of a graph may run in any order, but the launches of one kernel on one stream keep
 * theirs. Returns each kernel's launch, or NO_TASK where that is uncertain. */
static uint32_t *pair_launches(const trace *run, const replay *played, const captured_graph *graph)
{
    mf_context *ctx = run->ctx;
    const size_t count = played->count;
    uint32_t *launch_of = mf_row_numbers(ctx, count);
    size_t same = 0;
    while (same < count && graph->launches.items[same].kernel == run->names[played->tasks[same]])
        same++;
    if (!graph->has_names || same == count)
        return launch_of;
    uint32_t *ran = mf_row_numbers(ctx, count), *captured = mf_row_numbers(ctx, count);
    int64_t *names = MF_NEW(ctx, int64_t, count);
    for (size_t i = 0; i < count; i++)
        names[i] = graph->launches.items[i].kernel;
    mf_sort_rows_by_key(ctx, captured, count, names);
    for (size_t i = 0; i < count; i++)
        names[i] = run->names[played->tasks[i]];
    mf_sort_rows_by_key(ctx, ran, count, names);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_one_lane = true;
        for (; end < count && names[ran[end]] == names[ran[first]]; end++)
            has_one_lane &=
                run->lanes[played->tasks[ran[end]]] == run->lanes[played->tasks[ran[first]]];
        for (size_t i = first; i < end; i++)
            launch_of[ran[i]] = has_one_lane ? captured[i] : NO_TASK;
    }
    mf_free(ctx, ran);
    mf_free(ctx, captured);
    mf_free(ctx, names);
    return launch_of;
}

static void take_shapes(matcher *self, const replay *played, const captured_graph *graph)
{
    trace *run = self->run;
    const host_calls *host = graph->host;
    uint32_t *launch_of = pair_launches(run, played, graph);
    mf_groups calls = mf_groups_create(run->ctx, 1);
    const size_t first_call = run->calls.count;
    for (size_t i = 0; i < played->count; i++) {
        if (launch_of[i] == NO_TASK)
            continue;
        const uint32_t task = played->tasks[i];
        const captured_launch *launch = &graph->launches.items[launch_of[i]];
        const mf_str grid = launch->grid ? launch->grid : site_of_task(run, task).grid;
        run->captured_sites[task] = (launch_site){host, launch->span, grid};
        self->matched_count++;
        const uint32_t call = call_around(host, launch->span);
        if (call == NO_CALL || mf_is_communication(run->kinds[task]))
            continue;
        run->call_of_task[task] = (uint32_t)first_call + mf_groups_add(&calls, MF_KEY(call));
        if (run->call_of_task[task] == run->calls.count) {
            mf_str texts[MF_LAUNCH_TEXT_COUNT] = {0};
            read_call_texts(&run->args, &host->spans, host->modelled.items[call], texts);
            add_call(run, texts, SHAPES_CAPTURED);
        }
    }
    self->example = self->example ? self->example : graph;
    mf_groups_release(&calls);
    mf_free(run->ctx, launch_of);
}

/* A kernel of the run that no graph has, when that holds for most; else MF_NULL_STR. */
static mf_str foreign_kernel(const matcher *self)
{
    mf_context *ctx = self->run->ctx;
    bool *is_captured = MF_NEW(ctx, bool, mf_string_count(ctx));
    for (size_t i = 0; i < self->capture.graphs.count; i++) {
        const captured_graph *graph = &self->capture.graphs.items[i];
        if (!graph->has_names)
            return MF_NULL_STR;
        for (size_t j = 0; j < graph->launches.count; j++)
            is_captured[graph->launches.items[j].kernel] = true;
    }
    mf_str example = MF_NULL_STR;
    size_t count = 0;
    for (size_t i = 0; i < self->replays.count; i++) {
        for (size_t j = 0; j < self->replays.items[i].count; j++) {
            const mf_str name = self->run->names[self->replays.items[i].tasks[j]];
            if (!is_captured[name] && count++ == 0)
                example = name;
        }
    }
    return 2 * count > self->kernel_count ? example : MF_NULL_STR;
}

/* Why the two cannot belong together, or NULL. */
static const char *sign_of_another_run(const matcher *self)
{
    const trace *run = self->run;
    const graph_capture *capture = &self->capture;
    if (fabs(capture->world_size - run->world_size) > 0)
        return mf_tr(run->ctx, "it has %.0f rank(s), and the run %.0f", capture->world_size,
                     run->world_size);
    if (fabs(capture->cores - run->cores) > 0)
        return mf_tr(run->ctx, "its device has %.0f cores, and the run's %.0f", capture->cores,
                     run->cores);
    const mf_str name = capture->graphs.count > 0 ? foreign_kernel(self) : MF_NULL_STR;
    if (name == MF_NULL_STR)
        return NULL;
    return mf_tr(run->ctx, "it lacks most kernels of the run's graphs, such as %s",
                 kernel_op_text(run->ctx, &(kernel){.op = name}));
}

static const char *misfit_text(const matcher *self)
{
    mf_context *ctx = self->run->ctx;
    if (self->capture.graphs.count == 0)
        return mf_tr(ctx, "it records the capture of no graph");
    return mf_tr(ctx,
                 "the run's first graph has %zu kernels and the first captured one %zu, and no two "
                 "agree with certainty in their kernels and their batch size",
                 self->replays.items[0].count, self->capture.graphs.items[0].launches.count);
}

static void note_match(const matcher *self)
{
    mf_context *ctx = self->run->ctx;
    const captured_graph *graph = self->example;
    add_shape_note(
        ctx,
        graph->has_names
            ? mf_tr(ctx,
                    "%zu of %zu kernels inside graphs take their shapes from the graph capture %s, "
                    "matched by name and order. The shapes are exact, and include the padding of "
                    "the batch.",
                    self->matched_count, self->kernel_count, mf_path_name(graph->path))
            : mf_tr(ctx,
                    "%zu of %zu kernels inside graphs take their shapes from the graph capture %s. "
                    "It names no kernels, so they are matched by their number and order, checked "
                    "at every matmul. The shapes include the padding of the batch.",
                    self->matched_count, self->kernel_count, mf_path_name(graph->path)));
}

static step_sizes distinct_sizes(const matcher *self)
{
    mf_groups seen = mf_groups_create(self->run->ctx, 2);
    step_sizes sizes = {0};
    for (size_t i = 0; i < self->replays.count; i++) {
        const step_size size = self->replays.items[i].size;
        if (mf_groups_add(&seen, MF_KEY(size.requests, size.tokens)) == sizes.count)
            *MF_PUSH(self->run->ctx, &sizes) = size;
    }
    return sizes;
}

/* A file that was merely found does not stop the run when it cannot be read. */
static mf_status read_captures(matcher *self, const mf_texts *paths)
{
    mf_context *ctx = self->run->ctx;
    for (size_t i = 0; i < paths->count; i++) {
        const mf_status status = read_capture_file(self->run, paths->items[i], &self->capture);
        if (status == MF_OK)
            continue;
        if (self->run->asked->graph_capture)
            return status;
        mf_recover(ctx);
        mf_warn(
            ctx, "%s",
            mf_tr(ctx,
                  "%s cannot be read and gives no shapes; pass it as --graph-capture to see why.",
                  paths->items[i]));
    }
    return MF_OK;
}

static void match_replays(matcher *self)
{
    trace *run = self->run;
    run->captured_sites = MF_NEW(run->ctx, launch_site, run->count);
    for (size_t i = 0; i < self->replays.count; i++) {
        replay *played = &self->replays.items[i];
        for (size_t j = 0; j < played->count; j++)
            played->name_sum += hash_of_name(run->names[played->tasks[j]]);
        const captured_graph *graph = choose_graph(self, played);
        if (graph)
            take_shapes(self, played, graph);
    }
}

mf_status shape_from_graph_capture(trace *self)
{
    mf_context *ctx = self->ctx;
    const char *given = self->asked->graph_capture;
    /* With no sizes to choose by, there is a file if there is any. */
    if (given ? mf_equal(mf_path_name(given), "none")
              : find_capture_files(self, &(step_sizes){0}).count == 0)
        return MF_OK;
    matcher match = {
        self, .capture = {.world_size = NAN, .cores = NAN},
        .matmul_stages = {mf_intern(ctx, STAGE_DENSE_MATMUL), mf_intern(ctx, STAGE_EXPERT_MATMUL)}};
    MF_TRY(find_replays(&match));
    if (match.replays.count == 0)
        return MF_OK;
    const step_sizes sizes = distinct_sizes(&match);
    const mf_texts paths = find_capture_files(self, &sizes);
    if (paths.count == 0)
        return mf_fail(ctx, "%s holds no trace of graph capture", given);
    MF_TRY(read_captures(&match, &paths));
    const char *sign = sign_of_another_run(&match);
    if (!sign)
        match_replays(&match);
    if (match.example) {
        note_match(&match);
        return MF_OK;
    }
    const char *sentence = sign ? mf_tr(ctx, "The graph capture %s is of another run than %s: %s",
                                        paths.items[0], ctx->source->path, sign)
                                : mf_tr(ctx, "The graph capture %s does not fit %s: %s",
                                        paths.items[0], ctx->source->path, misfit_text(&match));
    if (given) {
        mf_hint(ctx, "name this run's capture with --graph-capture PATH, or do without by "
                     "--graph-capture none");
        return mf_fail(ctx, "%s", sentence);
    }
    mf_warn(ctx, "%s", sentence);
    add_shape_note(ctx, mf_tr(ctx, "%s. Its shapes are not used.", sentence));
    return MF_OK;
}
