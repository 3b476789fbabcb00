/* Sorts a device's exchanges into series, and packs them for the cross stage. */
#include "capture.h"

#include <ctype.h>
#include <string.h>

#define MAX_NAME_NUMBERS 3 /* the group's digits, the serial and the run */

typedef struct operator_name {
    mf_str kind;
    int64_t serial, run; /* NONE for a name without them */
} operator_name;

/* "hcom_allReduce__538_12_1" */
static operator_name parse_name(const source_facts *source, const exchange *from)
{
    operator_name parsed = {from->name, NONE, NONE};
    if (!source->is_ascend || from->flags & SERIES_FUSED)
        return parsed;
    const char *name = mf_text(source->ctx, from->name);
    int64_t values[MAX_NAME_NUMBERS];
    size_t count = 0;
    size_t end = strlen(name);
    for (size_t start = end; count < MAX_NAME_NUMBERS; start = end = start - 1, count++) {
        while (start > 0 && isdigit((unsigned char)name[start - 1]))
            start--;
        if (start < 2 || name[start - 1] != '_' ||
            !mf_parse_int(name + start, end - start, &values[count]))
            break;
    }
    if (count == 0)
        return parsed;
    return (operator_name){mf_intern_bytes(source->ctx, name, end), values[count > 1],
                           count > 1 ? values[0] : 0};
}

typedef struct channel {
    mf_str name;
    int flags;
    size_t token_exchange_count;
    const uint32_t *exchanges;
    size_t count;
} channel;

typedef struct packer {
    const source_facts *source;
    const activity *work;
    const operator_name *names;
    int64_t (*rows)[EXCHANGE_FIELD_COUNT];
} packer;

static void add_cycles(const packer *self, const channel *of)
{
    const activity *work = self->work;
    const exchange *all = work->exchanges.items;
    size_t kernel = 0;
    for (size_t i = 0; i < of->count; i++) {
        const exchange *next = &all[of->exchanges[i]];
        int64_t *row = self->rows[i];
        row[EXCHANGE_LAYER] = NONE;
        /* Kernels go by launch order, which is the same on all ranks even where work overlaps. */
        for (; kernel < work->expert_kernels.count &&
               work->expert_kernels.items[kernel].start_ns <= next->start_ns;
             kernel++) {
            const expert_kernel *expert = &work->expert_kernels.items[kernel];
            row[EXCHANGE_EXPERTS] = mf_add_ns(row[EXCHANGE_EXPERTS], expert->duration_ns);
            row[EXCHANGE_EXPERT_KERNELS]++;
            row[EXCHANGE_LAYER] = MF_MAX(expert->layer, NONE);
        }
        if (i == 0)
            continue;
        const int64_t from_ns = MF_MIN(all[of->exchanges[i - 1]].end_ns, next->end_ns);
        const int64_t kept_ns =
            work->periods.count == 0
                ? mf_length_ns(from_ns, next->end_ns)
                : mf_intervals_covered_ns(&work->periods, from_ns, next->end_ns);
        row[EXCHANGE_COMPUTE] = mf_intervals_covered_ns(&work->compute, from_ns, next->end_ns);
        row[EXCHANGE_STEADY] = mf_intervals_covered_ns(&work->steady, from_ns, next->end_ns);
        row[EXCHANGE_FREE] = kept_ns - mf_intervals_covered_ns(&work->busy, from_ns, next->end_ns);
    }
}

/* Where the timeline gave no layers, a step's exchanges after experts are counted. A first step
 * that the capture cuts into has the last layers of the second. */
static void number_layers(const packer *self, const channel *of)
{
    mf_context *ctx = self->source->ctx;
    MF_VECTOR(int64_t *) rows = {0};
    bool has_all = true;
    for (size_t i = 0; i < of->count; i++) {
        if (self->rows[i][EXCHANGE_EXPERT_KERNELS] > 0)
            *MF_PUSH(ctx, &rows) = self->rows[i];
    }
    size_t step_ends[2] = {0};
    for (size_t i = 0, step = 0; i < rows.count; i++) {
        step += i > 0 && rows.items[i][EXCHANGE_STEP] != rows.items[i - 1][EXCHANGE_STEP];
        if (step < 2)
            step_ends[step] = i + 1;
    }
    const size_t cut_count = step_ends[1] > 2 * step_ends[0] ? step_ends[0] : 0;
    for (size_t i = cut_count; i < rows.count; i++)
        has_all &= rows.items[i][EXCHANGE_LAYER] != NONE;
    for (size_t i = 0; !has_all && i < rows.count; i++) {
        const bool goes_on =
            i > 0 && rows.items[i][EXCHANGE_STEP] == rows.items[i - 1][EXCHANGE_STEP];
        rows.items[i][EXCHANGE_LAYER] = goes_on ? rows.items[i - 1][EXCHANGE_LAYER] + 1 : 0;
    }
    for (size_t i = 0; i < cut_count; i++)
        rows.items[i][EXCHANGE_LAYER] = rows.items[step_ends[1] - cut_count + i][EXCHANGE_LAYER];
    mf_free(ctx, (void *)rows.items);
}

static void publish_channel(packer *self, channel *of, size_t unit_number)
{
    mf_context *ctx = self->source->ctx;
    self->rows = mf_alloc(ctx, of->count, sizeof *self->rows);
    mf_groups kinds = mf_groups_create(ctx, 1);
    mf_groups labels = mf_groups_create(ctx, 4);
    mf_buffer kind_lines = mf_buffer_create(ctx);
    int64_t overlap_ns = 0;
    for (size_t i = 0; i < of->count; i++) {
        const exchange *next = &self->work->exchanges.items[of->exchanges[i]];
        const operator_name *name = &self->names[of->exchanges[i]];
        const size_t kind_count = kinds.count;
        int64_t *row = self->rows[i];
        row[EXCHANGE_END] = next->end_ns;
        row[EXCHANGE_DURATION] = mf_length_ns(next->start_ns, next->end_ns);
        row[EXCHANGE_KIND] = mf_groups_add(&kinds, MF_KEY(name->kind));
        row[EXCHANGE_STEP] = MF_MAX(next->step, NONE);
        row[EXCHANGE_SERIAL] = name->serial;
        row[EXCHANGE_RUN] = name->run;
        if (kinds.count > kind_count) {
            mf_put_json_string(&kind_lines, mf_text(ctx, name->kind));
            mf_put_char(&kind_lines, '\n');
        }
        if (name->serial != NONE)
            mf_groups_add(&labels, MF_KEY(next->step, name->kind, name->serial, name->run));
        overlap_ns |= mf_intervals_covered_ns(&self->work->experts, next->start_ns, next->end_ns);
    }
    of->flags |=
        (labels.count == of->count ? SERIES_NAMED : 0) | (overlap_ns ? SERIES_OVERLAPS : 0);
    if (of->flags & SERIES_MAIN) {
        add_cycles(self, of);
        number_layers(self, of);
    }
    MF_APPEND(ctx, mf_table_create(ctx, &series_table), mf_cell_count(unit_number),
              mf_cell_str(of->name), mf_cell_int(of->flags),
              mf_cell_text(mf_buffer_text(&kind_lines)),
              mf_cell_str(packed_create(ctx, self->rows[0], of->count, EXCHANGE_FIELD_COUNT)));
    mf_buffer_close(&kind_lines);
    mf_groups_release(&labels);
    mf_groups_release(&kinds);
    mf_free(ctx, self->rows);
}

/* The main series is the one that carries the tokens, else the longest. */
static bool is_better_main(const channel *a, const channel *b)
{
    if (!b || (a->flags ^ b->flags) & SERIES_P2P)
        return !(a->flags & SERIES_P2P);
    return a->token_exchange_count != b->token_exchange_count
               ? a->token_exchange_count > b->token_exchange_count
               : a->count > b->count;
}

void publish_series(const source_facts *source, const activity *work, size_t unit_number)
{
    mf_context *ctx = source->ctx;
    const size_t count = work->exchanges.count;
    const mf_str fused = mf_intern(ctx, FUSED_CHANNEL);
    operator_name *names = MF_NEW(ctx, operator_name, count);
    uint32_t *channel_of = MF_NEW(ctx, uint32_t, count);
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(channel) channels = {0};
    for (size_t i = 0; i < count; i++) {
        const exchange *next = &work->exchanges.items[i];
        names[i] = parse_name(source, next);
        const mf_str ungrouped = next->flags & SERIES_FUSED ? fused : names[i].kind;
        const mf_str name = next->group ? next->group : ungrouped;
        channel_of[i] = mf_groups_add(&keys, MF_KEY(name, next->flags & SERIES_P2P));
        if (channel_of[i] >= channels.count)
            *MF_PUSH(ctx, &channels) = (channel){name, next->group ? SERIES_GROUPED : 0};
        channels.items[channel_of[i]].flags |= next->flags;
        channels.items[channel_of[i]].token_exchange_count +=
            (next->flags & SERIES_ALL_TO_ALL) != 0;
    }
    mf_buckets buckets = mf_bucket_rows(ctx, channel_of, count, channels.count);
    channel *main = NULL;
    for (size_t i = 0; i < channels.count; i++) {
        channels.items[i].exchanges = mf_bucket(&buckets, i);
        channels.items[i].count = mf_bucket_size(&buckets, i);
        main = is_better_main(&channels.items[i], main) ? &channels.items[i] : main;
    }
    if (main)
        main->flags |= SERIES_MAIN;
    packer self = {source, work, names, NULL};
    for (size_t i = 0; i < channels.count; i++)
        publish_channel(&self, &channels.items[i], unit_number);
    mf_buckets_release(ctx, &buckets);
    mf_free(ctx, channel_of);
    mf_free(ctx, names);
}
