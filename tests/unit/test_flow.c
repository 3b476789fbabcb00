/* Random pipelines, against running their levels one after another. */
#include "../model/common/seeded.h"
#include "run/flow.h"
#include "support.h"
#include <time.h>

enum { TABLE_COUNT = 5, STEP_COUNT = 12, KEPT_TABLE = 0 };

#define TABLE(name)                                                                                \
    {                                                                                              \
        name, "For the test.", 0, MF_COLUMNS(MF_INT_COLUMN("step", "", "Its maker."))              \
    }
static const mf_table_decl TABLES[TABLE_COUNT] = {TABLE("a"), TABLE("b"), TABLE("c"), TABLE("d"),
                                                  TABLE("e")};

/* The rows of each table, as a number in base 16. */
typedef struct contents {
    uint64_t of_table[TABLE_COUNT];
} contents;

typedef struct toy_step {
    mf_component component;
    mf_need needs[TABLE_COUNT + 1];
    const mf_table_decl *products[TABLE_COUNT + 1];
    bool reads[TABLE_COUNT], writes[TABLE_COUNT];
    size_t level;
    long delay_ns;
    mf_status status;
    bool has_run;
    contents seen;
} toy_step;

static uint64_t rows_of(const mf_table *table)
{
    uint64_t rows = 0;
    for (size_t row = 0; table && row < table->row_count; row++)
        rows = rows << 4 | (uint64_t)table->columns[0].ints[row];
    return rows;
}

static mf_status run_toy(void *user, call *step_call)
{
    toy_step *self = (toy_step *)user + step_call->step_index;
    mf_context *ctx = &step_call->ctx;
    nanosleep(&(struct timespec){.tv_nsec = self->delay_ns}, NULL);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        self->seen.of_table[i] = rows_of(mf_table_find(ctx, TABLES[i].name));
        if (self->writes[i])
            MF_APPEND(ctx, mf_table_create(ctx, &TABLES[i]),
                      mf_cell_count(step_call->step_index + 1));
    }
    self->has_run = true;
    return self->status;
}

static bool is_kept(void *user, const mf_table *table)
{
    (void)user;
    return mf_equal(table->name, TABLES[KEPT_TABLE].name);
}

static void draw_step(seeded *random, size_t level, toy_step *made)
{
    *made = (toy_step){.level = level, .delay_ns = seeded_int(random, 0, 3) * 100000};
    made->component = (mf_component){
        .kind = MF_ANALYZER, .name = "toy", .needs = made->needs, .produces = made->products};
    const int64_t fate = seeded_int(random, 0, 39);
    made->status = fate == 0 ? MF_FAILED : fate < 6 ? MF_NOT_APPLICABLE : MF_OK;
    const bool reads_all = seeded_int(random, 0, 9) == 0;
    size_t need_count = 0, product_count = 0;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        made->reads[i] = reads_all || seeded_int(random, 0, 3) == 0;
        if (made->reads[i])
            made->needs[need_count++].table = reads_all ? "*" : TABLES[i].name;
        if (seeded_int(random, 0, 2) == 0) {
            made->products[product_count++] = &TABLES[i];
            made->writes[i] = seeded_int(random, 0, 3) > 0;
        }
    }
}

/* Returns the rows of the kept table, or UINT64_MAX after a failure. */
static uint64_t check_by_levels(const toy_step *steps)
{
    contents published = {0}, next = {0};
    for (size_t index = 0; index < STEP_COUNT; index++) {
        const toy_step *step = &steps[index];
        if (index > 0 && step->level > step[-1].level)
            published = next;
        ck_assert(step->has_run);
        for (size_t i = 0; i < TABLE_COUNT; i++) {
            ck_assert_uint_eq(step->seen.of_table[i], step->reads[i] ? published.of_table[i] : 0);
            if (step->writes[i] && step->status == MF_OK)
                next.of_table[i] = next.of_table[i] << 4 | (index + 1);
        }
        if (step->status == MF_FAILED)
            return UINT64_MAX;
    }
    return next.of_table[KEPT_TABLE];
}

START_TEST(each_step_sees_what_the_levels_before_it_made_and_only_kept_tables_stay)
{
    mf_context *ctx = test_context();
    for (int round = 0; round < 40; round++) {
        seeded random = {(uint64_t)(_i * 1000 + round)};
        toy_step steps[STEP_COUNT];
        flow_task tasks[STEP_COUNT];
        for (size_t index = 0, level = 0; index < STEP_COUNT; index++) {
            level += seeded_int(&random, 0, 2) == 0;
            draw_step(&random, level, &steps[index]);
            tasks[index] = (flow_task){call_create(ctx), level};
            tasks[index].call->component = &steps[index].component;
            tasks[index].call->step_index = index;
        }
        store tables = {0};
        ctx->thread_count = (size_t)_i;
        flow_run(ctx, &(flow){tasks, STEP_COUNT, &tables, run_toy, is_kept, steps});
        const uint64_t kept_rows = check_by_levels(steps);
        if (kept_rows != UINT64_MAX) {
            ck_assert_uint_eq(rows_of(store_find(&tables, TABLES[KEPT_TABLE].name)), kept_rows);
            ck_assert_uint_eq(tables.count, kept_rows != 0);
        }
        for (size_t index = 0; index < STEP_COUNT; index++)
            call_destroy(tasks[index].call);
        store_release(&tables);
    }
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("flow");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(
        cases, each_step_sees_what_the_levels_before_it_made_and_only_kept_tables_stay, 1, 5);
    Suite *suite = suite_create("flow");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
