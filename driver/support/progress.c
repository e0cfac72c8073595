#include "driver/support/progress.h"

#include <time.h>
#include <unistd.h>

#include "driver/support/terminal.h"

enum { TICK_NANOSECONDS = 100000000, NANOSECONDS = 1000000000 };

double now_in_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / NANOSECONDS;
}

static bool is_stopped_within_a_tick(Progress *progress) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += TICK_NANOSECONDS;
    end = (struct timespec){end.tv_sec + end.tv_nsec / NANOSECONDS, end.tv_nsec % NANOSECONDS};
    return sem_timedwait(&progress->stop, &end) == 0;
}

static void *show_until_stopped(void *context) {
    Progress *progress = context;
    const Palette *palette = palette_for(stderr);
    bool is_shown = false;
    do {
        double seconds = now_in_seconds() - progress->start;
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (seconds < 1 || (foreground > 0 && foreground != getpgrp())) continue;
        fprintf(stderr, WIPE_LINE "pencil: %s %s%.1f s%s", progress->activity, palette->faint, seconds, palette->plain);
        is_shown = true;
    } while (!is_stopped_within_a_tick(progress));
    if (is_shown) fputs(WIPE_LINE, stderr);
    return NULL;
}

void progress_start(Progress *progress, const char *activity, double start) {
    *progress = (Progress){.activity = activity, .start = start};
    progress->is_running = can_redraw(stderr) && sem_init(&progress->stop, 0, 0) == 0 &&
                           pthread_create(&progress->thread, NULL, show_until_stopped, progress) == 0;
}

void progress_stop(Progress *progress) {
    if (!progress->is_running) return;
    sem_post(&progress->stop);
    pthread_join(progress->thread, NULL);
    sem_destroy(&progress->stop);
}
