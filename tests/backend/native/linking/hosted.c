// What needs Linux: the C library's functions and variables, thread-local variables, and a choice by processor.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;
int exported_square(int value);

_Thread_local const char *thread_name = "first value";
_Thread_local _Alignas(64) char thread_buffer[5000];
static _Thread_local int calls = 10, other_calls;

__attribute__((destructor)) static void finish(void) { printf("destructor\n"); }
static void at_end(void) { printf("atexit\n"); }

__attribute__((target_clones("avx2", "default"))) int sum(const int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += numbers[i];
    return total;
}

static void *count_calls(void *result) {
    char *volatile buffer = thread_buffer;
    snprintf(thread_buffer, sizeof thread_buffer, "%s", thread_name);
    *(int *)result = exported_square(++calls) + ++other_calls + (int)strlen(buffer) + (int)((size_t)buffer % 64);
    return NULL;
}

void use_libc(void) {
    int results[3];
    count_calls(&results[0]);
    count_calls(&results[1]);
    pthread_t thread;
    pthread_create(&thread, NULL, count_calls, &results[2]);
    pthread_join(thread, NULL);
    setenv("ADDED", "yes", 1);
    char **last = environ;
    while (last[1]) last++;
    (void)getopt(3, (char *[]){"name", "-x", "value", NULL}, "x:");
    fprintf(stdout, "%d %d %d %s %s %d\n", results[0], results[1], results[2], *last, optarg, optind);
    fflush(stdout);
    atexit(at_end);
}
