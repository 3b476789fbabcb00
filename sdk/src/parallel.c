#include <moeflow/sdk/general/parallel.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct task_queue {
    void (*task)(void *user, size_t index);
    void *user;
    size_t task_count;
    atomic_size_t next_index;
} task_queue;

static void *run_tasks(void *argument)
{
    task_queue *queue = argument;
    for (size_t index = 0; (index = atomic_fetch_add(&queue->next_index, 1)) < queue->task_count;)
        queue->task(queue->user, index);
    return NULL;
}

void mf_parallel_for(mf_context *ctx, size_t task_count, void (*task)(void *user, size_t index),
                     void *user)
{
    task_queue queue = {.task = task, .user = user, .task_count = task_count};
    const size_t thread_count = MF_MIN(ctx->thread_count, task_count);
    pthread_t *threads = MF_NEW(ctx, pthread_t, thread_count);
    /* When a thread cannot be started, the others do its share. */
    size_t started = 0;
    while (started + 1 < thread_count &&
           pthread_create(&threads[started], NULL, run_tasks, &queue) == 0)
        started++;
    run_tasks(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    mf_free(ctx, threads);
}
