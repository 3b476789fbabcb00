#include "core.h"

#include "program.h"

enum { TRACE_POINT_NS = 40, STALL_ONE_IN = 1500 };
static const double STEP_JITTER = 0.03;

static void add_record(core *self, label name, uint32_t value)
{
    if (self->record_count == MAX_RECORDS)
        die(EXIT_IMPOSSIBLE, "a core's buffer of %d records is full; use fewer tokens or experts",
            MAX_RECORDS);
    self->now_ns += TRACE_POINT_NS;
    self->records[self->record_count++] = (record){self->now_ns, name, value, 0};
}

void core_begin(core *self, label name, int seq, int extra)
{
    self->open[self->depth++] = self->record_count;
    add_record(self, name, (uint32_t)(seq << 8 | extra));
}

static record *innermost(const core *self)
{
    return &self->records[self->open[self->depth - 1]];
}

void core_end(core *self)
{
    record *opening = innermost(self);
    opening->end_index = self->record_count;
    add_record(self, opening->name, opening->value);
    self->depth--;
}

void core_leave(core *self, label name)
{
    while (innermost(self)->name != name)
        core_end(self);
    core_end(self);
}

/* Each label has its own stream, so a cause that adds steps leaves the noise of the others as it
 * was, and the difference of two wall times is the cause's alone. */
static seeded draw(core *self)
{
    const label name = innermost(self)->name;
    return seeded_branch(self->random, (int64_t)self->draws[name]++ * LABEL_COUNT + name);
}

void core_work(core *self, double nominal_us)
{
    seeded random = draw(self);
    double time_us =
        nominal_us * self->slowness * (1 + STEP_JITTER * self->noise * seeded_bell(&random));
    if (seeded_int(&random, 1, STALL_ONE_IN) == 1)
        time_us += self->noise * seeded_real(&random, 0.3, 1.5);
    self->now_ns += (int64_t)(time_us * 1000);
}

void core_poll(core *self, int64_t release_ns)
{
    seeded random = draw(self);
    self->now_ns = MF_MAX(self->now_ns, release_ns) + 80 +
                   (int64_t)(self->noise * seeded_real(&random, 0, 80));
}

void core_step(core *self, label name, int seq, double nominal_us)
{
    core_begin(self, name, seq, 0);
    core_work(self, nominal_us);
    core_end(self);
}

void core_wait(core *self, label name, int seq, int64_t release_ns)
{
    core_begin(self, name, seq, 0);
    core_poll(self, release_ns);
    core_end(self);
}
