#include "writer.h"

#include <string.h>

/* Stretches share a mix only when their lengths agree in so many leading bits. */
enum { LENGTH_BITS = 4 };

uint32_t writer_label(writer *self, label wanted)
{
    source *owner = self->worker->source;
    mf_context *ctx = owner->ctx;
    const mf_str device = self->lane ? self->lane->device : self->worker->device;
    const size_t known_count = owner->label_keys.count;
    const uint32_t found = mf_groups_add(
        &owner->label_keys,
        MF_KEY((int64_t)(self->worker->first_task << 32 | device),
               (int64_t)((uint64_t)wanted.cause << 32 | wanted.detail),
               (int64_t)((uint64_t)wanted.context << 32 | wanted.stage), wanted.selectors));
    if (found == known_count)
        MF_APPEND(ctx, mf_table_create(ctx, &labels_table), mf_cell_int(self->worker->rank),
                  mf_cell_str(device), mf_cell_str(wanted.cause), mf_cell_str(wanted.detail),
                  mf_cell_str(wanted.context), mf_cell_str(wanted.stage),
                  mf_cell_int(wanted.selectors), mf_cell_int(0));
    if (found >= self->place_count) {
        const size_t count = 2 * (size_t)found + 1;
        self->place_of_label = mf_realloc(ctx, self->place_of_label, count, sizeof(uint32_t));
        memset(self->place_of_label + self->place_count, 0,
               (count - self->place_count) * sizeof(uint32_t));
        self->place_count = count;
    }
    return found;
}

void writer_count(const writer *self, uint32_t counted)
{
    self->labels->columns[self->labels->column_count - 1].ints[counted]++;
}

static int64_t share_key(const writer *self, int64_t length_ns, uint32_t call_label)
{
    const int shift = MF_MAX(64 - __builtin_clzll((uint64_t)length_ns | 1) - LENGTH_BITS, 0);
    const int64_t head[] = {length_ns >> shift << shift, self->wait_label, call_label};
    uint64_t hash = mf_hash_bytes(head, sizeof head, 0);
    for (size_t i = 0; i < self->parts.count; i++)
        hash = mf_hash_bytes(&self->parts.items[i].label, sizeof(uint32_t), hash);
    return (int64_t)hash;
}

static mf_cell label_cell(uint32_t index)
{
    return mf_cell_int(index == NONE ? MF_NULL_INT : (int64_t)index);
}

static uint32_t add_mix(writer *self, int64_t length_ns, uint32_t call_label)
{
    source *owner = self->worker->source;
    mf_table *parts = self->part_rows;
    uint32_t mix = (uint32_t)owner->first_parts.count;
    if (owner->shares_mixes || self->parts.count == 0) {
        const uint32_t key =
            mf_groups_add(&owner->mix_keys, MF_KEY(share_key(self, length_ns, call_label)));
        if (key == owner->mix_of_key.count)
            *MF_PUSH(owner->ctx, &owner->mix_of_key) = mix;
        mix = owner->mix_of_key.items[key];
    }
    if (mix == owner->first_parts.count) {
        *MF_PUSH(owner->ctx, &owner->first_parts) = (uint32_t)parts->row_count;
        MF_APPEND(owner->ctx, self->mixes, mf_cell_count(self->parts.count),
                  label_cell(self->wait_label), label_cell(call_label));
        for (size_t i = 0; i < self->parts.count; i++)
            MF_APPEND(owner->ctx, parts, mf_cell_int(self->parts.items[i].label), mf_cell_int(0));
    }
    for (size_t i = 0; i < self->parts.count; i++) {
        int64_t *sum_ns = &parts->columns[PART_TIME].ints[owner->first_parts.items[mix] + i];
        *sum_ns = mf_add_ns(*sum_ns, self->parts.items[i].time_ns);
    }
    return mix;
}

static void end_stretch(writer *self, int64_t call, uint32_t call_label, int64_t final_ns)
{
    source *owner = self->worker->source;
    if (self->parts.count == 0 && !self->after && call == MF_NULL_INT)
        return;
    int64_t length_ns = 0;
    for (size_t i = 0; i < self->parts.count; i++) {
        length_ns = mf_add_ns(length_ns, self->parts.items[i].time_ns);
        self->place_of_label[self->parts.items[i].label] = 0;
    }
    const uint32_t mix = add_mix(self, length_ns, call_label);
    *MF_PUSH(owner->ctx, &self->stretches) = (pending_stretch){
        self->end_ns, length_ns, call, MF_MAX(final_ns, self->end_ns), self->after, mix};
    owner->stretch_count++;
    self->parts.count = 0;
    self->after = NULL;
    self->wait_label = NONE;
}

static void cut(writer *self)
{
    end_stretch(self, MF_NULL_INT, NONE, self->end_ns);
}

static void begin_waits(writer *self, uint32_t current)
{
    const lane *own = self->lane;
    for (; self->next_wait < own->waits.count &&
           own->waits.items[self->next_wait].from_ns <= self->now_ns;
         self->next_wait++) {
        const wait *next = &own->waits.items[self->next_wait];
        self->rests_until_ns = MF_MAX(self->rests_until_ns, next->until_ns);
        if (!next->is_kept)
            continue;
        cut(self);
        self->after = next;
        self->wait_label = own->is_thread ? current : NONE;
        self->end_ns = MF_MAX(self->now_ns, self->rests_until_ns);
    }
}

static void add_time(writer *self, uint32_t current, int64_t time_ns)
{
    if (self->place_of_label[current] == 0) {
        *MF_PUSH(self->worker->source->ctx, &self->parts) = (part){current, 0};
        self->place_of_label[current] = (uint32_t)self->parts.count;
    }
    part *sum = &self->parts.items[self->place_of_label[current] - 1];
    sum->time_ns = mf_add_ns(sum->time_ns, time_ns);
}

/* Shortens `*limit_ns` to where the selection next keeps or leaves out time. */
static bool is_left_out(writer *self, int64_t *limit_ns)
{
    const mf_intervals *set = &self->worker->left_out;
    while (self->next_left_out < set->count &&
           set->items[self->next_left_out].end_ns <= self->now_ns)
        self->next_left_out++;
    if (self->next_left_out == set->count)
        return false;
    const mf_interval next = set->items[self->next_left_out];
    *limit_ns = MF_MIN(*limit_ns, next.start_ns <= self->now_ns ? next.end_ns : next.start_ns);
    return next.start_ns <= self->now_ns;
}

static bool passes_a_cut(writer *self)
{
    const time_list *cuts = &self->lane->cuts_ns;
    const size_t first = self->next_cut;
    while (self->next_cut < cuts->count && cuts->items[self->next_cut] <= self->now_ns)
        self->next_cut++;
    return self->next_cut > first;
}

void writer_pass(writer *self, uint32_t current, int64_t until_ns)
{
    const lane *own = self->lane;
    until_ns = MF_MIN(until_ns, own->end_ns);
    while (self->now_ns < until_ns) {
        if (passes_a_cut(self) && (self->parts.count > 0 || self->end_ns == self->now_ns))
            cut(self);
        begin_waits(self, current);
        int64_t limit_ns = until_ns;
        if (self->next_wait < own->waits.count)
            limit_ns = MF_MIN(limit_ns, own->waits.items[self->next_wait].from_ns);
        if (self->next_cut < own->cuts_ns.count)
            limit_ns = MF_MIN(limit_ns, own->cuts_ns.items[self->next_cut]);
        if (self->now_ns < self->rests_until_ns) {
            limit_ns = MF_MIN(limit_ns, self->rests_until_ns);
        } else {
            const bool is_kept = !is_left_out(self, &limit_ns);
            add_time(self,
                     is_kept ? current
                             : writer_label(self, (label){self->worker->source->ids.left_out}),
                     mf_length_ns(self->now_ns, limit_ns));
            self->end_ns = limit_ns;
        }
        self->now_ns = limit_ns;
    }
}

void writer_call(writer *self, uint32_t current, int64_t call, mf_interval time)
{
    begin_waits(self, current);
    if (self->parts.count == 0)
        self->end_ns = MF_MAX(self->now_ns, self->rests_until_ns);
    end_stretch(self, call, current, time.end_ns);
    self->now_ns = self->end_ns = MF_MAX(self->now_ns, time.end_ns);
}

/* A lane was cut at each moment that is waited for, unless it rested then. */
static int64_t row_at_moment(const writer *self, moment on)
{
    const size_t first_row = self->worker->source->stretch_count - self->stretches.count;
    const lane *other = &self->worker->lanes.items[on.lane];
    const pending_stretch *rows = self->stretches.items + (other->first_row - first_row);
    const size_t count = other->end_row - other->first_row;
    const size_t before = MF_COUNT_ITEMS_BELOW(rows, count, final_ns, on.time_ns);
    const size_t reached = before + (before < count && rows[before].final_ns == on.time_ns);
    return reached > 0 ? (int64_t)(other->first_row + reached - 1) : MF_NULL_INT;
}

static void publish_stretches(const writer *self)
{
    mf_packer rows = mf_packer_create(self->worker->source->ctx, STRETCH_WIDTH);
    for (size_t i = 0; i < self->stretches.count; i++) {
        const pending_stretch *at = &self->stretches.items[i];
        const int64_t after = at->after ? row_at_moment(self, at->after->on) : MF_NULL_INT;
        mf_packer_add(&rows, MF_KEY(at->end_ns, at->length_ns, at->mix, after, at->call));
    }
    mf_packer_publish(&rows, &stretches_table);
}

static void write_lane(writer *self, lane *own, const task_labels *labels)
{
    const worker *team = self->worker;
    mf_context *ctx = team->source->ctx;
    self->lane = own;
    self->next_wait = self->next_cut = self->next_left_out = 0;
    self->now_ns = self->rests_until_ns = self->end_ns = team->window.start_ns;
    own->first_row = team->source->stretch_count;
    if (own->is_thread)
        write_thread(self, operator_labels_of(labels));
    else
        write_stream(self, labels);
    begin_waits(self, NONE);
    cut(self);
    own->end_row = team->source->stretch_count;
    mf_free(ctx, own->items.items);
    mf_free(ctx, own->feeds_ns.items);
    mf_free(ctx, own->cuts_ns.items);
    own->items = (index_list){0};
    own->feeds_ns = own->cuts_ns = (time_list){0};
    MF_APPEND(ctx, mf_table_create(ctx, &lanes_table), mf_cell_int(team->rank),
              mf_cell_str(own->device), mf_cell_int(own->track),
              mf_cell_int(own->is_thread && !team->source->is_on_host),
              mf_cell_count(own->end_row - own->first_row));
}

mf_status write_lanes(worker *self)
{
    mf_context *ctx = self->source->ctx;
    writer out = {.worker = self,
                  .mixes = mf_table_create(ctx, &mixes_table),
                  .part_rows = mf_table_create(ctx, &parts_table),
                  .labels = mf_table_create(ctx, &labels_table),
                  .wait_label = NONE};
    task_labels *labels = NULL;
    MF_TRY(task_labels_create(&out, &labels));
    for (size_t i = 0; i < self->lanes.count; i++)
        write_lane(&out, &self->lanes.items[i], labels);
    publish_stretches(&out);
    task_labels_release(labels);
    mf_free(ctx, out.stretches.items);
    mf_free(ctx, out.place_of_label);
    return MF_OK;
}
