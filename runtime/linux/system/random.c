// Random bytes, for Guid, Random and the seeds of string hashes.
#include "runtime/linux/system/system-call.h"

#include <stdint.h>
#include <sys/random.h>

int32_t SystemNative_GetCryptographicallySecureRandomBytes(uint8_t *bytes, int32_t count) {
    while (count > 0) {
        ssize_t filled;
        RETRY(filled, getrandom(bytes, (size_t)count, 0));
        if (filled < 0) return -1;
        bytes += filled;
        count -= (int32_t)filled;
    }
    return 0;
}

// It cannot fail. Where a sandbox forbids getrandom, the cycle counter is stirred in.
void SystemNative_GetNonCryptographicallySecureRandomBytes(uint8_t *bytes, int32_t count) {
    if (SystemNative_GetCryptographicallySecureRandomBytes(bytes, count) == 0) return;
    uint64_t state = 0;
    for (int32_t i = 0; i < count; i++) {
        state = (state + __builtin_ia32_rdtsc()) * 0x9E3779B97F4A7C15;
        bytes[i] = (uint8_t)(state >> 56);
    }
}
