#include "ledger.h"

#include <moeflow/sdk/draft/ledger.h>
#include <string.h>

/* Past so many rows, the small details of a cause are one row. */
enum { MAX_DETAILED_ROWS = 2000 };

const char *meaning_of(const graph *self, mf_str cause_id)
{
    return self->ctx->host->translate(self->ctx,
                                      cause_find(self->ctx, &self->causes, cause_id).meaning);
}

const char *readable_name(mf_context *ctx, mf_str name, const char **location)
{
    const char *text = mf_text(ctx, name);
    const char *joint = strstr(text, "): ");
    const char *line = joint ? memrchr(text, '(', (size_t)(joint - text)) : NULL;
    if (!line || line + 1 + strspn(line + 1, "0123456789") != joint)
        return text;
    const char *place =
        mf_format(ctx, "%.*s:%.*s", (int)(line - text), text, (int)(joint - line - 1), line + 1);
    if (location)
        *location = place;
    return mf_format(ctx, "%s (%s)", joint + strlen("): "), mf_path_name(place));
}

static void add_up(const graph *self, const int64_t *times_ns, int64_t least_ns, mf_table *table)
{
    mf_context *ctx = self->ctx;
    mf_groups rows = mf_groups_create(ctx, 3);
    mf_table_resize(ctx, table, 0);
    for (size_t label = 0; label < self->entries.count; label++) {
        const entry *of = &self->entries.items[label];
        if (times_ns[label] <= 0)
            continue;
        const mf_str detail = times_ns[label] >= least_ns ? of->detail : MF_NULL_STR;
        const uint32_t row = mf_groups_add(&rows, MF_KEY(of->cause, detail, of->worker));
        if (row == table->row_count)
            MF_APPEND(ctx, table, mf_cell_str(of->cause), mf_cell_str(detail),
                      mf_cell_int(rank_of(self, of->worker)), mf_cell_int(0), mf_cell_real(0),
                      mf_cell_text(meaning_of(self, of->cause)));
        int64_t *sum_ns = &mf_column_find(table, "time_ns")->ints[row];
        *sum_ns = mf_add_ns(*sum_ns, times_ns[label]);
    }
    mf_groups_release(&rows);
}

static int64_t sum_of(const graph *self, const int64_t *times_ns)
{
    int64_t whole_ns = 0;
    for (size_t label = 0; label < self->entries.count; label++)
        whole_ns = mf_add_ns(whole_ns, times_ns[label]);
    return whole_ns;
}

void fill_ledger(const graph *self, const int64_t *times_ns, mf_table *table)
{
    const int64_t whole_ns = sum_of(self, times_ns);
    add_up(self, times_ns, 0, table);
    if (table->row_count > MAX_DETAILED_ROWS)
        add_up(self, times_ns, whole_ns / MAX_DETAILED_ROWS, table);
    for (size_t row = 0; row < table->row_count; row++)
        mf_column_find(table, "share")->reals[row] =
            mf_ratio(mf_ints(self->ctx, table, "time_ns")[row], whole_ns);
    mf_table_sort(self->ctx, table, "-time_ns,cause,detail,rank");
}

typedef struct path_writer {
    const graph *graph;
    mf_table *table;
    const lane *last;
} path_writer;

static void add_piece(void *user, const lane *own, mf_interval time)
{
    path_writer *self = user;
    mf_table *table = self->table;
    if (own == self->last)
        mf_column_find(table, "start_ns")->ints[table->row_count - 1] = time.start_ns;
    else
        MF_APPEND(self->graph->ctx, table, mf_cell_count(own->source),
                  mf_cell_int(self->graph->job.captures.items[own->capture].source_rank),
                  mf_cell_int(own->track), mf_cell_int(time.start_ns), mf_cell_int(time.end_ns));
    self->last = own;
}

typedef struct tally {
    entry *entries;
    mix *mix;
} tally;

static void add_to_total(void *user, uint32_t label, int64_t time_ns)
{
    const tally *self = user;
    self->entries[label].total_ns = mf_add_ns(self->entries[label].total_ns, time_ns);
    self->mix->label_bits |= label_bit(label);
}

/* The wall time may hold more than the steps that were inferred. */
static void count_partial_steps(graph *self)
{
    int64_t sum_ns = 0;
    for (const step *at = self->steps.items; at < self->steps.items + self->steps.count; at++) {
        if (!(self->job.captures.items[at->capture].flags & MF_CAPTURE_INFERRED_STEPS))
            return;
        sum_ns = mf_add_ns(sum_ns, mf_length_ns(at->start_ns, at->end_ns));
    }
    if (sum_ns > 0)
        self->step_count = MF_MAX(self->step_count, mf_scaled_ns((int64_t)self->steps.count,
                                                                 mf_ratio(self->wall_ns, sum_ns)));
}

void write_ledger(graph *self)
{
    mf_context *ctx = self->ctx;
    int64_t *times_ns = MF_NEW(ctx, int64_t, self->entries.count);
    path_writer writer = {self, mf_table_create(ctx, &mf_time_path_table)};
    replay_ns(self, NULL, 0);
    follow_path(self, NULL, &(path_visitor){times_ns, add_piece, &writer});
    const size_t count = writer.table->row_count;
    uint32_t *backwards = MF_NEW(ctx, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        backwards[i] = (uint32_t)(count - 1 - i);
    mf_table_select(ctx, writer.table, backwards, count);

    self->wall_ns = sum_of(self, times_ns);
    count_partial_steps(self);
    for (size_t label = 0; label < self->entries.count; label++)
        self->entries.items[label].path_ns = times_ns[label];
    for (const lane *own = self->lanes.items; own < self->lanes.items + self->lanes.count; own++) {
        for (size_t row = (size_t)own->first_row; row < (size_t)own->end_row; row++) {
            const stretch at = stretch_at(self, own, row);
            visit_with_call(self, &at, add_to_total, &(tally){self->entries.items, at.mix});
        }
    }
    fill_ledger(self, times_ns, mf_table_create(ctx, &mf_time_ledger_table));
}
