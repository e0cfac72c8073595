#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256, STACK_BYTES = 64 << 20 };

typedef struct Job {
    ParallelWork *work;
    void *context;
    uint32_t count;
    atomic_uint next;
} Job;

static void *work_until_done(void *argument) {
    Job *job = argument;
    Arena scratch = {0};
    for (uint32_t index = job->next++; index < job->count; index = job->next++) {
        job->work(job->context, index, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return NULL;
}

void parallel_for(uint32_t thread_count, uint32_t count, ParallelWork *work, void *context) {
    Job job = {work, context, count, 0};
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    uint32_t started = 0;
    // A thread that cannot start is no error: the caller does its share.
    while (started + 1 < thread_count && started + 1 < count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, work_until_done, &job) == 0)
        started++;
    work_until_done(&job);
    for (uint32_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
}
