// What the class library asks about its process, answered for one thread on one processor with no environment.
#include "runtime/platform.h"

#include <cpuid.h>

enum { ONLY_ID = 1, ARCHITECTURE_X64 = 1, MOST_RANDOM_ATTEMPTS = 100 };

static int32_t last_error;

const char *platform_setting(const char *name) {
    (void)name;
    return NULL;
}

const char *pencil_environment_variable(const char *name) { return platform_setting(name); }

const char *pencil_environment_entry(int32_t index) {
    (void)index;
    return NULL;
}

int32_t pencil_processor_count(void) { return 1; }
int32_t SystemNative_SchedGetCpu(void) { return 0; }
int32_t SystemNative_GetOSArchitecture(void) { return ARCHITECTURE_X64; }
uint32_t SystemNative_TryGetUInt32OSThreadId(void) { return ONLY_ID; }
uint64_t ThreadNative_GetCurrentOSThreadId(void) { return ONLY_ID; }
int32_t ThreadNative_YieldThread(void) { return false; }

void ThreadNative_SpinWait(int32_t iterations) {
    for (int32_t i = 0; i < iterations; i++) __builtin_ia32_pause();
}

int32_t SystemNative_GetErrNo(void) { return last_error; }
void SystemNative_SetErrNo(int32_t error) { last_error = error; }

const char *SystemNative_StrErrorR(int32_t error, const char *buffer, int32_t size) {
    (void)buffer, (void)size;
    return error ? "Unknown error" : "Success";
}

// It fails on a processor without RDRAND.
int32_t SystemNative_GetCryptographicallySecureRandomBytes(uint8_t *bytes, int32_t count) {
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_RDRND)) return -1;
    for (int32_t i = 0, failures = 0; i < count;) {
        uint32_t value;
        bool is_ready;
        __asm__ volatile("rdrand %0" : "=r"(value), "=@ccc"(is_ready));
        if (is_ready) bytes[i++] = (uint8_t)value;
        failures = is_ready ? 0 : failures + 1;
        if (failures == MOST_RANDOM_ATTEMPTS) return -1;
    }
    return 0;
}

void SystemNative_GetNonCryptographicallySecureRandomBytes(uint8_t *bytes, int32_t count) {
    static uint64_t state;
    if (SystemNative_GetCryptographicallySecureRandomBytes(bytes, count) == 0) return;
    for (int32_t i = 0; i < count; i++) {
        state = ((state ^ state >> 29) + __builtin_ia32_rdtsc()) * 0x9E3779B97F4A7C15;
        bytes[i] = (uint8_t)(state >> 56);
    }
}
