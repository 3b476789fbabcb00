#include "graph_capture.h"

#include <math.h>
#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <string.h>

typedef struct host_event {
    int64_t track, start_ns, end_ns;
    mf_str name, dims, types, values, kernel, grid;
} host_event;

typedef struct capture_reader {
    const trace *run;
    graph_capture *capture;
    mf_buffer scratch;
    mf_groups tracks, names;
    MF_VECTOR(bool) is_name_wanted;
    MF_VECTOR(host_event) events;
} capture_reader;

static mf_str intern_value(capture_reader *self, mf_json_value value)
{
    if (value.kind == MF_JSON_ABSENT)
        return MF_NULL_STR;
    self->scratch.size_bytes = 0;
    mf_json_put_text(&self->scratch, &value);
    return mf_intern(self->run->ctx, mf_buffer_text(&self->scratch));
}

static bool is_wanted(const trace *run, const char *name)
{
    static const name_pattern patterns[] = {PATTERN_KERNEL_LAUNCHES, PATTERN_CAPTURE_BEGINS,
                                            PATTERN_CAPTURE_ENDS, PATTERN_CAPTURE_TOKENS,
                                            PATTERN_MODULES};
    for (size_t i = 0; i < MF_COUNT_OF(patterns); i++) {
        if (pattern_finds(run->patterns, patterns[i], mf_intern(run->ctx, name)))
            return true;
    }
    return rule_for_op(&run->asked->rules, name) || expert_rule_for_op(&run->asked->rules, name);
}

static mf_status read_event(void *user, const mf_trace_event *event)
{
    capture_reader *self = user;
    mf_context *ctx = self->run->ctx;
    const mf_json_value *fields = event->fields;
    if (!mf_json_is(&fields[MF_TRACE_PH], "X") || fields[MF_TRACE_NAME].kind != MF_JSON_STRING)
        return MF_OK;
    const uint64_t hash =
        mf_hash_bytes(fields[MF_TRACE_NAME].text, fields[MF_TRACE_NAME].size_bytes, 0);
    const uint32_t name = mf_groups_add(&self->names, MF_KEY((int64_t)hash));
    if (name == self->is_name_wanted.count)
        *MF_PUSH(ctx, &self->is_name_wanted) =
            is_wanted(self->run, mf_text(ctx, intern_value(self, fields[MF_TRACE_NAME])));
    int64_t start_ns = 0, duration_ns = 0;
    if (!self->is_name_wanted.items[name] || !mf_json_decimal(&fields[MF_TRACE_TS], 3, &start_ns) ||
        !mf_json_decimal(&fields[MF_TRACE_DUR], 3, &duration_ns))
        return MF_OK;
    const mf_json_value args = fields[MF_TRACE_ARGS];
    host_event kept = {.start_ns = start_ns, .end_ns = mf_add_ns(start_ns, duration_ns)};
    const mf_str pid = intern_value(self, fields[MF_TRACE_PID]);
    kept.track =
        mf_groups_add(&self->tracks, MF_KEY(pid, intern_value(self, fields[MF_TRACE_TID])));
    kept.name = intern_value(self, fields[MF_TRACE_NAME]);
    kept.dims = intern_value(self, mf_json_get(args, "Input Dims"));
    kept.types = intern_value(self, mf_json_get(args, "Input type"));
    kept.values = intern_value(self, mf_json_get(args, "Concrete Inputs"));
    kept.kernel = intern_value(self, mf_json_get(args, "kernel"));
    kept.grid = intern_value(self, mf_json_get(args, "grid"));
    /* A Python function may be named as a runtime call is. */
    if (!pattern_finds(self->run->patterns, PATTERN_KERNEL_LAUNCHES, kept.name) ||
        mf_json_get(args, "correlation").kind != MF_JSON_ABSENT)
        *MF_PUSH(ctx, &self->events) = kept;
    return MF_OK;
}

static void read_scalar(void *user, const char *key, const mf_json_value *value, bool is_whole)
{
    graph_capture *capture = ((capture_reader *)user)->capture;
    if (is_whole && mf_equal(key, "distributedInfo.world_size"))
        capture->world_size = mf_json_to_real(*value);
    if (is_whole && mf_equal(key, "deviceProperties.0.numSms"))
        capture->cores = mf_json_to_real(*value);
}

static int compare_events(const void *user, uint32_t a, uint32_t b)
{
    const host_event *left = (const host_event *)user + a, *right = (const host_event *)user + b;
    if (left->track != right->track)
        return MF_COMPARE(left->track, right->track);
    return left->start_ns != right->start_ns ? MF_COMPARE(left->start_ns, right->start_ns)
                                             : MF_COMPARE(right->end_ns, left->end_ns);
}

static host_spans as_spans(mf_context *ctx, const host_event *events, const uint32_t *order,
                           size_t count)
{
    int64_t *numbers = MF_NEW(ctx, int64_t, 3 * count);
    mf_str *texts = MF_NEW(ctx, mf_str, 4 * count);
    for (size_t i = 0; i < count; i++) {
        const host_event *event = &events[order[i]];
        numbers[i] = event->track;
        numbers[count + i] = event->start_ns;
        numbers[2 * count + i] = event->end_ns;
        texts[i] = event->name;
        texts[count + i] = event->dims;
        texts[2 * count + i] = event->types;
        texts[3 * count + i] = event->values;
    }
    return (host_spans){count, numbers,       numbers + count,   numbers + 2 * count,
                        texts, texts + count, texts + 2 * count, texts + 3 * count};
}

/* The rows of the first matrix among a call's inputs. */
static int64_t rows_of_call(mf_context *ctx, mf_str dims, tensor_list *scratch)
{
    tensors_parse(scratch, mf_text(ctx, dims), "", "", "");
    for (size_t i = 0; i < scratch->count; i++) {
        if (scratch->slots[i].rank == 2 && scratch->slots[i].dims[0] < INT32_MAX)
            return (int64_t)scratch->slots[i].dims[0];
    }
    return MF_NULL_INT;
}

/* Where nothing names its size, most of its matrices have a row for each token. */
static void finish_graph(mf_context *ctx, captured_graph *graph, tensor_list *scratch)
{
    const host_spans *spans = &graph->host->spans;
    const bool is_sized = graph->size.requests != MF_NULL_INT || graph->size.tokens != MF_NULL_INT;
    MF_VECTOR(int64_t) rows = {0};
    graph->has_names = true;
    for (size_t i = 0; i < graph->launches.count; i++) {
        const captured_launch *launch = &graph->launches.items[i];
        graph->has_names &= launch->kernel != MF_NULL_STR;
        graph->name_sum += hash_of_name(launch->kernel);
        const uint32_t call = call_around(graph->host, launch->span);
        const int64_t span = call == NO_CALL ? launch->span : graph->host->modelled.items[call];
        const mf_str parts[] = {launch->kernel, launch->grid, spans->names[span], spans->dims[span],
                                spans->types[span]};
        graph->signature = mf_hash_bytes(parts, sizeof parts, graph->signature);
        const int64_t row_count =
            is_sized ? MF_NULL_INT : rows_of_call(ctx, spans->dims[span], scratch);
        if (row_count != MF_NULL_INT)
            *MF_PUSH(ctx, &rows) = row_count;
    }
    if (rows.count > 0) {
        mf_sort_ints(ctx, rows.items, rows.count);
        graph->size.tokens = rows.items[(rows.count - 1) / 2];
    }
}

static void find_graphs(capture_reader *self, const char *path, const uint32_t *order,
                        const host_calls *host)
{
    mf_context *ctx = self->run->ctx;
    name_patterns *patterns = self->run->patterns;
    graph_capture *capture = self->capture;
    tensor_list *scratch = MF_NEW(ctx, tensor_list, 1);
    const int64_t requests = pattern_number(patterns, PATTERN_FILE_REQUESTS, mf_path_name(path));
    const host_event *mark = NULL, *begin = NULL, *last_launch = NULL;
    captured_graph graph = {0};
    int64_t last_tokens = MF_NULL_INT;
    size_t place = 0;
    for (size_t span = 0; span < self->events.count; span++) {
        const host_event *event = &self->events.items[order[span]];
        if (begin && begin->track != event->track)
            begin = NULL;
        if (pattern_finds(patterns, PATTERN_CAPTURE_TOKENS, event->name)) {
            mark = event;
        } else if (pattern_finds(patterns, PATTERN_CAPTURE_BEGINS, event->name)) {
            const bool is_marked =
                mark && mark->track == event->track && mark->end_ns > event->start_ns;
            const int64_t tokens = is_marked ? pattern_number(patterns, PATTERN_CAPTURE_TOKENS,
                                                              mf_text(ctx, mark->name))
                                             : MF_NULL_INT;
            graph = (captured_graph){
                path, host, .size = {requests, requests == MF_NULL_INT ? tokens : MF_NULL_INT}};
            begin = event;
            last_launch = NULL;
        } else if (begin && pattern_finds(patterns, PATTERN_KERNEL_LAUNCHES, event->name)) {
            /* The runtime's call may hold the driver's. */
            if (last_launch && last_launch->end_ns > event->start_ns &&
                last_launch->end_ns >= event->end_ns)
                continue;
            *MF_PUSH(ctx, &graph.launches) =
                (captured_launch){(int64_t)span, event->kernel, event->grid};
            last_launch = event;
        } else if (begin && pattern_finds(patterns, PATTERN_CAPTURE_ENDS, event->name)) {
            finish_graph(ctx, &graph, scratch);
            place = graph.size.tokens == last_tokens ? place : 0;
            last_tokens = graph.size.tokens;
            graph.place = place++;
            *MF_PUSH(ctx, &capture->graphs) = graph;
            begin = NULL;
        }
    }
    mf_free(ctx, scratch);
}

mf_status read_capture_file(const trace *run, const char *path, graph_capture *capture)
{
    mf_context *ctx = run->ctx;
    capture_reader self = {run, capture, mf_buffer_create(ctx), mf_groups_create(ctx, 2),
                           mf_groups_create(ctx, 1)};
    MF_TRY(mf_trace_scan(ctx, path, &(mf_trace_visitor){&self, read_event, read_scalar}));
    uint32_t *order = mf_row_numbers(ctx, self.events.count);
    mf_sort_rows(ctx, order, self.events.count, compare_events, self.events.items);
    const host_spans spans = as_spans(ctx, self.events.items, order, self.events.count);
    host_calls *host = MF_NEW(ctx, host_calls, 1);
    *host = host_calls_create(ctx, &spans, &run->asked->rules, run->patterns);
    find_graphs(&self, path, order, host);
    mf_free(ctx, order);
    mf_free(ctx, self.events.items);
    mf_groups_release(&self.names);
    return MF_OK;
}
