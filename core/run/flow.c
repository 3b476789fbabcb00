#include "run/flow.h"

#include "host/declarations.h"
#include <moeflow/sdk.h>
#include <stdlib.h>

typedef enum progress { WAITING, RUNNING, ENDED } progress;

typedef struct runner {
    flow plan;
    progress *progress;
    bool *feeds;         /* [giver * task_count + taker]: the taker waits for the giver */
    size_t *last_level;  /* by task: of all that wait for it, however indirectly */
    size_t *taker_count; /* by task */
    size_t waiting_count;
    pthread_mutex_t lock;
    pthread_cond_t task_ended;
} runner;

/* New columns take their length from the table that they extend. */
static bool reads(const flow_task *task, const char *table)
{
    const mf_component *component = task->call->component;
    if (component_need(component, table) || component_need(component, EVERY_TABLE) ||
        component_product(component, EVERY_TABLE))
        return true;
    const mf_table_decl *product = component_product(component, table);
    return product && product->flags & MF_TABLE_EXTENDS;
}

static bool feeds(const flow_task *giver, const flow_task *taker)
{
    const mf_component *component = giver->call->component;
    if (giver->level >= taker->level)
        return false;
    for (const mf_table_decl *const *decl = component->produces; decl && *decl; decl++) {
        if (mf_equal((*decl)->name, EVERY_TABLE) || reads(taker, (*decl)->name))
            return true;
    }
    return component->kind == MF_INPUT;
}

static void link_tasks(runner *self)
{
    const flow_task *tasks = self->plan.tasks;
    const size_t count = self->plan.task_count;
    for (size_t giver = count; giver-- > 0;) {
        self->last_level[giver] = tasks[giver].level;
        for (size_t taker = giver + 1; taker < count; taker++) {
            if (self->progress[taker] == ENDED || !feeds(&tasks[giver], &tasks[taker]))
                continue;
            self->feeds[giver * count + taker] = true;
            self->taker_count[giver]++;
            self->last_level[giver] = MF_MAX(self->last_level[giver], self->last_level[taker]);
        }
    }
}

static bool is_ready(const runner *self, size_t taker)
{
    for (size_t giver = 0; giver < taker; giver++) {
        if (!self->feeds[giver * self->plan.task_count + taker])
            continue;
        if (self->progress[giver] != ENDED)
            return false;
        const store *drafts = &self->plan.tasks[giver].call->drafts;
        for (size_t i = 0; i < drafts->count; i++) {
            if (reads(&self->plan.tasks[taker], drafts->tables[i]->name))
                return false;
        }
    }
    return true;
}

static bool may_still_publish(const runner *self, size_t index, const char *table)
{
    const call *giver = self->plan.tasks[index].call;
    if (self->progress[index] == ENDED)
        return store_find(&giver->drafts, table) != NULL;
    return component_product(giver->component, table) ||
           component_product(giver->component, EVERY_TABLE);
}

/* After the earlier rows, and once nobody has to see the table without these. */
static bool may_publish(const runner *self, size_t giver, const char *table)
{
    const flow_task *tasks = self->plan.tasks;
    for (size_t other = 0;
         other < self->plan.task_count && tasks[other].level <= tasks[giver].level; other++) {
        if ((other < giver && may_still_publish(self, other, table)) ||
            (self->progress[other] != ENDED && reads(&tasks[other], table)))
            return false;
    }
    return true;
}

static void cancel_after(runner *self, size_t failed)
{
    for (size_t later = failed + 1; later < self->plan.task_count; later++) {
        if (self->progress[later] == WAITING) {
            self->progress[later] = ENDED;
            self->waiting_count--;
        }
    }
}

/* Returns whether a task failed by it, which may let further tables through. */
static bool publish_due_tables(runner *self)
{
    for (size_t index = 0; index < self->plan.task_count; index++) {
        flow_task *giver = &self->plan.tasks[index];
        store *drafts = &giver->call->drafts;
        for (size_t i = 0; self->progress[index] == ENDED && i < drafts->count;) {
            const char *name = drafts->tables[i]->name;
            if (!may_publish(self, index, name)) {
                i++;
            } else if (store_publish(&giver->call->ctx, self->plan.tables,
                                     store_take(drafts, name)) != MF_OK) {
                giver->has_clashed = true;
                cancel_after(self, index);
                return true;
            }
        }
    }
    return false;
}

static bool is_in_use(const runner *self, const char *table)
{
    for (size_t index = self->plan.task_count; index-- > 0;) {
        if (may_still_publish(self, index, table) ||
            (self->progress[index] != ENDED && reads(&self->plan.tasks[index], table)))
            return true;
    }
    return false;
}

static void free_used_tables(const runner *self)
{
    store *tables = self->plan.tables;
    for (size_t i = tables->count; i-- > 0;) {
        const mf_table *table = tables->tables[i];
        if (!self->plan.is_kept(self->plan.user, table) && !is_in_use(self, table->name))
            table_destroy(store_take(tables, table->name));
    }
}

static bool is_more_urgent(const runner *self, size_t one, size_t other)
{
    return self->last_level[one] != self->last_level[other]
               ? self->last_level[one] > self->last_level[other]
               : self->taker_count[one] > self->taker_count[other];
}

/* The most urgent task that is ready, or SIZE_MAX when none is left to start. */
static size_t take_task(runner *self)
{
    while (self->waiting_count > 0) {
        size_t best = SIZE_MAX;
        for (size_t index = 0; index < self->plan.task_count; index++) {
            if (self->progress[index] == WAITING &&
                (best == SIZE_MAX || is_more_urgent(self, index, best)) && is_ready(self, index))
                best = index;
        }
        if (best != SIZE_MAX) {
            self->progress[best] = RUNNING;
            self->waiting_count--;
            return best;
        }
        pthread_cond_wait(&self->task_ended, &self->lock);
    }
    return SIZE_MAX;
}

/* Called with the lock. The task gets a list of its own, since the shared one changes meanwhile. */
static void run_task(runner *self, size_t index)
{
    flow_task *task = &self->plan.tasks[index];
    const store *tables = self->plan.tables;
    store seen = {0};
    for (size_t i = 0; i < tables->count; i++) {
        if (reads(task, tables->tables[i]->name))
            store_add(&seen, tables->tables[i]);
    }
    pthread_mutex_unlock(&self->lock);
    task->call->view.stage = &seen;
    task->status = self->plan.run(self->plan.user, task->call);
    task->call->view.stage = NULL;
    free((void *)seen.tables);
    if (!flow_has_run(task))
        store_release(&task->call->drafts);
    pthread_mutex_lock(&self->lock);
    self->progress[index] = ENDED;
    if (!flow_has_run(task) && !flow_is_skipped(task))
        cancel_after(self, index);
}

static void run_tasks(void *user, size_t thread)
{
    (void)thread;
    runner *self = user;
    pthread_mutex_lock(&self->lock);
    for (size_t index = 0; (index = take_task(self)) != SIZE_MAX;) {
        run_task(self, index);
        while (publish_due_tables(self))
            continue;
        free_used_tables(self);
        pthread_cond_broadcast(&self->task_ended);
    }
    pthread_mutex_unlock(&self->lock);
}

void flow_run(mf_context *ctx, const flow *plan)
{
    const size_t count = plan->task_count;
    runner self = {.plan = *plan,
                   .progress = MF_NEW(ctx, progress, count),
                   .feeds = MF_NEW(ctx, bool, count *count),
                   .last_level = MF_NEW(ctx, size_t, count),
                   .taker_count = MF_NEW(ctx, size_t, count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .task_ended = PTHREAD_COND_INITIALIZER};
    for (size_t index = 0; index < count; index++) {
        self.progress[index] = plan->tasks[index].status == MF_OK ? WAITING : ENDED;
        self.waiting_count += self.progress[index] == WAITING;
    }
    link_tasks(&self);
    mf_parallel_for(ctx, MF_MIN(ctx->thread_count, count), run_tasks, &self);
    mf_free(ctx, self.progress);
    mf_free(ctx, self.feeds);
    mf_free(ctx, self.last_level);
    mf_free(ctx, self.taker_count);
}
