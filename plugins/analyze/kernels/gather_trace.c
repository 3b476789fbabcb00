/* A PyTorch trace has shapes on its operators and times on its kernels. A call of a modelled
 * operator is one launch, with the time of all that it started; any other kernel is one too. */
#include "gather.h"

#include <math.h>
#include <moeflow/sdk/device.h>
#include <moeflow/sdk/json_file.h>
#include <moeflow/sdk/timeline.h>
#include <string.h>

#define NO_CALL UINT32_MAX

static const struct {
    const char *key;
    mf_launch_text text;
    bool is_of_operator;
} text_args[] = {{"Input Dims", MF_LAUNCH_INPUT_DIMS, true},
                 {"Input type", MF_LAUNCH_INPUT_TYPES, true},
                 {"Concrete Inputs", MF_LAUNCH_INPUT_VALUES, true},
                 {"grid", MF_LAUNCH_GRID, false},
                 {"block", MF_LAUNCH_BLOCK, false}};

/* Kineto writes 0 where it does not know. */
static const struct {
    const char *key;
    mf_metric metric;
    bool may_be_zero;
} metric_args[] = {{"blocks per SM", MF_METRIC_BLOCKS_PER_SM, false},
                   {"registers per thread", MF_METRIC_REGISTERS, false},
                   {"shared memory", MF_METRIC_SHARED_BYTES, true},
                   {"est. achieved occupancy %", MF_METRIC_OCCUPANCY_PCT, false}};

typedef struct operator_call {
    uint32_t span;
    uint32_t first_task, longest_task;
    bool has_task, leaves_device;
    int64_t duration_ns;
} operator_call;

/* An arg as the table of launches has it. */
typedef struct rewritten_arg {
    mf_str text;
    double blocks; /* of a grid */
} rewritten_arg;

typedef struct trace {
    mf_context *ctx;
    mf_launch_writer *writer;
    const int64_t *span_ends, *span_tracks, *task_spans, *task_starts, *task_ends, *launch_spans;
    const mf_str *span_names, *task_names, *task_ops;
    const uint8_t *kinds;
    const mf_str *texts[MF_COUNT_OF(text_args)];
    const double *metrics[MF_COUNT_OF(metric_args)];
    MF_VECTOR(operator_call) calls; /* in the order of their spans; none holds another */
    mf_groups seen_args;
    MF_VECTOR(rewritten_arg) rewritten_args;
    size_t last_call; /* the calls before the last launch that was looked up */
} trace;

void want_trace_args(mf_context *ctx, const settings *asked)
{
    for (size_t i = 0; i < MF_COUNT_OF(text_args); i++)
        mf_want_arg(ctx, mf_format(ctx, "arg.%s", text_args[i].key), text_args[i].key, MF_STR, 0);
    /* Each is a column as long as the whole trace, and only L3 shows them. */
    for (size_t i = 0; asked->is_standalone && i < MF_COUNT_OF(metric_args); i++)
        mf_want_arg(ctx, mf_format(ctx, "arg.%s", metric_args[i].key), metric_args[i].key, MF_REAL,
                    0);
}

/* Sizes are spaced alike whoever wrote the JSON; a grid gets the parentheses of ncu. */
static void put_sizes(mf_buffer *out, const char *json, bool is_grid)
{
    for (const char *at = json; *at; at++) {
        if (is_grid && strchr("[]", *at))
            mf_put_char(out, *at == '[' ? '(' : ')');
        else if (*at == ',')
            mf_put(out, ", ");
        else if (!strchr(" \t\r\n", *at))
            mf_put_char(out, *at);
    }
}

static void put_slots(mf_buffer *out, const char *json)
{
    mf_buffer window = mf_buffer_create(out->ctx);
    mf_put(&window, json);
    mf_json_scanner scanner = mf_json_scan_buffer(&window);
    mf_json_value array = {0};
    mf_json_next_value(&scanner, &array);
    size_t count = 0;
    for (mf_json_items item = mf_json_items_of(&array); mf_json_advance(&item); count++) {
        mf_put(out, count > 0 ? ";" : "");
        if (!memchr(item.value.text, ';', item.value.size_bytes))
            mf_json_put_text(out, &item.value);
    }
    mf_buffer_close(&window);
}

static rewritten_arg rewrite_arg(trace *self, mf_launch_text which, mf_str json)
{
    if (json == MF_NULL_STR)
        return (rewritten_arg){MF_NULL_STR, NAN};
    const uint32_t index = mf_groups_add(&self->seen_args, MF_KEY((int64_t)which << 32 | json));
    if (index == self->rewritten_args.count) {
        mf_buffer text = mf_buffer_create(self->ctx);
        if (which == MF_LAUNCH_INPUT_TYPES || which == MF_LAUNCH_INPUT_VALUES)
            put_slots(&text, mf_text(self->ctx, json));
        else
            put_sizes(&text, mf_text(self->ctx, json), which != MF_LAUNCH_INPUT_DIMS);
        const mf_str id = mf_intern(self->ctx, mf_buffer_text(&text));
        *MF_PUSH(self->ctx, &self->rewritten_args) =
            (rewritten_arg){id, which == MF_LAUNCH_GRID ? mf_size_of_axes(self->ctx, id) : NAN};
        mf_buffer_close(&text);
    }
    return self->rewritten_args.items[index];
}

/* The outermost one counts: aten::layer_norm, not the aten::native_layer_norm that it calls. */
static void find_calls(trace *self, const mf_table *spans, const cost_rules *rules)
{
    enum { UNASKED, MODELLED, OTHER };
    mf_context *ctx = self->ctx;
    const int64_t *starts = mf_ints(ctx, spans, "start_ns");
    const mf_str *dims = mf_find_strs(spans, DIMS_ARG);
    uint8_t *kind_of_name = MF_NEW(ctx, uint8_t, mf_string_count(ctx));
    for (uint32_t span = 0, last = 0; dims && span < spans->row_count; span++) {
        if (dims[span] == MF_NULL_STR)
            continue;
        uint8_t *kind = &kind_of_name[self->span_names[span]];
        if (*kind == UNASKED) {
            const cost_rule *rule = rule_for_op(rules, mf_text(ctx, self->span_names[span]));
            *kind = rule && !rule->is_communication ? MODELLED : OTHER;
        }
        if (*kind == OTHER ||
            (self->calls.count > 0 && self->span_tracks[last] == self->span_tracks[span] &&
             self->span_ends[last] > starts[span]))
            continue;
        *MF_PUSH(ctx, &self->calls) = (operator_call){.span = span};
        last = span;
    }
    mf_free(ctx, kind_of_name);
}

/* Whether exactly `count` calls start at or before the span. */
static bool follows_calls(const trace *self, size_t count, int64_t span)
{
    const operator_call *calls = self->calls.items;
    return count <= self->calls.count && (count == 0 || calls[count - 1].span <= span) &&
           (count == self->calls.count || calls[count].span > span);
}

static uint32_t call_around(trace *self, const int64_t *span_starts, int64_t span)
{
    /* Most tasks run in the order of their launches. */
    size_t low = self->last_call + !follows_calls(self, self->last_call, span);
    size_t high = low;
    if (!follows_calls(self, low, span)) {
        low = 0;
        high = self->calls.count;
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (self->calls.items[middle].span <= span)
            low = middle + 1;
        else
            high = middle;
    }
    self->last_call = low;
    if (low == 0)
        return NO_CALL;
    const uint32_t outer = self->calls.items[low - 1].span;
    const bool holds = self->span_tracks[outer] == self->span_tracks[span] &&
                       self->span_ends[outer] > span_starts[span];
    return holds ? (uint32_t)low - 1 : NO_CALL;
}

static int64_t task_ns(const trace *self, size_t task)
{
    return mf_length_ns(self->task_starts[task], self->task_ends[task]);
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
        const char *name = mf_text(self->ctx, self->task_names[task]);
        call->leaves_device |= strstr(name, "HtoD") || strstr(name, "DtoH") || strstr(name, "PtoP");
    }
}

static void add_launch(trace *self, size_t task, const operator_call *call)
{
    mf_context *ctx = self->ctx;
    const int64_t span = self->task_spans[task];
    mf_launch launch = mf_launch_create();
    launch.duration_ns = call ? call->duration_ns : task_ns(self, task);
    launch.texts[MF_LAUNCH_NAME] = self->task_names[task];
    launch.texts[MF_LAUNCH_OP] = call ? self->span_names[call->span] : self->task_ops[task];
    if (mf_is_communication(self->kinds[task]))
        launch.texts[MF_LAUNCH_CORE] = mf_intern(ctx, MF_CORE_COMMUNICATION);
    else if (call && call->leaves_device)
        launch.texts[MF_LAUNCH_CORE] = mf_intern(ctx, MF_CORE_TRANSFER);
    for (size_t i = 0; i < MF_COUNT_OF(text_args); i++) {
        if (!self->texts[i] || (!call && text_args[i].is_of_operator))
            continue;
        const rewritten_arg arg =
            rewrite_arg(self, text_args[i].text,
                        self->texts[i][text_args[i].is_of_operator ? call->span : span]);
        launch.texts[text_args[i].text] = arg.text;
        if (text_args[i].text == MF_LAUNCH_GRID)
            launch.metrics[MF_METRIC_BLOCKS_PER_SM] = arg.blocks / self->writer->capture.cores;
    }
    for (size_t i = 0; i < MF_COUNT_OF(metric_args); i++) {
        if (self->metrics[i] && (self->metrics[i][span] > 0 || metric_args[i].may_be_zero))
            launch.metrics[metric_args[i].metric] = self->metrics[i][span];
    }
    mf_launch_add(self->writer, &launch);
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

static trace open_trace(mf_launch_writer *writer, const mf_table *spans, const mf_table *tasks)
{
    mf_context *ctx = writer->ctx;
    trace self = {.ctx = ctx,
                  .writer = writer,
                  .span_ends = mf_ints(ctx, spans, "end_ns"),
                  .span_tracks = mf_ints(ctx, spans, "track"),
                  .span_names = mf_strs(ctx, spans, "name"),
                  .task_spans = mf_ints(ctx, tasks, "span"),
                  .task_starts = mf_ints(ctx, tasks, "start_ns"),
                  .task_ends = mf_ints(ctx, tasks, "end_ns"),
                  .launch_spans = mf_ints(ctx, tasks, "launch_span"),
                  .task_names = mf_strs(ctx, tasks, "name"),
                  .task_ops = mf_strs(ctx, tasks, "op"),
                  .kinds = mf_task_kinds(ctx, tasks),
                  .seen_args = mf_groups_create(ctx, 1)};
    for (size_t i = 0; i < MF_COUNT_OF(text_args); i++)
        self.texts[i] = mf_find_strs(spans, mf_format(ctx, "arg.%s", text_args[i].key));
    for (size_t i = 0; i < MF_COUNT_OF(metric_args); i++)
        self.metrics[i] = mf_find_reals(spans, mf_format(ctx, "arg.%s", metric_args[i].key));
    const mf_str id = mf_strs(ctx, tasks, "device")[0];
    const char *sms = device_property(ctx, id, "numSms");
    if (sms)
        mf_parse_real(sms, strlen(sms), &writer->capture.cores);
    writer->capture.device_name = device_property(ctx, id, "name");
    return self;
}

void read_trace_launches(mf_launch_writer *writer, const cost_rules *rules)
{
    mf_context *ctx = writer->ctx;
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_table *tasks = mf_table_get(ctx, "device_tasks");
    if (tasks->row_count == 0)
        return;
    trace self = open_trace(writer, spans, tasks);
    find_calls(&self, spans, rules);
    const int64_t *span_starts = mf_ints(ctx, spans, "start_ns");
    uint32_t *call_of_task = MF_NEW(ctx, uint32_t, tasks->row_count);
    for (uint32_t task = 0; task < tasks->row_count; task++) {
        call_of_task[task] = mf_is_communication(self.kinds[task])
                                 ? NO_CALL
                                 : call_around(&self, span_starts, self.launch_spans[task]);
        if (call_of_task[task] != NO_CALL)
            add_to_call(&self, &self.calls.items[call_of_task[task]], task);
    }
    for (size_t task = 0; task < tasks->row_count; task++) {
        const operator_call *call =
            call_of_task[task] == NO_CALL ? NULL : &self.calls.items[call_of_task[task]];
        if (call ? call->first_task == task : self.kinds[task] != MF_TASK_COPY)
            add_launch(&self, call ? call->longest_task : task, call);
    }
    mf_free(ctx, call_of_task);
    mf_free(ctx, self.calls.items);
}
