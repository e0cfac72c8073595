// Clocks and sleep.
#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_TICK = 100 };

// In nanoseconds.
typedef struct ProcessTimes {
    int64_t clock;
    int64_t kernel;
    int64_t user;
} ProcessTimes;

static int64_t read_clock(clockid_t clock, int64_t nanoseconds_per_unit) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * (NANOSECONDS_PER_SECOND / nanoseconds_per_unit) + now.tv_nsec / nanoseconds_per_unit;
}

int64_t SystemNative_GetTimestamp(void) { return read_clock(CLOCK_MONOTONIC, 1); }

int64_t SystemNative_GetLowResolutionTimestamp(void) {
    return read_clock(CLOCK_MONOTONIC_COARSE, NANOSECONDS_PER_MILLISECOND);
}

// Since 1970.
int64_t SystemNative_GetSystemTimeAsTicks(void) { return read_clock(CLOCK_REALTIME, NANOSECONDS_PER_TICK); }

// Since the year 1.
int64_t SystemNative_GetBootTimeTicks(void) {
    const int64_t ticks_before_1970 = 621355968000000000;
    return ticks_before_1970 + SystemNative_GetSystemTimeAsTicks() - read_clock(CLOCK_BOOTTIME, NANOSECONDS_PER_TICK);
}

static int64_t to_nanoseconds(struct timeval time) {
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_usec * 1000;
}

// Updates `times`, and gives the processor time used since they were taken, as a percentage of one processor.
double SystemNative_GetCpuUtilization(ProcessTimes *times) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0) return 0;
    ProcessTimes now = {SystemNative_GetTimestamp(), to_nanoseconds(usage.ru_stime), to_nanoseconds(usage.ru_utime)};
    int64_t elapsed = now.clock - times->clock;
    int64_t busy = now.kernel - times->kernel + now.user - times->user;
    *times = now;
    return elapsed > 0 && busy > 0 ? (double)busy * 100 / (double)elapsed : 0;
}

void pencil_sleep(int32_t milliseconds) {
    struct timespec left = {milliseconds / 1000, (long)(milliseconds % 1000) * NANOSECONDS_PER_MILLISECOND};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

// Thread.SpinWait and Thread.Yield, by the names that the class library imports from its virtual machine.

void ThreadNative_SpinWait(int32_t iterations) {
    for (int32_t i = 0; i < iterations; i++) __builtin_ia32_pause();
}

int32_t ThreadNative_YieldThread(void) { return sched_yield() == 0; }
