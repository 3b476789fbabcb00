/* A trace has shapes on its operators and times on its kernels. A call of a modelled operator is
 * one launch, with the time of all that it started; any other kernel is one too. */
#include "trace.h"

#include <math.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

static const char *const text_args[] = {"Input Dims", "Input type", "Concrete Inputs", "grid",
                                        "block"};

/* The profiler writes 0 where it does not know. */
static const struct {
    const char *key;
    mf_metric metric;
    bool may_be_zero;
} metric_args[] = {{"blocks per SM", MF_METRIC_BLOCKS_PER_SM, false},
                   {"registers per thread", MF_METRIC_REGISTERS, false},
                   {"shared memory", MF_METRIC_SHARED_BYTES, true},
                   {"est. achieved occupancy %", MF_METRIC_OCCUPANCY_PCT, false}};

typedef struct launch_maker {
    mf_launch_writer *writer;
    const mf_str *ops, *blocks;
    const double *metrics[MF_COUNT_OF(metric_args)];
    mf_groups grids;
    MF_VECTOR(double) grid_blocks;
} launch_maker;

void want_trace_args(mf_context *ctx, const settings *asked)
{
    for (size_t i = 0; i < MF_COUNT_OF(text_args); i++)
        mf_want_arg(ctx, mf_format(ctx, "arg.%s", text_args[i]), text_args[i], MF_STR, 0);
    /* Each is a column as long as the whole trace, and only L3 shows them. */
    for (size_t i = 0; asked->is_standalone && i < MF_COUNT_OF(metric_args); i++)
        mf_want_arg(ctx, mf_format(ctx, "arg.%s", metric_args[i].key), metric_args[i].key, MF_REAL,
                    0);
}

launch_site site_of_task(const trace *self, size_t task)
{
    if (self->captured_sites && self->captured_sites[task].host)
        return self->captured_sites[task];
    return (launch_site){&self->host, self->launch_spans[task],
                         self->grids ? self->grids[self->spans[task]] : MF_NULL_STR};
}

step_size step_size_of_task(const trace *self, size_t task)
{
    const uint32_t step = mf_groups_find(
        &self->step_keys, MF_KEY(self->ranks[task], self->devices[task], self->steps[task]));
    step_size size =
        step == MF_NO_GROUP ? (step_size){MF_NULL_INT, MF_NULL_INT} : self->step_sizes.items[step];
    if (size.tokens == MF_NULL_INT && self->asked->model.step_tokens > 0)
        size.tokens = (int64_t)self->asked->model.step_tokens;
    return size;
}

uint32_t add_call(trace *self, const mf_str texts[MF_LAUNCH_TEXT_COUNT], shape_source source)
{
    *MF_PUSH(self->ctx, &self->calls) =
        (operator_call){texts[MF_LAUNCH_OP], texts[MF_LAUNCH_INPUT_DIMS],
                        texts[MF_LAUNCH_INPUT_TYPES], texts[MF_LAUNCH_INPUT_VALUES], source};
    return (uint32_t)self->calls.count - 1;
}

static void shape_from_operators(trace *self)
{
    for (size_t i = 0; i < self->host.modelled.count; i++) {
        mf_str texts[MF_LAUNCH_TEXT_COUNT] = {0};
        read_call_texts(&self->args, &self->host.spans, self->host.modelled.items[i], texts);
        add_call(self, texts, SHAPES_RECORDED);
    }
    for (size_t task = 0; task < self->count; task++)
        self->call_of_task[task] = mf_is_communication(self->kinds[task])
                                       ? NO_CALL
                                       : call_around(&self->host, self->launch_spans[task]);
}

static projection_pairs find_pairs(const trace *self)
{
    pair_finder *finder = pair_finder_create(self->ctx, self->patterns);
    for (uint32_t task = 0; task < self->count; task++) {
        if (self->kinds[task] != MF_TASK_COPY)
            pair_finder_add(finder, &(stream_kernel){task, self->lanes[task], self->names[task],
                                                     self->stages[task], task_ns(self, task)});
    }
    return pair_finder_finish(finder);
}

static void add_to_call(const trace *self, operator_call *call, uint32_t task)
{
    const bool is_copy = self->kinds[task] == MF_TASK_COPY;
    if (!call->has_task)
        call->first_task = call->longest_task = task;
    else if (!is_copy && (self->kinds[call->longest_task] == MF_TASK_COPY ||
                          task_ns(self, task) > task_ns(self, call->longest_task)))
        call->longest_task = task;
    call->has_task = true;
    call->duration_ns = mf_add_ns(call->duration_ns, task_ns(self, task));
    if (is_copy) {
        const char *name = mf_text(self->ctx, self->names[task]);
        call->leaves_device |= strstr(name, "HtoD") || strstr(name, "DtoH") || strstr(name, "PtoP");
    }
}

static double blocks_of_grid(launch_maker *maker, mf_str grid)
{
    mf_context *ctx = maker->writer->ctx;
    const uint32_t index = mf_groups_add(&maker->grids, MF_KEY(grid));
    if (index == maker->grid_blocks.count)
        *MF_PUSH(ctx, &maker->grid_blocks) = mf_size_of_axes(ctx, grid);
    return maker->grid_blocks.items[index];
}

static void add_launch(trace *self, launch_maker *maker, size_t task, const operator_call *call)
{
    mf_context *ctx = self->ctx;
    const int64_t span = self->spans[task];
    mf_launch launch = mf_launch_create();
    mf_str *texts = launch.texts;
    launch.duration_ns = call ? call->duration_ns : task_ns(self, task);
    texts[MF_LAUNCH_NAME] = self->names[task];
    texts[MF_LAUNCH_OP] = call ? call->op : maker->ops[task];
    if (call) {
        texts[MF_LAUNCH_INPUT_DIMS] = call->dims;
        texts[MF_LAUNCH_INPUT_TYPES] = call->types;
        texts[MF_LAUNCH_INPUT_VALUES] = call->values;
    }
    if (mf_is_communication(self->kinds[task]))
        texts[MF_LAUNCH_CORE] = mf_intern(ctx, MF_CORE_COMMUNICATION);
    else if (call && call->leaves_device)
        texts[MF_LAUNCH_CORE] = mf_intern(ctx, MF_CORE_TRANSFER);
    texts[MF_LAUNCH_GRID] = arg_text(&self->args, MF_LAUNCH_GRID, site_of_task(self, task).grid);
    if (maker->blocks)
        texts[MF_LAUNCH_BLOCK] = arg_text(&self->args, MF_LAUNCH_BLOCK, maker->blocks[span]);
    launch.metrics[MF_METRIC_BLOCKS_PER_SM] =
        blocks_of_grid(maker, texts[MF_LAUNCH_GRID]) / self->cores;
    for (size_t i = 0; i < MF_COUNT_OF(metric_args); i++) {
        if (maker->metrics[i] && (maker->metrics[i][span] > 0 || metric_args[i].may_be_zero))
            launch.metrics[metric_args[i].metric] = maker->metrics[i][span];
    }
    mf_launch_add(maker->writer, &launch);
}

static void add_launches(trace *self, mf_launch_writer *writer, gathered *all)
{
    mf_context *ctx = self->ctx;
    const mf_table *spans = mf_table_get(ctx, "spans");
    launch_maker maker = {writer, mf_strs(ctx, all->tasks, "op"), mf_find_strs(spans, "arg.block"),
                          .grids = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < MF_COUNT_OF(metric_args); i++)
        maker.metrics[i] = mf_find_reals(spans, mf_format(ctx, "arg.%s", metric_args[i].key));
    for (uint32_t task = 0; task < self->count; task++) {
        if (self->call_of_task[task] != NO_CALL)
            add_to_call(self, &self->calls.items[self->call_of_task[task]], task);
    }
    all->task_of_launch = MF_NEW(ctx, uint32_t, self->count);
    all->module_of_launch = MF_NEW(ctx, mf_str, self->count);
    all->shapes_of_launch = MF_NEW(ctx, uint8_t, self->count);
    uint32_t *launch_of_task = MF_NEW(ctx, uint32_t, self->count);
    for (uint32_t task = 0; task < self->count; task++) {
        const operator_call *call = self->call_of_task[task] == NO_CALL
                                        ? NULL
                                        : &self->calls.items[self->call_of_task[task]];
        if (call ? call->first_task != task : self->kinds[task] == MF_TASK_COPY) {
            launch_of_task[task] = call ? launch_of_task[call->first_task] : 0;
            continue;
        }
        const uint32_t row = launch_of_task[task] = (uint32_t)writer->table->row_count;
        const launch_site site = site_of_task(self, task);
        all->task_of_launch[row] = call ? call->longest_task : task;
        all->module_of_launch[row] = module_around(site.host, site.span);
        all->shapes_of_launch[row] = (uint8_t)(call ? call->source : SHAPES_RECORDED);
        add_launch(self, &maker, all->task_of_launch[row], call);
    }
    for (size_t i = 0; i < all->pairs.count; i++) {
        all->pairs.items[i].up = launch_of_task[all->pairs.items[i].up];
        all->pairs.items[i].down = launch_of_task[all->pairs.items[i].down];
    }
    mf_free(ctx, launch_of_task);
}

/* Of the device with that id, else of the first. */
static const char *device_property(mf_context *ctx, mf_str id, const char *name)
{
    const mf_table *metadata = mf_table_find(ctx, mf_metadata_table.name);
    const mf_str own =
        mf_intern(ctx, mf_format(ctx, "deviceProperties.%s.%s", mf_text(ctx, id), name));
    const mf_str first = mf_intern(ctx, mf_format(ctx, "deviceProperties.0.%s", name));
    const mf_str *keys = mf_find_strs(metadata, "key");
    const char *value = NULL;
    for (size_t row = 0; keys && row < metadata->row_count; row++) {
        if (keys[row] == own || (keys[row] == first && !value))
            value = mf_text(ctx, mf_strs(ctx, metadata, "value")[row]);
    }
    return value && *value ? value : NULL;
}

static double number_in(const char *text)
{
    double value = NAN;
    if (text)
        mf_parse_real(text, strlen(text), &value);
    return value;
}

/* A decoding step has a token for each request, unless its mark says otherwise. */
static void index_steps(trace *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *steps = mf_table_find(ctx, mf_device_steps_table.name);
    if (!steps)
        return;
    const int64_t *ranks = mf_ints(ctx, steps, "rank"), *numbers = mf_ints(ctx, steps, "step");
    const int64_t *requests = mf_ints(ctx, steps, "batch"), *tokens = mf_ints(ctx, steps, "tokens");
    const mf_str *devices = mf_strs(ctx, steps, "device"), *modes = mf_strs(ctx, steps, "mode");
    const mf_str decode = mf_intern(ctx, "decode");
    for (size_t row = 0; row < steps->row_count; row++) {
        if (mf_groups_add(&self->step_keys, MF_KEY(ranks[row], devices[row], numbers[row])) ==
            self->step_sizes.count)
            *MF_PUSH(ctx, &self->step_sizes) = (step_size){
                requests[row],
                tokens[row] == MF_NULL_INT && modes[row] == decode ? requests[row] : tokens[row]};
    }
}

static trace open_trace(mf_context *ctx, const settings *asked, const gathered *all)
{
    const mf_table *spans = mf_table_get(ctx, "spans"), *tasks = all->tasks;
    const host_spans host = {spans->row_count,
                             mf_ints(ctx, spans, "track"),
                             mf_ints(ctx, spans, "start_ns"),
                             mf_ints(ctx, spans, "end_ns"),
                             mf_strs(ctx, spans, "name"),
                             mf_find_strs(spans, "arg.Input Dims"),
                             mf_find_strs(spans, "arg.Input type"),
                             mf_find_strs(spans, "arg.Concrete Inputs")};
    trace self = {.ctx = ctx,
                  .asked = asked,
                  .patterns = all->patterns,
                  .host = host_calls_create(ctx, &host, &asked->rules, all->patterns),
                  .args = {ctx, mf_groups_create(ctx, 1)},
                  .world_size = number_in(mf_metadata_value(ctx, "distributedInfo.world_size")),
                  .count = tasks->row_count,
                  .spans = mf_ints(ctx, tasks, "span"),
                  .starts = mf_ints(ctx, tasks, "start_ns"),
                  .ends = mf_ints(ctx, tasks, "end_ns"),
                  .launch_spans = mf_ints(ctx, tasks, "launch_span"),
                  .ranks = mf_ints(ctx, tasks, "rank"),
                  .steps = mf_ints(ctx, tasks, "step"),
                  .names = mf_strs(ctx, tasks, "name"),
                  .stages = mf_strs(ctx, tasks, "stage"),
                  .devices = mf_strs(ctx, tasks, "device"),
                  .grids = mf_find_strs(spans, "arg.grid"),
                  .kinds = mf_task_kinds(ctx, tasks),
                  .lanes = all->lane_of_task,
                  .step_keys = mf_groups_create(ctx, 3),
                  .call_of_task = MF_NEW(ctx, uint32_t, tasks->row_count)};
    self.cores = number_in(device_property(ctx, self.devices[0], "numSms"));
    index_steps(&self);
    return self;
}

mf_status read_trace_launches(mf_launch_writer *writer, const settings *asked, gathered *all)
{
    mf_context *ctx = writer->ctx;
    trace self = open_trace(ctx, asked, all);
    writer->capture.cores = self.cores;
    writer->capture.device_name = device_property(ctx, self.devices[0], "name");
    all->memory_bytes = number_in(device_property(ctx, self.devices[0], "totalGlobalMem"));
    all->pairs = find_pairs(&self);
    shape_from_operators(&self);
    MF_TRY(shape_from_graph_capture(&self));
    MF_TRY(shape_experts(&self, &all->pairs));
    MF_TRY(shape_dense_matmuls(&self));
    add_launches(&self, writer, all);
    mf_free(ctx, self.call_of_task);
    mf_free(ctx, self.captured_sites);
    mf_free(ctx, self.calls.items);
    mf_free(ctx, self.host.modelled.items);
    mf_free(ctx, self.host.modules.items);
    return MF_OK;
}
