/* Gives each task the shortest annotation that its process had open at the launch. The thread does
 * not matter: autograd launches from a thread of its own. */
#include "work.h"

#include <moeflow/sdk/draft/search.h>
#include <string.h>

typedef MF_VECTOR(uint32_t) span_list;

typedef enum name_form { FORM_UNSEEN, FORM_OPERATOR, FORM_PLAIN, FORM_PHRASE } name_form;

static name_form form_of(const char *name)
{
    if (strstr(name, "::") || mf_starts_with(name, "acl") || mf_starts_with(name, "Hccl"))
        return FORM_OPERATOR;
    return strpbrk(name, " .#([/") ? FORM_PHRASE : FORM_PLAIN;
}

/* On the host, a module's name tells what its matmuls are for; that of a linear layer does not. */
static bool is_module(const timeline *line, size_t span)
{
    const char *name =
        role_of(line, span) == MF_SPAN_FRAME ? mf_text(line->ctx, line->names[span]) : "";
    return mf_starts_with(name, "nn.Module: ") && !mf_starts_with(name, "nn.Module: Linear_");
}

/* torch_npu, and Kineto until 2021, file annotations under the operators. Those have a namespace,
 * or are plain words inside an operator that has one. */
static span_list list_annotations(const timeline *line)
{
    mf_context *ctx = line->ctx;
    const mf_str mixed_cat = mf_intern(ctx, line->is_ascend ? "cpu_op" : "Operator");
    uint8_t *forms = MF_NEW(ctx, uint8_t, line->string_count);
    span_list annotations = {0};
    for (size_t track = 0; track < line->tracks->row_count; track++) {
        int64_t operator_end_ns = INT64_MIN;
        for (uint32_t span = line->first_span[track]; span < line->first_span[track + 1]; span++) {
            if (role_of(line, span) == MF_SPAN_ANNOTATION ||
                (line->host_work && is_module(line, span)))
                *MF_PUSH(ctx, &annotations) = span;
            if (line->cats[span] != mixed_cat || line->host_work)
                continue;
            uint8_t *form = &forms[line->names[span]];
            if (*form == FORM_UNSEEN)
                *form = (uint8_t)form_of(mf_text(ctx, line->names[span]));
            if (*form == FORM_OPERATOR)
                operator_end_ns = MF_MAX(operator_end_ns, line->ends[span]);
            else if (*form == FORM_PHRASE || line->starts[span] >= operator_end_ns)
                *MF_PUSH(ctx, &annotations) = span;
        }
    }
    mf_free(ctx, forms);
    mf_sort_rows_by_key(ctx, annotations.items, annotations.count, line->starts);
    return annotations;
}

static bool is_shorter(const timeline *line, uint32_t a, uint32_t b)
{
    const int64_t a_ns = mf_length_ns(line->starts[a], line->ends[a]);
    const int64_t b_ns = mf_length_ns(line->starts[b], line->ends[b]);
    return a_ns < b_ns || (a_ns == b_ns && a > b);
}

/* A binary heap with the shortest span on top. */
static void heap_push(const timeline *line, span_list *heap, uint32_t span)
{
    size_t at = heap->count;
    *MF_PUSH(line->ctx, heap) = span;
    for (; at > 0 && is_shorter(line, span, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = span;
}

static void heap_pop(const timeline *line, span_list *heap)
{
    const uint32_t last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        if (child + 1 < heap->count && is_shorter(line, heap->items[child + 1], heap->items[child]))
            child++;
        if (!is_shorter(line, heap->items[child], last))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
}

/* An Ascend timeline shows the one host process as several. */
static uint32_t *number_processes(const timeline *line)
{
    mf_groups pids = mf_groups_create(line->ctx, 1);
    uint32_t *process_of_track = MF_NEW(line->ctx, uint32_t, line->tracks->row_count);
    for (size_t track = 0; track < line->tracks->row_count && !line->is_ascend; track++)
        process_of_track[track] = mf_groups_add(&pids, MF_KEY(line->pids[track]));
    return process_of_track;
}

/* On the host a gradient's operator counts to the range of its forward operator, which alone says
 * whether a matmul is an expert's. The tasks of a device are in the order of their starts. */
static void follow_gradients(const timeline *line, const work *all, int64_t *issued_ns)
{
    mf_context *ctx = line->ctx;
    const mf_table *links = mf_table_find(ctx, "links");
    for (size_t link = 0; links && link < links->row_count; link++) {
        const size_t forward = (size_t)mf_ints(ctx, links, "from_span")[link];
        const size_t backward = (size_t)mf_ints(ctx, links, "to_span")[link];
        if (mf_type_of_link(&line->roles, mf_strs(ctx, links, "cat")[link]) != MF_LINK_BACKWARD)
            continue;
        for (const device *at = all->devices; at < all->devices + all->device_count; at++) {
            const size_t started = MF_COUNT_ITEMS_BELOW(at->tasks, at->task_count, start_ns,
                                                        mf_add_ns(line->starts[backward], 1));
            const task *around = started ? &at->tasks[started - 1] : NULL;
            if (around && line->track_of_span[around->span] == line->track_of_span[backward] &&
                around->end_ns >= line->ends[backward])
                issued_ns[around - all->tasks] = line->starts[forward];
        }
    }
}

void find_ranges(const timeline *line, const work *all)
{
    mf_context *ctx = line->ctx;
    const span_list annotations = list_annotations(line);
    if (annotations.count == 0)
        return;
    int64_t *issued_ns = MF_NEW(ctx, int64_t, all->task_count);
    uint32_t *order = MF_NEW(ctx, uint32_t, all->task_count);
    size_t issued_count = 0;
    for (uint32_t i = 0; i < all->task_count; i++) {
        const uint32_t issuer = issuing_span(line, &all->tasks[i]);
        if (issuer == NO_SPAN)
            continue;
        issued_ns[i] = line->starts[issuer];
        order[issued_count++] = i;
    }
    if (line->host_work)
        follow_gradients(line, all, issued_ns);
    mf_sort_rows_by_key(ctx, order, issued_count, issued_ns);

    const uint32_t *process_of_track = number_processes(line);
    span_list *open = MF_NEW(ctx, span_list, line->tracks->row_count);
    for (size_t i = 0, next = 0; i < issued_count; i++) {
        task *issued = &all->tasks[order[i]];
        const int64_t now_ns = issued_ns[order[i]];
        for (; next < annotations.count && line->starts[annotations.items[next]] <= now_ns;
             next++) {
            const uint32_t span = annotations.items[next];
            heap_push(line, &open[process_of_track[line->track_of_span[span]]], span);
        }
        span_list *heap = &open[process_of_track[line->track_of_span[issuing_span(line, issued)]]];
        while (heap->count > 0 && line->ends[heap->items[0]] <= now_ns)
            heap_pop(line, heap);
        if (heap->count > 0)
            issued->range = line->names[heap->items[0]];
    }
    mf_free(ctx, issued_ns);
    mf_free(ctx, order);
}
