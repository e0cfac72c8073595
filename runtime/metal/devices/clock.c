// Time is the time-stamp counter, whose rate is measured against the 8254 timer. The date comes from the CMOS clock.
#include "runtime/metal/processor/lock.h"
#include "runtime/platform.h"

#include <cpuid.h>

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    NANOSECONDS_PER_TICK = 100,

    TIMER_HERTZ = 1193182,
    SPEAKER_COUNTER = 0x42,
    TIMER_COMMAND = 0x43,
    SPEAKER_CONTROL = 0x61,
    COUNT_DOWN_ONCE = 0xb0,
    LATCH_COUNT = 0x80,
    GATE = 0x01,
    SOUND = 0x02,
    HAS_RUN_OUT = 0x20,
    MEASURED_COUNTS = TIMER_HERTZ / 100,
    MOST_SAMPLES = 1 << 18,
    MOST_ATTEMPTS = 8,
    WANTED_PRECISION = 1000,

    CMOS_INDEX = 0x70,
    CMOS_DATA = 0x71,
    CMOS_STATUS = 10,
    CMOS_FORMAT = 11,
    IS_UPDATING = 0x80,
    HAS_24_HOURS = 0x02,
    IS_BINARY = 0x04,
    AFTERNOON = 0x80,
};

typedef struct Sample {
    uint64_t cycles;
    uint64_t uncertainty; // In cycles.
    uint16_t count;
} Sample;

typedef struct Measurement {
    uint64_t rate;
    uint64_t precision; // The rate is right to one part in this many.
} Measurement;

static uint64_t cycles_per_second;
static Lock cmos_lock;
static int64_t nanoseconds_at_reset; // Since 1970, or zero until it is needed.

static Sample take_sample(void) {
    uint64_t before = __builtin_ia32_rdtsc();
    port_write8(TIMER_COMMAND, LATCH_COUNT);
    uint64_t after = __builtin_ia32_rdtsc();
    uint8_t low = port_read8(SPEAKER_COUNTER);
    return (Sample){after, after - before, (uint16_t)(port_read8(SPEAKER_COUNTER) << 8 | low)};
}

// The rate is zero if the timer does not count, or if something else had the processor for too long.
static Measurement measure_rate(void) {
    port_write8(SPEAKER_CONTROL, (port_read8(SPEAKER_CONTROL) & ~SOUND) | GATE);
    port_write8(TIMER_COMMAND, COUNT_DOWN_ONCE);
    port_write8(SPEAKER_COUNTER, 0xff);
    port_write8(SPEAKER_COUNTER, 0xff);
    take_sample(); // The count is loaded on the next tick.
    Sample first = take_sample(), last = first;
    for (int i = 0; i < MOST_SAMPLES && (uint16_t)(first.count - last.count) < MEASURED_COUNTS; i++)
        last = take_sample();
    uint64_t cycles = last.cycles - first.cycles;
    if ((port_read8(SPEAKER_CONTROL) & HAS_RUN_OUT) || last.count >= first.count) return (Measurement){0};
    return (Measurement){cycles * TIMER_HERTZ / (uint64_t)(first.count - last.count),
                         1 + cycles / (first.uncertainty + last.uncertainty + 1)};
}

// Recent Intel machines may stop the timer, and they state the rate instead.
static uint64_t find_rate(void) {
    Measurement best = {0};
    for (int i = 0; i < MOST_ATTEMPTS && best.precision < WANTED_PRECISION; i++) {
        Measurement measurement = measure_rate();
        if (measurement.precision > best.precision) best = measurement;
    }
    if (best.rate) return best.rate;
    unsigned megahertz = 0, b, c, d;
    __get_cpuid(0x16, &megahertz, &b, &c, &d);
    return (megahertz ? megahertz : 3000) * UINT64_C(1000000);
}

uint64_t platform_nanoseconds(void) {
    if (!cycles_per_second) cycles_per_second = find_rate();
    uint64_t cycles = __builtin_ia32_rdtsc();
    return cycles / cycles_per_second * NANOSECONDS_PER_SECOND +
           cycles % cycles_per_second * NANOSECONDS_PER_SECOND / cycles_per_second;
}

static uint8_t read_cmos(uint8_t index) {
    port_write8(CMOS_INDEX, index);
    return port_read8(CMOS_DATA);
}

static int64_t decode(uint8_t value) {
    return read_cmos(CMOS_FORMAT) & IS_BINARY ? value : value / 16 * 10 + value % 16;
}

// Years are counted from March, so that a leap day is the last of its year.
static int64_t days_since_1970(int64_t year, int64_t month, int64_t day) {
    if (month < 3) year--, month += 12;
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day - 719469;
}

static int64_t read_seconds_since_1970(void) {
    enum { SECOND = 0, MINUTE = 2, HOUR = 4, DAY = 7, MONTH = 8, YEAR = 9 };
    for (int i = 0; i < MOST_SAMPLES && (read_cmos(CMOS_STATUS) & IS_UPDATING); i++) continue;
    int64_t hour = decode(read_cmos(HOUR) & ~AFTERNOON);
    if (!(read_cmos(CMOS_FORMAT) & HAS_24_HOURS)) hour = hour % 12 + (read_cmos(HOUR) & AFTERNOON ? 12 : 0);
    int64_t days = days_since_1970(2000 + decode(read_cmos(YEAR)), decode(read_cmos(MONTH)), decode(read_cmos(DAY)));
    return ((days * 24 + hour) * 60 + decode(read_cmos(MINUTE))) * 60 + decode(read_cmos(SECOND));
}

int64_t SystemNative_GetTimestamp(void) { return (int64_t)platform_nanoseconds(); }

int64_t SystemNative_GetLowResolutionTimestamp(void) {
    return SystemNative_GetTimestamp() / NANOSECONDS_PER_MILLISECOND;
}

// Since 1970. Two readings that agree were not torn by an update.
int64_t SystemNative_GetSystemTimeAsTicks(void) {
    while (!nanoseconds_at_reset) {
        lock_acquire(&cmos_lock);
        int64_t now = SystemNative_GetTimestamp(), seconds = read_seconds_since_1970();
        if (!nanoseconds_at_reset && seconds == read_seconds_since_1970())
            nanoseconds_at_reset = seconds * NANOSECONDS_PER_SECOND - now;
        lock_release(&cmos_lock);
    }
    return (nanoseconds_at_reset + SystemNative_GetTimestamp()) / NANOSECONDS_PER_TICK;
}

void pencil_sleep(int32_t milliseconds) {
    uint64_t end = platform_nanoseconds() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    while (platform_nanoseconds() < end) __builtin_ia32_pause();
}
