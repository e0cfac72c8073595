// Facts about the process and its machine.
#include "runtime/console.h"
#include "runtime/linux/newer-calls.h"
#include "runtime/platform.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <syslog.h>
#include <unistd.h>

// Through the offset table, since an output file has no copy relocations.
extern char **environ __attribute__((nodirect_extern_access));

enum { ARCHITECTURE_X64 = 1, SETTING_CLOCK_TICKS = 1, SETTING_PAGE_SIZE = 2 };

const char *pencil_environment_variable(const char *name) { return getenv(name); }

// NAME=VALUE, or null after the last.
const char *pencil_environment_entry(int32_t index) { return environ ? environ[index] : NULL; }

int32_t SystemNative_GetPid(void) { return getpid(); }

uint32_t SystemNative_TryGetUInt32OSThreadId(void) { return (uint32_t)linux_gettid(); }

uint64_t ThreadNative_GetCurrentOSThreadId(void) { return (uint64_t)linux_gettid(); }

// The caller frees it.
char *SystemNative_GetProcessPath(void) { return realpath("/proc/self/exe", NULL); }

int32_t SystemNative_GetHostName(char *name, int32_t size) { return gethostname(name, (size_t)size); }

int32_t SystemNative_GetOSArchitecture(void) { return ARCHITECTURE_X64; }

// The caller frees it.
char *SystemNative_GetUnixRelease(void) {
    struct utsname system;
    return uname(&system) == 0 ? strdup(system.release) : NULL;
}

// If the text does not fit, it fails and sets `size` to what is needed.
int32_t SystemNative_GetUnixVersion(char *text, int32_t *size) {
    struct utsname system;
    if (uname(&system) != 0) return -1;
    int length = snprintf(text, (size_t)*size, "%s %s %s", system.sysname, system.release, system.version);
    if (length < *size) return 0;
    *size = length + 1;
    return -1;
}

int64_t SystemNative_SysConf(int32_t setting) {
    if (setting == SETTING_CLOCK_TICKS) return sysconf(_SC_CLK_TCK);
    if (setting == SETTING_PAGE_SIZE) return sysconf(_SC_PAGESIZE);
    errno = EINVAL;
    return -1;
}

// For Debug and Trace. The format is always "%s".
void SystemNative_SysLog(int32_t priority, const char *format, const char *text) {
    (void)format;
    syslog(priority, "%s", text);
}

// For the class library's own last words.
void SystemNative_LogError(const char *text, int32_t size) { platform_write_error(text, (size_t)size); }

void SystemNative_Log(const uint8_t *text, int32_t size) { pencil_console_write(STDOUT_FILENO, text, size); }
