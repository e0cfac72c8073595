// What the class library asks about its process, which has no environment.
#include "runtime/metal/kernel-thread.h"
#include "runtime/platform.h"

#include <cpuid.h>

enum { ARCHITECTURE_X64 = 1, MOST_RANDOM_ATTEMPTS = 100 };

const char *platform_setting(const char *name) {
    (void)name;
    return NULL;
}

const char *pencil_environment_variable(const char *name) { return platform_setting(name); }

const char *pencil_environment_entry(int32_t index) {
    (void)index;
    return NULL;
}

int32_t SystemNative_SchedGetCpu(void) { return (int32_t)this_core()->index; }
int32_t SystemNative_GetOSArchitecture(void) { return ARCHITECTURE_X64; }
uint32_t SystemNative_TryGetUInt32OSThreadId(void) { return 1 + kernel_thread(current_thread())->number; }
uint64_t ThreadNative_GetCurrentOSThreadId(void) { return SystemNative_TryGetUInt32OSThreadId(); }
int32_t ThreadNative_YieldThread(void) { return scheduling && scheduling->yield(); }

void ThreadNative_SpinWait(int32_t iterations) {
    for (int32_t i = 0; i < iterations; i++) __builtin_ia32_pause();
    serve_flush_requests();
}

int32_t SystemNative_GetErrNo(void) { return kernel_thread(current_thread())->last_error; }
void SystemNative_SetErrNo(int32_t error) { kernel_thread(current_thread())->last_error = error; }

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
