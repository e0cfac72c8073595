// A line on the terminal that says what a build is doing, once it has taken a second. Nothing else may be printed
// between progress_start and progress_stop, which wipes the line.
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

typedef struct Progress {
    const char *activity;
    double start; // Of the whole command.
    bool is_running;
    pthread_t thread;
    sem_t stop;
} Progress;

double now_in_seconds(void);
// Does nothing unless standard error is a terminal.
void progress_start(Progress *progress, const char *activity, double start);
void progress_stop(Progress *progress);
