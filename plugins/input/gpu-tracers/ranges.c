/* NVTX and ROCTx ranges: operators, annotations, steps and ranks. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

#define SIZES_MARK ", sizes = "
#define TORCH_COLLECTIVE_PREFIX "nccl:"
#define MAX_RANK 9999999

static const struct {
    const char *call, *collective;
} NCCL_CALLS[] = {{"ncclAllReduce", "allreduce"}, {"ncclAllGather", "all_gather"},
                  {"ncclBroadcast", "broadcast"}, {"ncclReduceScatter", "reduce_scatter"},
                  {"ncclReduce", "reduce"},       {"ncclAlltoAll", "all_to_all"},
                  {"ncclAllToAll", "all_to_all"}, {"ncclAllToAllv", "all_to_allv"},
                  {"ncclSend", "send"},           {"ncclRecv", "recv"}};

/* Where the text that PyTorch's emit_nvtx appends to a name begins, or NULL. */
static const char *torch_suffix(const char *text)
{
    for (const char *at = text; (at = strchr(at, ',')) != NULL; at++) {
        if (mf_starts_with(at, ", seq =") || mf_starts_with(at, ", op_id =") ||
            mf_starts_with(at, ", seq=") || mf_starts_with(at, SIZES_MARK))
            return at;
    }
    return NULL;
}

static mf_str intern_valid(mf_context *ctx, const char *text, size_t size_bytes)
{
    unsigned bits = 0;
    for (size_t i = 0; i < size_bytes; i++)
        bits |= (unsigned char)text[i];
    if (bits < 0x80)
        return mf_intern_bytes(ctx, text, size_bytes);
    mf_buffer valid = mf_buffer_create(ctx);
    mf_put_valid_utf8(&valid, text, size_bytes);
    const mf_str id = mf_intern(ctx, mf_buffer_text(&valid));
    mf_buffer_close(&valid);
    return id;
}

static bool matches(capture *self, mf_pattern *pattern, const char *name, const char *group,
                    int64_t *number)
{
    bool is_found = false;
    if (self->status == MF_OK)
        self->status = mf_pattern_search(pattern, name, &is_found);
    const char *digits = is_found ? mf_pattern_group(pattern, group) : NULL;
    if (!digits || !mf_parse_int(digits, strlen(digits), number) || *number < 0)
        *number = MF_NULL_INT;
    return is_found;
}

/* emit_nvtx marks the program's record_function ranges like operators, but those have no
 * namespace. FSDP's have one. */
static bool is_operator_name(const char *name)
{
    return (strstr(name, "::") && !mf_starts_with(name, "FSDP::")) ||
           mf_list_contains("record_param_comms,detach,detach_", name);
}

static range_meaning read_meaning(capture *self, const char *name)
{
    range_meaning meaning = {.is_operator = is_operator_name(name)};
    matches(self, self->rank_pattern, name, "rank", &meaning.rank);
    if (matches(self, self->step_pattern, name, "step", &meaning.step))
        meaning.kind = RANGE_STEP;
    if (mf_starts_with(name, TORCH_COLLECTIVE_PREFIX)) {
        const char *kind = name + strlen(TORCH_COLLECTIVE_PREFIX);
        meaning.kind = RANGE_TORCH_COLLECTIVE;
        meaning.collective = mf_equal(kind, "all_reduce")
                                 ? "allreduce"
                                 : mf_copy_text(self->ctx, kind, strcspn(kind, " "));
    }
    for (size_t i = 0; i < MF_COUNT_OF(NCCL_CALLS); i++) {
        if (mf_equal(name, NCCL_CALLS[i].call)) {
            meaning.kind = RANGE_NCCL_CALL;
            meaning.collective = NCCL_CALLS[i].collective;
        }
    }
    return meaning;
}

static range_meaning meaning_of(capture *self, mf_str name)
{
    const uint32_t known = mf_groups_add(&self->range_keys, MF_KEY(name));
    if (known == self->range_meanings.count) {
        const range_meaning meaning = read_meaning(self, mf_text(self->ctx, name));
        *MF_PUSH(self->ctx, &self->range_meanings) = meaning;
    }
    return self->range_meanings.items[known];
}

/* The program's own word counts first, then the largest communicator. */
static void state_rank(process *owner, int64_t rank, int64_t rank_count)
{
    if (rank < 0 || rank > MAX_RANK || rank_count <= owner->rank_count)
        return;
    owner->rank = rank;
    owner->rank_count = rank_count;
}

void capture_add_mark(capture *self, uint32_t process_number, const char *text)
{
    const mf_str name = intern_valid(self->ctx, text, strlen(text));
    state_rank(&self->processes.items[process_number], meaning_of(self, name).rank, RANK_IS_NAMED);
}

static const char *input_sizes(mf_context *ctx, const char *suffix)
{
    const char *sizes = suffix ? strstr(suffix, SIZES_MARK) : NULL;
    if (!sizes)
        return NULL;
    sizes += strlen(SIZES_MARK);
    size_t size_bytes = strspn(sizes, "[]0123456789, ");
    while (size_bytes > 0 && sizes[size_bytes - 1] != ']')
        size_bytes--;
    return size_bytes ? mf_text(ctx, mf_intern_bytes(ctx, sizes, size_bytes)) : NULL;
}

void capture_add_range(capture *self, const host_span *span, const char *text,
                       const collective_facts *facts)
{
    static const collective_facts NO_FACTS = {MF_NULL_INT, MF_NULL_INT, MF_NULL_INT, MF_NULL_INT};
    mf_context *ctx = self->ctx;
    const char *suffix = torch_suffix(text);
    const mf_str name = intern_valid(ctx, text, suffix ? (size_t)(suffix - text) : strlen(text));
    const range_meaning meaning = meaning_of(self, name);
    process *owner = &self->processes.items[span->process];
    state_rank(owner, meaning.rank, RANK_IS_NAMED);
    if (facts && facts->rank_count > 1 && facts->rank_count <= MAX_RANK)
        state_rank(owner, facts->rank, facts->rank_count);
    if (!keeps_host_span(self, span))
        return;
    const bool is_operator = suffix ? meaning.is_operator || mf_starts_with(suffix, ", seq")
                                    : mf_starts_with(text, "aten::");
    mf_span added = {thread_track(self, span),
                     span->start_ns,
                     span->end_ns,
                     name,
                     is_operator ? self->cats.op : self->cats.annotation,
                     NULL,
                     0};
    if (meaning.kind != RANGE_PLAIN) {
        kept_ranges *kept = meaning.kind == RANGE_STEP ? &self->steps : &self->collective_ranges;
        *MF_PUSH(ctx, kept) = (kept_range){added, meaning, facts ? *facts : NO_FACTS};
    }
    const mf_span_arg sizes = {"Input Dims", input_sizes(ctx, suffix)};
    added.args = &sizes;
    added.arg_count = sizes.text != NULL;
    if (meaning.kind != RANGE_STEP)
        mf_timeline_add_span(self->timeline, &added);
}

static int compare_starts(const void *user, uint32_t a, uint32_t b)
{
    const kept_range *ranges = user;
    const mf_span *left = &ranges[a].span, *right = &ranges[b].span;
    return left->start_ns != right->start_ns ? MF_COMPARE(left->start_ns, right->start_ns)
                                             : MF_COMPARE(right->end_ns, left->end_ns);
}

typedef struct step_counter {
    bool has_numbers;
    int64_t count, last_number, last_end_ns;
} step_counter;

/* Only the outermost ranges are steps. Numbers that start again, as those of batches do in each
 * epoch, are continued, and ranges without numbers are counted. */
void add_steps(capture *self)
{
    mf_context *ctx = self->ctx;
    kept_range *steps = self->steps.items;
    step_counter *counters = MF_NEW(ctx, step_counter, self->processes.count);
    for (size_t i = 0; i < self->steps.count; i++)
        counters[self->lanes.items[steps[i].span.track].process].has_numbers |=
            steps[i].meaning.step != MF_NULL_INT;
    uint32_t *order = mf_row_numbers(ctx, self->steps.count);
    mf_sort_rows(ctx, order, self->steps.count, compare_starts, steps);
    for (size_t i = 0; i < self->steps.count; i++) {
        kept_range *step = &steps[order[i]];
        step_counter *counter = &counters[self->lanes.items[step->span.track].process];
        const bool is_inner = counter->count > 0 && step->span.end_ns <= counter->last_end_ns;
        if (!is_inner && counter->has_numbers == (step->meaning.step != MF_NULL_INT)) {
            const int64_t least = counter->count++ ? mf_add_ns(counter->last_number, 1) : 0;
            counter->last_number = MF_MAX(least, step->meaning.step);
            counter->last_end_ns = step->span.end_ns;
            step->span.cat = self->cats.annotation;
            step->span.name =
                mf_intern(ctx, mf_format(ctx, "ProfilerStep#%" PRId64, counter->last_number));
        }
        mf_timeline_add_span(self->timeline, &step->span);
    }
}
